package audit

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

const (
	statementType   = "https://in-toto.io/Statement/v1"
	predicateType   = "https://github.com/regate-dev/regate/record/v1"
	statementFormat = "application/vnd.in-toto+json"
	headFormat      = "application/vnd.regate.latest"
)

// statement is an in-toto statement about a pull request's head.
type statement struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     Record    `json:"predicate"`
}

type subject struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

// envelope is a DSSE envelope. One without signatures stands for a bare payload.
type envelope struct {
	PayloadType string      `json:"payloadType"`
	Payload     []byte      `json:"payload"`
	Signatures  []signature `json:"signatures"`
}

type signature struct {
	KeyID string `json:"keyid"`
	Sig   []byte `json:"sig"`
}

// signedBytes is DSSE's pre-authentication encoding.
func (e envelope) signedBytes() []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(e.PayloadType), e.PayloadType, len(e.Payload), e.Payload)
}

// seal signs a payload. Without a key it leaves it bare.
func seal(key ed25519.PrivateKey, format string, payload []byte) []byte {
	if key == nil {
		return payload
	}
	e := envelope{PayloadType: format, Payload: payload}
	e.Signatures = []signature{{KeyID: KeyID(key.Public().(ed25519.PublicKey)), Sig: ed25519.Sign(key, e.signedBytes())}}
	data, _ := json.Marshal(e) // strings and bytes always encode
	return data
}

// unseal accepts an envelope only byte for byte as seal writes it, since the
// signature covers only the payload.
func unseal(format string, data []byte) (envelope, error) {
	if !bytes.HasPrefix(data, []byte(`{"payloadType":`)) {
		return envelope{Payload: data}, nil
	}
	var e envelope
	err := json.Unmarshal(data, &e)
	if again, _ := json.Marshal(e); err != nil || e.PayloadType != format || len(e.Signatures) == 0 || !bytes.Equal(again, data) {
		return envelope{}, errors.New("its envelope is damaged")
	}
	return e, nil
}

// check returns why none of the keys vouches for the payload, if so.
func (e envelope) check(keys []ed25519.PublicKey) error {
	if len(e.Signatures) == 0 {
		return errors.New(NotSigned)
	}
	message := e.signedBytes()
	for _, s := range e.Signatures {
		i := slices.IndexFunc(keys, func(key ed25519.PublicKey) bool { return KeyID(key) == s.KeyID })
		if i >= 0 && ed25519.Verify(keys[i], message, s.Sig) {
			return nil
		} else if i >= 0 {
			return errors.New("its signature is false")
		}
	}
	return fmt.Errorf("it is signed by another key, %s", e.Signatures[0].KeyID)
}

func encodeRecord(r Record) ([]byte, error) {
	return json.Marshal(statement{
		Type: statementType, PredicateType: predicateType, Predicate: r,
		Subject: []subject{{Name: r.Pull.String(), Digest: map[string]string{"gitCommit": r.Pull.HeadSHA}}},
	})
}

var errChanged = errors.New("its content was changed: the SHA-256 is not the one in its name")

// decodeRecord reads a record, if it is what its file's name says.
func decodeRecord(l link, data []byte) (Record, envelope, error) {
	if hash(data) != l.id {
		return Record{}, envelope{}, errChanged
	}
	e, err := unseal(statementFormat, data)
	if err != nil {
		return Record{}, e, err
	}
	var s statement
	if err := json.Unmarshal(e.Payload, &s); err != nil {
		return Record{}, e, fmt.Errorf("it is not a record: %w", err)
	}
	if s.PredicateType != predicateType {
		return Record{}, e, fmt.Errorf("it has the type %q, which this regate does not know; upgrade regate", s.PredicateType)
	}
	r := s.Predicate
	r.ID, r.File = l.id, l.file
	if recordFile(r) != l.file {
		return Record{}, e, fmt.Errorf("it was moved: it is record %d, of %s", r.Sequence, r.Pull)
	}
	if l.repository != "" && l.repository != repositoryKey(r.Pull.Repository) {
		r.Pull.Repository = l.repository // it has been renamed
	}
	return r, e, nil
}

// encodeHead names the last record. A signature can be checked only with its
// key, so a checksum follows.
func encodeHead(key ed25519.PrivateKey, record string) []byte {
	return withChecksum(seal(key, headFormat, []byte(record)))
}

func withChecksum(data []byte) []byte {
	return fmt.Appendf(nil, "%s sha256:%s", data, hash(data))
}

func decodeHead(data []byte) (link, envelope, error) {
	sealed, _, _ := bytes.Cut(data, []byte(" "))
	e, err := unseal(headFormat, sealed)
	last, ok := parseLink(string(e.Payload))
	if err != nil || !ok || !bytes.Equal(data, withChecksum(sealed)) {
		return link{}, e, errors.New("it is damaged")
	}
	return last, e, nil
}

// ParseRecord reads the file of a record. It checks that the file is what its name says, but no signature.
func ParseRecord(file string, data []byte) (Record, error) {
	l, ok := parseLink(file)
	if !ok {
		return Record{}, errForeign
	}
	r, _, err := decodeRecord(l, data)
	return r, err
}
