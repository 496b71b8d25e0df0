package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/regate-dev/regate/engine"
)

// Archive is a whole store as it was at one moment. Close it after use.
type Archive struct {
	// Progress, if set, is told how far each pass over the records has come.
	Progress func(done, total int)

	dir     directory
	release func()
	links   []link            // by sequence
	others  []string          // the files that are not records
	ends    map[string][]byte // formatFile and headFile
}

// Archive lists a directory, or downloads a branch as one file.
func (s *Store) Archive(ctx context.Context) (*Archive, error) {
	dir, release, err := s.backend.local(ctx)
	if errors.Is(err, ErrNoStore) {
		return nil, s.noStore()
	} else if err != nil {
		return nil, err
	}
	a := &Archive{dir: dir, release: release}
	err = dir.inspect(ctx, func(v view) (err error) {
		if a.ends, err = v.read(ctx, formatFile, headFile); err == nil {
			a.others, err = dir.files()
		}
		return err
	})
	a.others = slices.DeleteFunc(a.others, func(name string) bool {
		l, isRecord := parseLink(name)
		if isRecord {
			a.links = append(a.links, l)
		}
		return isRecord || name == formatFile || name == headFile
	})
	sortLinks(a.links)
	if absent(err) || err == nil && len(a.ends) == 0 && len(a.links) == 0 {
		err = s.noStore()
	}
	if err != nil {
		release()
		return nil, err
	}
	return a, nil
}

// Close removes what was downloaded.
func (a *Archive) Close() { a.release() }

func (a *Archive) steps(ctx context.Context) ([]Step, error) {
	if err := checkVersion(a.ends[formatFile]); err != nil {
		return nil, err
	}
	var story story
	err := each(ctx, a.links, a.Progress, func(l link) func() {
		record, _, err := a.record(l)
		return func() { story.add(l, record, err) }
	})
	return story.steps, cmp.Or(err, story.damage, a.whole())
}

// whole sees from the names alone whether records are missing.
func (a *Archive) whole() error {
	last, _, _ := decodeHead(a.ends[headFile]) // the links tell as much, but for the end
	if len(a.links) > 0 {
		last.sequence = max(last.sequence, a.links[len(a.links)-1].sequence)
	}
	if gap := last.sequence - len(a.links); gap > 0 {
		return fmt.Errorf("%w: %s missing; `regate audit verify` says which", ErrDamaged, recordsAre(gap))
	}
	return nil
}

func (a *Archive) facts(r Record) (Facts, error) {
	data, err := a.blob(r.Facts)
	var facts Facts
	if err == nil {
		facts, err = unpackFacts(data)
	}
	if err != nil {
		return Facts{}, fmt.Errorf("%s: %w", r.Facts, err)
	}
	return facts, nil
}

func (a *Archive) bundle(r Record) (bundle engine.Bundle, err error) {
	data, err := a.blob(r.Policy)
	if err == nil {
		err = json.Unmarshal(data, &bundle)
	}
	if err != nil {
		return bundle, fmt.Errorf("%s: %w", r.Policy, err)
	}
	return bundle, nil
}

func (a *Archive) record(l link) (Record, envelope, error) {
	data, err := a.read(l.file)
	if err != nil {
		return Record{}, envelope{}, err
	}
	return decodeRecord(l, data)
}

func (a *Archive) blob(name string) ([]byte, error) {
	if _, ok := blobHash(name); !ok {
		return nil, errForeign
	}
	data, err := a.read(name)
	if err != nil {
		return nil, err
	}
	return data, checkBlob(name, data)
}

var (
	errMissing = errors.New("it is missing")
	errForeign = errors.New("it is not a file that regate wrote")
)

// read refuses a name that leads out of the store, and what is not a plain file.
func (a *Archive) read(name string) ([]byte, error) {
	files := os.DirFS(string(a.dir))
	info, err := fs.Lstat(files, name)
	switch {
	case absent(err):
		return nil, errMissing
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxFacts:
		return nil, errForeign
	}
	return fs.ReadFile(files, name)
}

func (a *Archive) decisions() ([]link, error) {
	return slices.DeleteFunc(slices.Clone(a.links), func(l link) bool { return l.kind != KindDecision }), checkVersion(a.ends[formatFile])
}
