package audit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/regate-dev/regate/internal/subset"
)

// chainsFile lists the chains of a database's excerpt, in place of headFile.
const chainsFile = "CHAINS"

// listedChain is an entry of chainsFile.
type listedChain struct {
	chain
	Records []string `json:"records"`
}

// Excerpt describes the end of a store: every record of each chain from one on,
// so that it can be followed to its head, with the facts and policies of some.
type Excerpt struct {
	// First is the sequence number of the first record, if the store is one chain.
	First int `json:"first,omitzero"`
	// WithFacts are the sorted IDs of the decisions whose facts and policy it has.
	WithFacts []string `json:"-"`
}

// IsEmpty reports whether the archive has no record.
func (a *Archive) IsEmpty() bool { return len(a.links) == 0 }

// WriteExcerpt passes to put each file of the shortest excerpt that has the
// steps and their actions. withFacts becomes [Excerpt.WithFacts].
func (a *Archive) WriteExcerpt(steps []Step, withFacts []string, put func(name string, data []byte) error) (Excerpt, error) {
	needed := map[string]bool{}
	for _, s := range steps {
		needed[s.ID] = true
		for _, done := range s.Done {
			needed[done.Record] = true
		}
	}
	e := Excerpt{WithFacts: withFacts}
	var names []string
	var listed []listedChain
	for _, c := range a.chains {
		if len(c.links) == 0 {
			continue
		}
		start := slices.IndexFunc(c.links, func(l link) bool { return needed[l.id] })
		if start < 0 {
			start = len(c.links) - 1
		}
		c.First = c.links[start].sequence
		entry := listedChain{chain: c}
		for _, l := range c.links[start:] {
			entry.Records = append(entry.Records, l.file)
			if _, found := slices.BinarySearch(withFacts, l.id); found {
				r, _, err := a.record(l)
				if err != nil {
					return e, fmt.Errorf("%s: %w", l.file, err)
				}
				names = append(names, r.Facts, r.Policy)
			}
		}
		names, listed = append(names, entry.Records...), append(listed, entry)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		data, err := a.read(name)
		if err != nil {
			return e, fmt.Errorf("%s: %w", name, err)
		}
		if err := put(name, data); err != nil {
			return e, err
		}
	}
	if err := put(formatFile, a.ends[formatFile]); err != nil || len(listed) == 0 {
		return e, err
	}
	if !a.severalChains {
		e.First = listed[0].First
		return e, put(headFile, listed[0].Head)
	}
	data, err := json.MarshalIndent(listed, "", "  ")
	return e, cmp.Or(err, put(chainsFile, data))
}

// ReadExcerpt opens the files that [Archive.WriteExcerpt] gave.
func ReadExcerpt(files fs.FS, e Excerpt) (*Archive, error) {
	all := &contents{ends: map[string][]byte{}, release: func() {}, read: func(name string) ([]byte, error) { return readRegularFile(files, name) }}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		all.names = append(all.names, name)
		if name == formatFile || name == headFile {
			all.ends[name], err = all.read(name)
		}
		return err
	})
	if err == nil && slices.Contains(all.names, chainsFile) {
		err = readChains(all)
	} else if err == nil && e.First < 1 {
		err = errNoFirst
	}
	if err != nil {
		return nil, err
	}
	a := newArchive(all)
	a.excerpt = &e
	if !a.severalChains {
		a.chains[0].First = e.First
	}
	return a, nil
}

var errNoFirst = errors.New("it does not say which record is its first")

// readChains moves the records that chainsFile lists from the names to the links.
func readChains(all *contents) error {
	var listed []listedChain
	data, err := all.read(chainsFile)
	if err = cmp.Or(err, json.Unmarshal(data, &listed)); err != nil {
		return fmt.Errorf("%s: %w", chainsFile, err)
	}
	// Chains that have ended come before those that went on from them.
	listed = slices.Concat(subset.Where(listed, listedChain.hasEnded), subset.Without(listed, listedChain.hasEnded))
	all.chains = []chain{}
	known := map[string]bool{chainsFile: true}
	for _, c := range listed {
		if c.First < 1 {
			return errNoFirst
		}
		all.chains = append(all.chains, c.chain)
		for _, name := range c.Records {
			if l, ok := parseLink(name); ok {
				l.chain, l.repository, known[name] = c.Name, c.Repository, true
				all.links = append(all.links, l)
			}
		}
	}
	all.names = slices.DeleteFunc(all.names, func(name string) bool { return known[name] })
	return nil
}

// Has reports whether there is a record with this whole ID.
func (a *Archive) Has(id string) bool {
	return slices.ContainsFunc(a.links, func(l link) bool { return l.id == id })
}

// lacksStart reports whether the archive is meant to lack the start of a chain.
func (a *Archive) lacksStart() bool {
	return a.excerpt != nil && slices.ContainsFunc(a.chains, func(c chain) bool { return c.First > 1 })
}

// hasFacts reports whether the archive is meant to have a decision's facts and policy.
func (a *Archive) hasFacts(l link) bool {
	if a.excerpt == nil {
		return true
	}
	_, found := slices.BinarySearch(a.excerpt.WithFacts, l.id)
	return found
}
