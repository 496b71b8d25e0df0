package audit

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"weak"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
)

// maxFacts bounds a snapshot and its Input together, unpacked.
const maxFacts = 1 << 30

// Facts are what a decision rested on, as JSON.
type Facts struct {
	Input, Snapshot json.RawMessage
}

// packFacts puts both documents in one stream, since they share most of their text.
func packFacts(folder string, input *inputs.Input, snapshot *inputs.Snapshot, secrets []string) (file, error) {
	var plain, packed bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	if err := errors.Join(encoder.Encode(input), encoder.Encode(snapshot)); err != nil {
		return file{}, fmt.Errorf("encode the facts: %w", err)
	}
	if plain.Len() > maxFacts {
		return file{}, fmt.Errorf("%w: they have more than %d MiB; have the linters report less", ErrTooLarge, maxFacts>>20)
	}
	zipper := gzip.NewWriter(&packed)
	_, err := zipper.Write(mask(plain.Bytes(), secrets))
	err = errors.Join(err, zipper.Close())
	return file{factsFile(folder, hash(packed.Bytes())), packed.Bytes()}, err
}

func unpackFacts(packed []byte) (Facts, error) {
	unzipper, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return Facts{}, err
	}
	plain, err := io.ReadAll(io.LimitReader(unzipper, maxFacts+1))
	if len(plain) > maxFacts {
		return Facts{}, fmt.Errorf("it unpacks to more than %d MiB", maxFacts>>20)
	}
	input, snapshot, _ := bytes.Cut(plain, []byte("\n"))
	return Facts{Input: input, Snapshot: snapshot}, err
}

// SaveSnapshot writes the snapshot, indented, to a file that must not exist.
func (f Facts) SaveSnapshot(name string) error {
	var out bytes.Buffer
	if err := json.Indent(&out, f.Snapshot, "", "  "); err != nil {
		return err
	}
	return writeNew(name, out.Bytes(), 0o666)
}

// Facts reads what a decision rested on.
func (s *Store) Facts(ctx context.Context, r Record) (Facts, error) {
	return readFacts(s.fileReader(ctx), r)
}

// Bundle reads the policy that made a decision.
func (s *Store) Bundle(ctx context.Context, r Record) (engine.Bundle, error) {
	return readPolicy(s.fileReader(ctx), r)
}

// fileReader returns one of a store's files, or errMissing.
type fileReader func(name string) ([]byte, error)

func (s *Store) fileReader(ctx context.Context) fileReader {
	return func(name string) (data []byte, err error) {
		err = s.backend.inspect(ctx, prefetch{}, func(v view) error {
			files, err := v.read(ctx, name)
			if data = files[name]; err == nil && data == nil {
				return errMissing
			}
			return err
		})
		return data, err
	}
}

func readFacts(read fileReader, r Record) (facts Facts, err error) {
	data, err := readBlob(read, r.Facts)
	if err == nil {
		facts, err = unpackFacts(data)
	}
	if err != nil {
		return Facts{}, fmt.Errorf("%s: %w", r.Facts, err)
	}
	return facts, nil
}

func readPolicy(read fileReader, r Record) (bundle engine.Bundle, err error) {
	data, err := readBlob(read, r.Policy)
	if err == nil {
		err = json.Unmarshal(data, &bundle)
	}
	if err != nil {
		return bundle, fmt.Errorf("%s: %w", r.Policy, err)
	}
	return bundle, nil
}

// readBlob returns a policy or facts file, if it has the SHA-256 that its name gives.
func readBlob(read fileReader, name string) ([]byte, error) {
	sum, ok := blobHash(name)
	if !ok {
		return nil, errForeign
	}
	data, err := read(name)
	if err == nil && hash(data) != sum {
		return nil, errChanged
	}
	return data, err
}

// encodedPolicy spares a store from encoding the policy in force for each record.
type encodedPolicy struct {
	engine weak.Pointer[engine.Engine]
	blob   file
}

// policyBlob encodes a policy. It is not compressed, so that git stores only what differs from the last one.
func (s *Store) policyBlob(e *engine.Engine) (file, error) {
	if last := s.lastPolicy.Load(); last != nil && last.engine.Value() == e {
		return last.blob, nil
	}
	data, err := json.Marshal(e.Bundle())
	if err != nil {
		return file{}, fmt.Errorf("encode the policy: %w", err)
	}
	data = mask(data, s.options.Secrets)
	blob := file{policyFile(hash(data)), data}
	s.lastPolicy.Store(&encodedPolicy{weak.Make(e), blob})
	return blob, nil
}
