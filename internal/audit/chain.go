package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
)

// addition is a record that is yet to be chained.
type addition struct {
	record Record
	// decision is nil for a record of actions.
	decision *pendingDecision
}

func (a addition) folder() string { return pullFolder(a.record.Pull.Repository, a.record.Pull.Number) }

// result is the record that stands for an addition: a new one, or the pull
// request's last decision if the addition only repeats that.
type result struct {
	record Record
	added  bool
}

// errUnsigned refuses a writer with no key. One unsigned record would fail each later check against the key.
var errUnsigned = errors.New("its records are signed, and this one would not be; set " + SigningKeyVariable + ", or move the store aside to start an unsigned one")

// add writes the additions to the store's one chain, or to the chains of their repositories.
func (s *Store) add(ctx context.Context, additions []addition) ([]result, error) {
	if _, ok := s.backend.(*databaseBackend); !ok {
		return s.addToChain(ctx, additions)
	}
	indexes := map[string][]int{}
	for i, a := range additions {
		key := repositoryKey(a.record.Pull.Repository)
		indexes[key] = append(indexes[key], i)
	}
	results := make([]result, len(additions))
	for _, key := range slices.Sorted(maps.Keys(indexes)) {
		var own []addition
		for _, i := range indexes[key] {
			own = append(own, additions[i])
		}
		added, err := s.addToChain(ctx, own)
		if err != nil {
			return nil, err
		}
		for n, i := range indexes[key] {
			results[i] = added[n]
		}
	}
	return results, nil
}

// addToChain chains the additions to the last record, in one write.
func (s *Store) addToChain(ctx context.Context, additions []addition) (results []result, err error) {
	if len(additions) == 0 {
		return nil, nil
	}
	type attempt struct {
		last    file
		results []result
	}
	var attempts []attempt
	err = s.backend.update(ctx, prefetchFor(additions), func(v view) (c *change, err error) {
		// A write whose answer was lost may have landed all the same.
		for _, earlier := range attempts {
			if landed, err := isListed(ctx, v, earlier.last.name); landed || err != nil {
				results = earlier.results
				return nil, err
			}
		}
		if c, results, err = s.planChange(ctx, v, additions); c != nil {
			attempts = append(attempts, attempt{c.records[len(c.records)-1], results})
		}
		return c, err
	})
	return results, err
}

func prefetchFor(additions []addition) prefetch {
	hint := prefetch{files: []string{formatFile, headFile}, repository: additions[0].record.Pull.Repository}
	for _, a := range additions {
		hint.folders = append(hint.folders, a.folder())
		if a.decision != nil {
			hint.blobs = append(hint.blobs, a.decision.policy.name)
		} else {
			hint.willWrite = true
		}
	}
	hint.folders = slices.Compact(slices.Sorted(slices.Values(hint.folders)))
	hint.blobs = slices.Compact(slices.Sorted(slices.Values(hint.blobs)))
	return hint
}

func isListed(ctx context.Context, v view, name string) (bool, error) {
	names, err := v.list(ctx, path.Dir(name))
	return slices.Contains(names, path.Base(name)), err
}

// planChange returns the write that adds the records that are needed, or nil if none is.
func (s *Store) planChange(ctx context.Context, v view, additions []addition) (*change, []result, error) {
	head, signed, err := readHead(ctx, v)
	if err != nil {
		return nil, nil, err
	}
	last, err := lastDecisions(ctx, v, additions)
	if err != nil {
		return nil, nil, err
	}
	var c change
	var results []result
	var added []Record
	policies := map[string]bool{}
	for _, a := range additions {
		r := a.record
		if a.decision != nil {
			facts, needed, err := a.decision.factsIfNeeded(ctx, r, last[a.folder()])
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", r.Pull, err)
			} else if !needed {
				results = append(results, result{record: last[a.folder()]})
				continue
			}
			policy := a.decision.policy
			r.Facts, r.Policy = facts.name, policy.name
			if !policies[policy.name] {
				// A damaged copy is replaced, since a record that rested on it would never replay.
				if stored, err := v.holds(ctx, policy); err != nil {
					return nil, nil, err
				} else if !stored {
					c.blobs = append(c.blobs, policy)
				}
			}
			policies[policy.name], c.blobs = true, append(c.blobs, facts)
		}
		r.Sequence, r.Previous = head.sequence+1, head.file
		data, err := encodeRecord(r)
		if err != nil {
			return nil, nil, err
		}
		data = seal(s.options.Key, statementFormat, data)
		r.ID = hash(data)
		r.File = recordFile(r)
		if r.Kind == KindDecision {
			last[a.folder()] = r
		}
		head = link{file: r.File, sequence: r.Sequence}
		c.records = append(c.records, file{r.File, data})
		added, results = append(added, r), append(results, result{r, true})
	}
	if len(added) == 0 {
		return nil, results, nil
	}
	if signed && s.options.Key == nil {
		return nil, nil, errUnsigned
	}
	c.message, c.head = commitMessage(added), encodeHead(s.options.Key, head.file)
	return &c, results, nil
}

// commitMessage leaves out the # before a number, with which GitHub would add an event to the pull request.
func commitMessage(records []Record) string {
	switch r := records[0]; {
	case len(records) > 1 && r.Kind == KindDecision:
		return fmt.Sprintf("Record %d decisions", len(records))
	case len(records) > 1:
		return fmt.Sprintf("Record the actions on %d decisions", len(records))
	case r.Kind == KindDecision:
		return fmt.Sprintf("Record %s for pull request %d", r.Decision.Verdict, r.Pull.Number)
	default:
		return fmt.Sprintf("Record the actions on pull request %d", r.Pull.Number)
	}
}

// readHead returns the store's last record, which is zero in a new store, and
// whether the store is signed.
func readHead(ctx context.Context, v view) (head link, signed bool, err error) {
	files, err := v.read(ctx, formatFile, headFile)
	if err != nil {
		return link{}, false, err
	}
	var sealed envelope
	if data, ok := files[headFile]; ok {
		if err := checkFormat(files[formatFile]); err != nil {
			return link{}, false, err
		}
		head, sealed, err = decodeHead(data)
	} else if isNew, readErr := v.isNew(); readErr != nil {
		return link{}, false, readErr
	} else if !isNew {
		err = errMissing
	}
	if db, ok := v.(*databaseView); ok {
		if err != nil {
			return link{}, false, fmt.Errorf("the head of %s in audit_chains: %w; restore it from a backup", db.chain, err)
		}
		return head, db.anySigned || len(sealed.Signatures) > 0, nil
	}
	if err != nil {
		return link{}, false, fmt.Errorf("%s: %w; restore its newest version from git, or move the store aside to start a new one", headFile, err)
	}
	return head, len(sealed.Signatures) > 0, nil
}
