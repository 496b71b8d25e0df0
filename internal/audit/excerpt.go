package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

// Excerpt describes the end of a store: every record from one on, so that the
// chain can be followed to the head, with the facts and policies of some.
type Excerpt struct {
	// First is the sequence number of the first record.
	First int `json:"first"`
	// WithFacts are the sorted IDs of the decisions whose facts and policy it has.
	WithFacts []string `json:"-"`
}

// WriteExcerpt passes each file of the excerpt to put.
func (a *Archive) WriteExcerpt(e Excerpt, put func(name string, data []byte) error) error {
	var names []string
	for _, l := range a.links {
		if l.sequence < e.First {
			continue
		}
		names = append(names, l.file)
		if _, found := slices.BinarySearch(e.WithFacts, l.id); found {
			r, _, err := a.record(l)
			if err != nil {
				return fmt.Errorf("%s: %w", l.file, err)
			}
			names = append(names, r.Facts, r.Policy)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		data, err := a.read(name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := put(name, data); err != nil {
			return err
		}
	}
	return cmp.Or(put(formatFile, a.ends[formatFile]), put(headFile, a.ends[headFile]))
}

// ReadExcerpt opens the files that [Archive.WriteExcerpt] gave.
func ReadExcerpt(files fs.FS, e Excerpt) (*Archive, error) {
	all := &contents{ends: map[string][]byte{}, release: func() {}, read: func(name string) ([]byte, error) { return readPlain(files, name) }}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if all.names = append(all.names, name); name == formatFile || name == headFile {
			all.ends[name], err = all.read(name)
		}
		return err
	})
	if err == nil && e.First < 1 {
		err = errors.New("it does not say which record is its first")
	}
	if err != nil {
		return nil, err
	}
	a := newArchive(all)
	a.excerpt = &e
	return a, nil
}

// Last returns the sequence number of the last record, or 0 if there is none.
func (a *Archive) Last() int {
	if len(a.links) == 0 {
		return 0
	}
	return a.links[len(a.links)-1].sequence
}

// Has reports whether there is a record with this whole ID.
func (a *Archive) Has(id string) bool {
	return slices.ContainsFunc(a.links, func(l link) bool { return l.id == id })
}

// skipped is how many records come before the archive's first.
func (a *Archive) skipped() int {
	if a.excerpt == nil {
		return 0
	}
	return a.excerpt.First - 1
}

// hasFacts reports whether the archive is meant to have a decision's facts and policy.
func (a *Archive) hasFacts(l link) bool {
	if a.excerpt == nil {
		return true
	}
	_, found := slices.BinarySearch(a.excerpt.WithFacts, l.id)
	return found
}
