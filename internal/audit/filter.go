package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/pull"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/text"
)

// Filter chooses decisions. Each field that is set must match.
type Filter struct {
	Repository string
	Number     int
	// Commit is the start of the head, or of a commit that an action made.
	Commit  string
	Verdict engine.Verdict
	// Rule is the id or the group of a rule with a finding.
	Rule   string
	Author string
	// Period is when the decision's facts were gathered.
	Period
	// Merged keeps the decisions on the pull requests with a recorded merge in that period.
	Merged Period
}

// Period is a span of time. A zero end is open.
type Period struct {
	// Since is the first moment in it, and Before the first after it.
	Since  time.Time `json:"since,omitzero"`
	Before time.Time `json:"before,omitzero"`
}

// Contains reports whether t is in the period.
func (p Period) Contains(t time.Time) bool {
	return !t.Before(p.Since) && (p.Before.IsZero() || t.Before(p.Before))
}

// IsEmpty reports whether the period ends before it starts.
func (p Period) IsEmpty() bool { return !p.Before.IsZero() && !p.Since.Before(p.Before) }

// apply removes the steps that do not match.
func (f Filter) apply(steps []Step) []Step {
	merged := map[string]bool{}
	for _, s := range steps {
		if merge, ok := s.Merge(); ok && f.Merged.Contains(merge.Time) {
			merged[s.pullKey()] = true
		}
	}
	return slices.DeleteFunc(steps, func(s Step) bool { return !f.matches(s) || f.Merged != Period{} && !merged[s.pullKey()] })
}

func (f Filter) matches(s Step) bool {
	ofRule := func(finding engine.Finding) bool { return strings.HasPrefix(finding.Rule+".", f.Rule+".") }
	// gh and GraphQL leave the suffix off an App's login.
	login := func(s string) string { return strings.TrimSuffix(strings.ToLower(strings.TrimPrefix(s, "@")), "[bot]") }
	return (f.Repository == "" || strings.EqualFold(f.Repository, s.Pull.Repository)) &&
		(f.Number == 0 || f.Number == s.Pull.Number) &&
		(f.Commit == "" || s.hasCommit(strings.ToLower(f.Commit))) &&
		(f.Verdict == "" || f.Verdict == s.Decision.Verdict) &&
		(f.Rule == "" || slices.ContainsFunc(s.Decision.Findings, ofRule)) &&
		(f.Author == "" || login(f.Author) == login(s.Pull.Author)) &&
		f.Contains(s.Time)
}

func (s Step) hasCommit(prefix string) bool {
	return strings.HasPrefix(s.Pull.HeadSHA, prefix) ||
		slices.ContainsFunc(s.Done, func(d Done) bool { return strings.HasPrefix(d.Commit, prefix) })
}

// SetPull reads N, #N, OWNER/REPO#N or a pull request's URL.
func (f *Filter) SetPull(s string) error {
	if number, err := strconv.Atoi(strings.TrimPrefix(s, "#")); err == nil && number > 0 {
		f.Number = number
		return nil
	}
	ref, _, err := pull.ParseRef(s)
	if err != nil {
		return fmt.Errorf("%q is not a pull request: write its number, OWNER/REPO#NUMBER or its URL", s)
	}
	f.Repository, f.Number = ref.Repo.String(), ref.Number
	return nil
}

// ParsePeriod reads a UTC day or month, or a moment, and returns its first
// instant and the first after it.
func ParsePeriod(s string) (start, end time.Time, err error) {
	if start, err = time.Parse(time.DateOnly, s); err == nil {
		return start, start.AddDate(0, 0, 1), nil
	} else if start, err = time.Parse("2006-01", s); err == nil {
		return start, start.AddDate(0, 1, 0), nil
	} else if start, err = time.Parse(time.RFC3339, s); err == nil {
		return start, start.Add(time.Nanosecond), nil
	}
	return start, end, errors.New("write a date like 2026-03-10, 2026-03 or 2026-03-10T12:00:00Z")
}

// minID is the length of git's shortest abbreviation. A shorter number is a pull request's.
const minID = 7

// ParseID reads the id of a commit or a record, or its start.
func ParseID(s string) (string, error) {
	id := strings.ToLower(strings.TrimSpace(s))
	if len(id) < minID || !isHex(id) {
		return "", fmt.Errorf("%q is not an id: give at least its first %d hexadecimal digits", s, minID)
	}
	return id, nil
}

// ParseWholeID reads an id that is to vouch for a record. A forger could find
// another record that fits only its start.
func ParseWholeID(s string) (string, error) {
	if id := strings.ToLower(strings.TrimSpace(s)); isHash(id) {
		return id, nil
	}
	return "", errors.New("give all 64 digits of the record's id, as `regate audit verify` and `regate audit list --format csv` print it")
}

// notedID finds the last records' ids in what verify prints, as text or as JSON.
var notedID = regexp.MustCompile(`\blatest"?: *"?([0-9a-f]{64})\b`)

// ReadWholeIDs is [ParseWholeID], but also takes a file with the output of
// `regate audit verify`, which for a database has an id for each chain.
func ReadWholeIDs(idOrFile string) (ids []string, err error) {
	id, notID := ParseWholeID(idOrFile)
	if notID == nil {
		return []string{id}, nil
	}
	data, err := os.ReadFile(idOrFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w, or a file with verify's output", notID)
	} else if err != nil {
		return nil, err
	}
	for _, match := range notedID.FindAllSubmatch(text.Decode(data), -1) {
		ids = append(ids, string(match[1]))
	}
	if len(ids) == 0 {
		return nil, errors.New("the file names no latest record; give one with the output of `regate audit verify`")
	}
	return ids, nil
}

// Select returns the decisions that match, oldest first. For one pull request
// it reads no other's. Beside [ErrDamaged] it returns the sound ones.
func (s *Store) Select(ctx context.Context, f Filter, progress func(done, total int)) (steps []Step, err error) {
	if f.Number > 0 {
		if steps, err = s.History(ctx, f.Repository, f.Number); err == nil && len(steps) == 0 {
			err = s.exists(ctx)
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

func (s *Store) exists(ctx context.Context) error {
	return s.backend.inspect(ctx, prefetch{files: []string{formatFile}}, func(v view) error {
		files, err := v.read(ctx, formatFile)
		if _, ok := files[formatFile]; err == nil && !ok {
			return s.noStore()
		}
		return err
	})
}

// Find returns the history of the pull request that ref names: itself, one of
// its heads, its merge commit, or one of its records. The step is the one that
// ref means: else the one that merged, else the last. Beside [ErrDamaged] it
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

func (s Step) pullKey() string { return strings.ToLower(s.Pull.String()) }
