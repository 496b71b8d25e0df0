package audit

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/regate-dev/regate/internal/database"
)

// databaseBackend keeps a store's files in the tables of the first migration.
// Each repository has a chain of its own, so that their writers do not wait for each other.
type databaseBackend struct {
	name string
	// mu guards reader and writer, which are opened on first use unless borrowed.
	mu             sync.Mutex
	reader, writer *database.DB
	borrowed       bool
}

// InDatabase returns the store in a database that is open, and stays the caller's to close.
func InDatabase(db *database.DB, options Options) *Store {
	return newStore(db.String(), options, &databaseBackend{writer: db, borrowed: true})
}

// connect leaves a database as it is until something is to be written.
func (b *databaseBackend) connect(ctx context.Context, toWrite bool) (db *database.DB, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.writer != nil:
		return b.writer, nil
	case toWrite:
		b.writer, err = database.Open(ctx, b.name)
		return b.writer, err
	case b.reader == nil:
		b.reader, err = database.OpenReadOnly(ctx, b.name)
	}
	return b.reader, err
}

// Close closes the connections that the store has opened.
func (s *Store) Close() (err error) {
	b, ok := s.backend.(*databaseBackend)
	if !ok || b.borrowed {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, db := range []*database.DB{b.reader, b.writer} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}

func (b *databaseBackend) inspect(ctx context.Context, _ prefetch, look func(view) error) error {
	db, err := b.connect(ctx, false)
	if errors.Is(err, database.ErrNotFound) {
		return look(emptyView{})
	} else if err != nil {
		return err
	}
	return db.View(ctx, func(tx *sql.Tx) error { return look(&databaseView{tx: tx}) })
}

// update plans without a lock first: most runs have nothing to add, and planning
// runs policies and packs facts while SQLite has one lock for all writers.
func (b *databaseBackend) update(ctx context.Context, hint prefetch, plan func(view) (*change, error)) error {
	db, err := b.connect(ctx, true)
	if err != nil {
		return err
	}
	name := repositoryKey(hint.repository)
	var c *change
	var before *databaseView
	err = db.View(ctx, func(tx *sql.Tx) (err error) {
		if before, err = viewChain(ctx, tx, name); err == nil {
			c, err = plan(before)
		}
		return err
	})
	if err != nil || c == nil {
		return err
	}
	return db.Update(ctx, func(tx *sql.Tx) error {
		if err := lockChain(ctx, tx, name, name); err != nil {
			return err
		}
		now, err := viewChain(ctx, tx, name)
		if err == nil && !bytes.Equal(now.head, before.head) {
			c, err = plan(now)
		}
		if err != nil || c == nil {
			return err
		}
		return writeChange(ctx, tx, chain{Name: name, Repository: name}, c)
	})
}

// lockChain creates a chain if need be, and keeps other writers off it until the transaction ends.
func lockChain(ctx context.Context, tx *sql.Tx, name, repository string) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO audit_chains (name, repository) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET repository = audit_chains.repository`, name, repository)
	return err
}

func writeChange(ctx context.Context, tx *sql.Tx, to chain, c *change) error {
	// Chains share blobs, and rows that are locked in one order cannot deadlock.
	for _, blob := range slices.SortedFunc(slices.Values(c.blobs), func(x, y file) int { return strings.Compare(x.name, y.name) }) {
		if _, err := tx.ExecContext(ctx, `INSERT INTO audit_blobs (name, data) VALUES ($1, $2)
			ON CONFLICT (name) DO UPDATE SET data = excluded.data WHERE audit_blobs.data <> excluded.data`, blob.name, blob.data); err != nil {
			return err
		}
	}
	for _, f := range c.records {
		l, _ := parseLink(f.name)
		r, _, err := decodeRecord(l, f.data)
		if err == nil {
			err = insertRecord(ctx, tx, to, r, f.data)
		}
		if err != nil {
			return err
		}
	}
	_, sealed, err := decodeHead(c.head)
	if err == nil {
		_, err = tx.ExecContext(ctx, "UPDATE audit_chains SET head = $2, signed = $3 WHERE name = $1", to.Name, c.head, len(sealed.Signatures) > 0)
	}
	return err
}

// repositoryKey is a repository's name as the tables have it.
func repositoryKey(repository string) string { return columnText(strings.ToLower(repository)) }

// columnText replaces the one character that PostgreSQL's text cannot hold.
func columnText(s string) string { return strings.ReplaceAll(s, "\x00", "\ufffd") }
