package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Select returns the decisions that match, oldest first. For one pull request
// it reads no other's. Beside [ErrDamaged] it returns the sound ones.
func (s *Store) Select(ctx context.Context, f Filter, progress func(done, total int)) (steps []Step, err error) {
	if f.Number > 0 {
		if steps, err = s.History(ctx, f.Repository, f.Number); err == nil && len(steps) == 0 {
			err = s.checkExists(ctx)
		}
	} else {
		if f.Repository != "" {
			s = s.Narrow(f.Repository)
		}
		archive, openErr := s.Archive(ctx)
		if openErr != nil {
			return nil, openErr
		}
		defer archive.Close()
		archive.Progress = progress
		steps, err = archive.Steps(ctx)
	}
	return f.apply(steps), err
}

// checkExists returns [ErrNoStore] for a store that was never written.
func (s *Store) checkExists(ctx context.Context) error {
	return s.backend.inspect(ctx, prefetch{files: []string{formatFile}}, func(v view) error {
		files, err := v.read(ctx, formatFile)
		if _, ok := files[formatFile]; err == nil && !ok {
			return s.noStore()
		}
		return err
	})
}

// Find returns the history of the pull request that ref names: itself, one of
// its heads, its merge commit, or one of its records. Of the steps that fit
// ref, meant is the one that merged, or else the last. Beside [ErrDamaged] it
// returns what it found among the sound records.
func (s *Store) Find(ctx context.Context, ref string) (history []Step, meant Step, err error) {
	var f Filter
	id, notID := ParseID(ref)
	if notID != nil && f.SetPull(ref) != nil {
		return nil, meant, fmt.Errorf("%q is no pull request, commit or record: write N, OWNER/REPO#N, or at least %d digits of an id", ref, minID)
	}
	steps, err := s.Select(ctx, f, nil)
	if err != nil && !errors.Is(err, ErrDamaged) {
		return nil, meant, err
	}
	for _, step := range steps {
		if id != "" && !step.hasID(id) {
			continue
		}
		if meant.ID != "" && !samePull(meant, step) {
			return nil, meant, fmt.Errorf("%s fits both %s and %s; name one of them", ref, meant.Pull, step.Pull)
		}
		if _, merged := meant.Merge(); !merged {
			meant = step
		}
	}
	if meant.ID == "" {
		return nil, meant, cmp.Or(err, fmt.Errorf("%s has no record of %s; `regate audit list` shows what it has", s, ref))
	}
	return slices.DeleteFunc(steps, func(step Step) bool { return !samePull(meant, step) }), meant, err
}

func (s Step) hasID(prefix string) bool {
	return strings.HasPrefix(s.ID, prefix) || s.hasCommit(prefix) ||
		slices.ContainsFunc(s.Done, func(d Done) bool { return strings.HasPrefix(d.Record, prefix) })
}

func samePull(x, y Step) bool { return x.pullKey() == y.pullKey() }
