package audit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/pull"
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
