package inputs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/own"
)

// checkKey is what makes two attempts the same check.
type checkKey struct{ kind, app, workflow, event, name string }

type attempt struct {
	Check
	id int64
}

// latest keeps the newest attempt of each check.
type latest map[checkKey]attempt

// checks merges every source into one list. rows are the failed tests that
// comments report for the head.
func (b *builder) checks(rows []Check) {
	all := latest{}
	b.workflowRuns(all)
	b.checkRuns(all)
	for _, status := range b.snap.Statuses {
		if !own.Check(status.Context) {
			state := strings.ToLower(status.State)
			all.add(statusKey(status.Context), status.ID, Check{
				Name: status.Context, Kind: "status", App: status.Creator.Login,
				State: checkState(state != "pending", state), Conclusion: state, URL: status.TargetURL, StartedAt: status.CreatedAt,
			})
		}
	}
	// A row repeats the status of the same name, and adds how to run it again.
	for _, row := range rows {
		key := statusKey(row.Name)
		all.add(key, 0, row)
		newest := all[key]
		newest.Rerun = row.Rerun
		all[key] = newest
	}

	for _, key := range slices.SortedFunc(maps.Keys(all), func(x, y checkKey) int {
		return slices.Compare([]string{x.workflow, x.name, x.kind, x.app, x.event}, []string{y.workflow, y.name, y.kind, y.app, y.event})
	}) {
		b.in.Checks = append(b.in.Checks, all[key].Check)
	}
	required := slices.DeleteFunc(slices.Sorted(slices.Values(b.snap.RequiredChecks)), own.Check)
	b.in.RequiredChecks = slices.Compact(required)
}

func (b *builder) workflowRuns(all latest) {
	for _, run := range b.snap.WorkflowRuns {
		if !b.onHead(run.HeadSHA) || own.Workflow(run.Name) || (run.ID != 0 && run.ID == b.snap.OwnJob.RunID) {
			continue
		}
		check := Check{Name: run.Name, Kind: "workflow_run", App: "github-actions", Workflow: run.Name, Event: run.Event, URL: run.HTMLURL, StartedAt: run.CreatedAt}
		check.State, check.Conclusion = runState(run.Status, run.Conclusion)
		all.add(workflowKey(run.Name, run.Event), run.ID, check)
	}
}

func (b *builder) checkRuns(all latest) {
	job := b.snap.OwnJob
	for _, run := range b.snap.CheckRuns {
		if !b.onHead(run.HeadSHA) || own.Check(run.Name) || own.Workflow(run.Workflow) || (job.Name != "" && run.Name == job.Name && run.Workflow == job.Workflow) {
			continue
		}
		check := Check{Name: run.Name, Kind: "check_run", App: run.App.Slug, Workflow: run.Workflow, Event: run.Event, URL: run.HTMLURL, StartedAt: run.StartedAt}
		check.State, check.Conclusion = runState(run.Status, run.Conclusion)
		// A job cancelled in favour of a newer run may have a name that the newer
		// run never uses, such as a matrix that was not yet expanded.
		if check.Conclusion == "cancelled" && all[workflowKey(run.Workflow, run.Event)].StartedAt.After(run.StartedAt) {
			continue
		}
		all.add(checkKey{check.Kind, check.App, check.Workflow, check.Event, check.Name}, run.ID, check)
	}
}

func statusKey(context string) checkKey {
	return checkKey{kind: "status", name: strings.ToLower(context)}
}

func workflowKey(name, event string) checkKey {
	return checkKey{kind: "workflow_run", workflow: name, event: event}
}

func (l latest) add(key checkKey, id int64, check Check) {
	check.StartedAt = check.StartedAt.UTC()
	next := attempt{check, id}
	if known, ok := l[key]; !ok || compareAttempts(next, known) > 0 {
		l[key] = next
	}
}

// compareAttempts orders by time, then by id, and else lets the worse one win.
func compareAttempts(x, y attempt) int {
	byTime := x.StartedAt.Compare(y.StartedAt)
	if x.StartedAt.IsZero() || y.StartedAt.IsZero() {
		byTime = 0 // a queued run has not started
	}
	worse := []string{"success", "neutral", "skipped", "failure", "pending"}
	return cmp.Or(byTime, cmp.Compare(x.id, y.id), cmp.Compare(slices.Index(worse, x.State), slices.Index(worse, y.State)))
}

func runState(status, conclusion string) (state, word string) {
	word = strings.ToLower(status)
	done := word == "completed"
	if done {
		word = strings.ToLower(conclusion)
	}
	return checkState(done, word), word
}

func checkState(done bool, word string) string {
	switch {
	case !done:
		return "pending"
	case word == "success", word == "skipped", word == "neutral":
		return word
	}
	return "failure"
}
