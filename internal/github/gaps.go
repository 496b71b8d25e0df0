package github

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// gaps collects, by snapshot key, why facts are unknown.
type gaps struct {
	mu  sync.Mutex
	why map[string]string
}

// note records a failure to read the facts named. It returns the error only if
// there is no point in going on.
func (g *gaps) note(err error, facts ...string) error {
	if err == nil || isFatal(err) {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.why == nil {
		g.why = map[string]string{}
	}
	for _, what := range facts {
		if g.why[what] == "" {
			g.why[what] = err.Error()
		}
	}
	if errors.Is(err, pull.ErrMoved) {
		return err
	}
	return nil
}

func (g *gaps) has(what string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.why[what] != ""
}

// apply lists the gaps in a snapshot, and drops the lists that are not whole.
func (g *gaps) apply(s *inputs.Snapshot) {
	drop := map[string]func(){
		"files": func() { s.Files = nil }, "commits": func() { s.Commits = nil },
		"reviews": func() { s.Reviews = nil }, "comments": func() { s.Comments = nil },
		"check_runs": func() { s.CheckRuns = nil }, "statuses": func() { s.Statuses = nil },
		"workflow_runs": func() { s.WorkflowRuns = nil }, "timeline": func() { s.Timeline = nil },
		"threads": func() { s.Threads = nil }, "labels": func() { s.PullRequest.Labels = nil },
		"permissions": func() { s.Permissions = nil }, "required_checks": func() { s.RequiredChecks = nil },
	}
	for _, what := range slices.Sorted(maps.Keys(g.why)) {
		s.Unknown = append(s.Unknown, inputs.Unknown{What: what, Why: g.why[what]})
		if f := drop[what]; f != nil {
			f()
		}
	}
}

// noteUnknown lists a fact as unknown if err is set. It returns the error only if there is no point in going on.
func noteUnknown(s *inputs.Snapshot, err error, what string) error {
	var unread gaps
	err = unread.note(err, what)
	unread.apply(s)
	return err
}
