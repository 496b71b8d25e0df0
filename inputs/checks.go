package inputs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/own"
)

// checkKey is what makes two attempts the same check.
type checkKey struct {
	kind, app, workflow, event, name string
	workflowID                       int64
}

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
	all.dropTakenOver()
	all.markIdleWorkflows()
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
		return cmp.Or(cmp.Compare(x.workflow, y.workflow), cmp.Compare(x.name, y.name), cmp.Compare(x.kind, y.kind),
			cmp.Compare(x.app, y.app), cmp.Compare(x.event, y.event), cmp.Compare(x.workflowID, y.workflowID))
	}) {
		b.in.Checks = append(b.in.Checks, all[key].Check)
	}
	required := slices.DeleteFunc(slices.Sorted(slices.Values(b.snap.RequiredChecks)), own.Check)
	b.in.RequiredChecks = slices.Compact(required)
}

func (b *builder) workflowRuns(all latest) {
	// A snapshot pasted together by hand has the ids of runs, and not those of their jobs.
	linked := slices.ContainsFunc(b.snap.CheckRuns, func(run RawCheckRun) bool { return run.RunID != 0 })
	for _, run := range byID(b.snap.WorkflowRuns, func(run RawWorkflowRun) int64 { return run.ID }) {
		if !b.onHead(run.HeadSHA) || own.Workflow(run.Name) || (run.ID != 0 && run.ID == b.snap.OwnJob.RunID) {
			continue
		}
		check := Check{Name: run.Name, Kind: "workflow_run", App: "github-actions", Workflow: run.Name, Event: run.Event, URL: run.HTMLURL, StartedAt: run.CreatedAt}
		if check.State, check.Conclusion = runState(run.Status, run.Conclusion); linked {
			check.RunID = run.ID
		}
		all.add(workflowKey(run.Name, run.Event, run.WorkflowID), run.ID, check)
	}
}

func (b *builder) checkRuns(all latest) {
	for _, run := range byID(b.snap.CheckRuns, func(run RawCheckRun) int64 { return run.ID }) {
		check := Check{
			Name: run.Name, Kind: "check_run", App: run.App.Slug, Workflow: run.Workflow, Event: run.Event, RunID: run.RunID,
			URL: run.HTMLURL, StartedAt: run.StartedAt,
		}
		check.State, check.Conclusion = runState(run.Status, run.Conclusion)
		// A job cancelled in favour of a newer run may have a name that the newer
		// run never uses, such as a matrix that was not yet expanded.
		replaced := check.Conclusion == "cancelled" && all[workflowKey(run.Workflow, run.Event, run.WorkflowID)].StartedAt.After(run.StartedAt)
		if b.onHead(run.HeadSHA) && !replaced && !b.ownCheck(check) {
			key := checkKey{check.Kind, check.App, check.Workflow, check.Event, check.Name, run.WorkflowID}
			if check.Workflow == "" && (check.App == "" || check.App == "github-actions") {
				// The suite is all that GitHub tells of a private App, and all that REST tells of a job's workflow.
				key.workflowID = run.CheckSuite.ID
			}
			all.add(key, run.ID, check)
		}
	}
}

// dropTakenOver removes what a later run of the same workflow cancelled, as when
// one commit starts it for push and for pull_request in one concurrency group.
func (l latest) dropTakenOver() {
	byWorkflow := map[checkKey][]attempt{}
	for key, other := range l {
		// A run for pull_request_target has the base's code, and cannot stand in for another.
		if key.workflow != "" && key.event != "pull_request_target" {
			workflow := workflowKey(key.workflow, "", key.workflowID)
			byWorkflow[workflow] = append(byWorkflow[workflow], other)
		}
	}
	maps.DeleteFunc(l, func(key checkKey, old attempt) bool {
		return old.Conclusion == "cancelled" && slices.ContainsFunc(byWorkflow[workflowKey(key.workflow, "", key.workflowID)], func(other attempt) bool {
			return other.Event != old.Event && takesOver(other, old)
		})
	})
}

// takesOver reports whether an attempt is later than a cancelled one, and has
// passed the same job or may yet do so.
func takesOver(next, cancelled attempt) bool {
	switch {
	case next.Kind == "workflow_run" && next.State == "pending":
		return true // its jobs are not all listed yet, and it holds until they are
	case next.Kind != cancelled.Kind, next.State != "success" && next.State != "pending", compareAttempts(next, cancelled) < 0:
		return false
	}
	// A job that was cancelled before its matrix was expanded lacks the values in its name.
	job, _, unexpanded := strings.Cut(cancelled.Name, "${{")
	return next.Name == cancelled.Name || strings.HasPrefix(next.Name, job+" (") || (unexpanded && job != "" && strings.HasPrefix(next.Name, job))
}

// markIdleWorkflows calls a run skipped whose jobs all were, whatever GitHub calls it.
func (l latest) markIdleWorkflows() {
	worked := map[checkKey]bool{}
	for key, job := range l {
		if run := workflowKey(key.workflow, key.event, key.workflowID); key.kind == "check_run" {
			worked[run] = worked[run] || job.State != "skipped"
		}
	}
	for key, busy := range worked {
		if run := l[key]; !busy && run.State == "success" {
			run.State = "skipped"
			l[key] = run
		}
	}
}

// ownCheck keeps the failure of a job or workflow that only shares regate's
// name, such as one that runs regate test.
func (b *builder) ownCheck(check Check) bool {
	if job := b.snap.OwnJob; job.Name != "" && check.Name == job.Name && check.Workflow == job.Workflow {
		return true
	}
	if check.Conclusion == "failure" {
		return own.Workflow(check.Workflow) && (own.Job(check.Name) || own.Check(check.Name))
	}
	return own.Workflow(check.Workflow) || own.Check(check.Name)
}

// byID gives attempts one order whatever the snapshot's, since a run that has
// not started can be compared only by its id.
func byID[T any](runs []T, id func(T) int64) []T {
	return slices.SortedStableFunc(slices.Values(runs), func(x, y T) int { return cmp.Compare(id(x), id(y)) })
}

func statusKey(context string) checkKey {
	return checkKey{kind: "status", name: strings.ToLower(context)}
}

func workflowKey(name, event string, id int64) checkKey {
	return checkKey{kind: "workflow_run", workflow: name, event: event, workflowID: id}
}

func (l latest) add(key checkKey, id int64, check Check) {
	check.StartedAt = check.StartedAt.UTC()
	next := attempt{check, id}
	if known, ok := l[key]; !ok || cmp.Or(next.weight()-known.weight(), compareAttempts(next, known)) > 0 {
		l[key] = next
	}
}

// weight comes before time. A skip tested nothing, so it replaces no result: a
// label can start a run that skips the very job that failed. And a workflow that
// runs again keeps its first run's time.
func (a attempt) weight() int {
	switch {
	case a.State == "skipped":
		return -1
	case a.State == "pending" && a.Kind == "workflow_run":
		return 1
	}
	return 0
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
