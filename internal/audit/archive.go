package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/ordered"
	"github.com/regate-dev/regate/internal/own"
)

// Archive is a whole store as it was at one moment. Close it after use.
type Archive struct {
	// Progress, if set, is told how far each pass over the records has come.
	Progress func(done, total int)

	*contents
	links  []link   // by sequence
	others []string // the files that are neither records nor ends
	// excerpt is set if the archive is only the end of a store.
	excerpt *Excerpt
}

// Archive lists a directory, or downloads a branch as one file.
func (s *Store) Archive(ctx context.Context) (*Archive, error) {
	all, err := s.backend.contents(ctx)
	if errors.Is(err, ErrNoStore) {
		return nil, s.noStore()
	} else if err != nil {
		return nil, err
	}
	a := newArchive(all)
	if len(a.ends) == 0 && len(a.links) == 0 {
		a.Close()
		return nil, s.noStore()
	}
	return a, nil
}

func newArchive(all *contents) *Archive {
	a := &Archive{contents: all}
	for _, name := range all.names {
		if l, isRecord := parseLink(name); isRecord {
			a.links = append(a.links, l)
		} else if name != formatFile && name != headFile && name != own.VercelFile {
			a.others = append(a.others, name)
		}
	}
	sortLinks(a.links)
	return a
}

// Close removes what was downloaded.
func (a *Archive) Close() { a.release() }

// each calls work for the links on every core, and then the functions that it
// returns, one by one in the links' order.
func (a *Archive) each(ctx context.Context, links []link, work func(link) func()) error {
	done := 0
	return ordered.Each(ctx, links, func(_ context.Context, l link) func() { return work(l) }, func(_ link, finish func()) error {
		finish()
		if done++; a.Progress != nil {
			a.Progress(done, len(links))
		}
		return nil
	})
}

// Steps returns all decisions, in the order recorded. Beside [ErrDamaged] it returns the sound ones.
func (a *Archive) Steps(ctx context.Context) ([]Step, error) {
	if err := checkVersion(a.ends[formatFile]); err != nil {
		return nil, err
	}
	var story story
	err := a.each(ctx, a.links, func(l link) func() {
		record, _, err := a.record(l)
		return func() { story.add(l, record, err) }
	})
	return settle(story.steps), cmp.Or(err, story.damage, a.whole())
}

// whole sees from the names alone whether records are missing.
func (a *Archive) whole() error {
	last, _, _ := decodeHead(a.ends[headFile]) // the links tell as much, but for the end
	if len(a.links) > 0 {
		last.sequence = max(last.sequence, a.links[len(a.links)-1].sequence)
	}
	if gap := last.sequence - a.skipped() - len(a.links); gap > 0 {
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

func (a *Archive) decisions() ([]link, error) {
	return slices.DeleteFunc(slices.Clone(a.links), func(l link) bool { return l.kind != KindDecision || !a.hasFacts(l) }), checkVersion(a.ends[formatFile])
}
