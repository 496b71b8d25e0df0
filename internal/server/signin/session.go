//go:build !noserver

package signin

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
)

// A session's secret is only in the browser's cookie. The database has its hash,
// and the GitHub token sealed with it, so a copy of the database signs nobody in.

func sessionID(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte("id "+secret))) }

func sessionCipher(secret string) cipher.AEAD {
	key := sha256.Sum256([]byte("key " + secret))
	block, _ := aes.NewCipher(key[:]) // neither call fails for an AES-256 key
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// createSession also removes the sessions that have expired.
func (s *Service) createSession(ctx context.Context, token string) (secret string, err error) {
	secret, now := rand.Text(), s.options.Now()
	return secret, s.db.Update(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "DELETE FROM page_sessions WHERE expires_at <= $1", now.Unix()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, "INSERT INTO page_sessions (id, token, expires_at) VALUES ($1, $2, $3)",
			sessionID(secret), sessionCipher(secret).Seal(nil, nil, []byte(token), nil), now.Add(sessionLife).Unix())
		return err
	})
}

func (s *Service) sessionToken(ctx context.Context, secret string) (string, error) {
	var sealed []byte
	err := s.db.Read.QueryRowContext(ctx, "SELECT token FROM page_sessions WHERE id = $1 AND expires_at > $2", sessionID(secret), s.options.Now().Unix()).Scan(&sealed)
	if errors.Is(err, sql.ErrNoRows) {
		return "", ErrSignedOut
	} else if err != nil {
		return "", err
	}
	token, err := sessionCipher(secret).Open(nil, nil, sealed, nil)
	if err != nil {
		return "", ErrSignedOut
	}
	return string(token), nil
}

func (s *Service) deleteSession(ctx context.Context, secret string) error {
	s.viewers.Remove(sessionID(secret))
	_, err := s.db.Write.ExecContext(ctx, "DELETE FROM page_sessions WHERE id = $1", sessionID(secret))
	return err
}
