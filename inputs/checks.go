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

// latestAttempts keeps the newest attempt of each check.
type latestAttempts map[checkKey]attempt

// checks merges every source into one list. rows are the failed tests that
// comments report for the head.
func (b *builder) checks(rows []Check) {
	all := latestAttempts{}
	b.workflowRuns(all)
	b.checkRuns(all)
	all.dropSuperseded()
	all.markSkippedWorkflows()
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

func (b *builder) workflowRuns(all latestAttempts) {
	// A snapshot pasted together by hand has the ids of runs, and not those of their jobs.
	linked := slices.ContainsFunc(b.snap.CheckRuns, func(run RawCheckRun) bool { return run.RunID != 0 })
	for _, run := range sortedByID(b.snap.WorkflowRuns, func(run RawWorkflowRun) int64 { return run.ID }) {
		if !b.onHead(run.HeadSHA) || own.Workflow(run.Name) || (run.ID != 0 && run.ID == b.snap.OwnJob.RunID) {
			continue
		}
		check := Check{Name: run.Name, Kind: "workflow_run", App: "github-actions", Workflow: run.Name, Event: run.Event, URL: run.HTMLURL, StartedAt: run.CreatedAt}
		check.State, check.Conclusion = runState(run.Status, run.Conclusion)
		if linked {
			check.RunID = run.ID
		}
		all.add(workflowKey(run.Name, run.Event, run.WorkflowID), run.ID, check)
	}
}

func (b *builder) checkRuns(all latestAttempts) {
	for _, run := range sortedByID(b.snap.CheckRuns, func(run RawCheckRun) int64 { return run.ID }) {
		check := Check{
			Name: run.Name, Kind: "check_run", App: run.App.Slug, Workflow: run.Workflow, Event: run.Event, RunID: run.RunID,
			URL: run.HTMLURL, StartedAt: run.StartedAt,
		}
		check.State, check.Conclusion = runState(run.Status, run.Conclusion)
		// A job cancelled in favour of a newer run may have a name that the newer
		// run never uses, such as a matrix that was not yet expanded.
		replaced := check.Conclusion == "cancelled" && all[workflowKey(run.Workflow, run.Event, run.WorkflowID)].StartedAt.After(run.StartedAt)
		if b.onHead(run.HeadSHA) && !replaced && !b.isOwnCheck(check) {
			key := checkKey{check.Kind, check.App, check.Workflow, check.Event, check.Name, run.WorkflowID}
			if check.Workflow == "" && (check.App == "" || check.App == "github-actions") {
				// The suite is all that GitHub tells of a private App, and all that REST tells of a job's workflow.
				key.workflowID = run.CheckSuite.ID
			}
			all.add(key, run.ID, check)
		}
	}
}

// dropSuperseded removes what a later run of the same workflow cancelled, as when
// one commit starts it for push and for pull_request in one concurrency group.
func (l latestAttempts) dropSuperseded() {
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
			return other.Event != old.Event && supersedes(other, old)
		})
	})
}

// supersedes reports whether an attempt is later than a cancelled one, and has
// passed the same job or may yet do so.
func supersedes(next, cancelled attempt) bool {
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

// markSkippedWorkflows calls a run skipped whose jobs all were, whatever GitHub calls it.
func (l latestAttempts) markSkippedWorkflows() {
	anyJobRan := map[checkKey]bool{} // by workflow run
	for key, job := range l {
		if key.kind == "check_run" {
			run := workflowKey(key.workflow, key.event, key.workflowID)
			anyJobRan[run] = anyJobRan[run] || job.State != "skipped"
		}
	}
	for key, ran := range anyJobRan {
		if run := l[key]; !ran && run.State == "success" {
			run.State = "skipped"
			l[key] = run
		}
	}
}

// isOwnCheck reports whether a check is regate's own. The failure of a job or workflow
// that only shares regate's name, such as one that runs regate test, is not.
func (b *builder) isOwnCheck(check Check) bool {
	if job := b.snap.OwnJob; job.Name != "" && check.Name == job.Name && check.Workflow == job.Workflow {
		return true
	}
	if check.Conclusion == "failure" {
		return own.Workflow(check.Workflow) && (own.Job(check.Name) || own.Check(check.Name))
	}
	return own.Workflow(check.Workflow) || own.Check(check.Name)
}

// sortedByID makes the result independent of the snapshot's order, since a run that has
// not started can be compared only by its id.
func sortedByID[T any](runs []T, id func(T) int64) []T {
	return slices.SortedStableFunc(slices.Values(runs), func(x, y T) int { return cmp.Compare(id(x), id(y)) })
}

func statusKey(context string) checkKey {
	return checkKey{kind: "status", name: strings.ToLower(context)}
}

func workflowKey(name, event string, id int64) checkKey {
	return checkKey{kind: "workflow_run", workflow: name, event: event, workflowID: id}
}

func (l latestAttempts) add(key checkKey, id int64, check Check) {
	check.StartedAt = check.StartedAt.UTC()
	next := attempt{check, id}
	if known, ok := l[key]; !ok || cmp.Or(next.precedence()-known.precedence(), compareAttempts(next, known)) > 0 {
		l[key] = next
	}
}

// precedence orders attempts before their times do. A skip tested nothing, so it replaces
// no result: a label can start a run that skips the very job that failed. A pending
// workflow wins, since one that runs again keeps its first run's time.
func (a attempt) precedence() int {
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

func runState(status, conclusion string) (state, detail string) {
	detail = strings.ToLower(status)
	done := detail == "completed"
	if done {
		detail = strings.ToLower(conclusion)
	}
	return checkState(done, detail), detail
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
