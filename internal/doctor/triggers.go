package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/setup"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/workflow"
)

// triggers checks that whatever can change a verdict starts the gate.
func (e *exam) triggers() string {
	g := e.gate
	need := func(event, without string) {
		if !g.On.Has(event) {
			e.note(Fail, fmt.Sprintf("Add %s to the events in %s.", event, g.Path), "regate does not run on %s, so %s", event, without)
		}
	}
	e.checkPullEvents()
	e.checkCIEvents()
	e.checkConcurrencyGroup()
	need("schedule", "nothing makes up for a missed event, or ends a hold that waits for time")
	need("issue_comment", "it misses /regate commands, blockers and reports")
	for _, pull := range e.recent.value {
		for _, status := range pull.Statuses {
			if !own.Check(status.Context) {
				need("status", "it misses the results of CI that posts statuses")
			}
		}
		for _, run := range pull.CheckRuns {
			if run.App.Slug != "github-actions" && !g.On.Has("check_run") {
				need("check_suite", "it misses the results of "+cmp.Or(run.App.Slug, "a private App"))
			}
		}
	}
	return "regate runs after each change to a pull request, after CI and on a schedule"
}

// checkConcurrencyGroup finds a concurrency group in which another event of a
// merge group's commit can replace the one run that would post its status.
func (e *exam) checkConcurrencyGroup() {
	group := e.gate.job.Concurrency.Group
	byCommit := strings.Contains(group, "event.sha") || strings.Contains(group, "check_suite.head_sha")
	if e.hasQueue() && byCommit && !strings.Contains(group, "merge_group") {
		e.note(Fail, "Add `${{ github.event.workflow_run.event == 'merge_group' }}` to the concurrency group in "+e.gate.Path+".",
			"a status or a check of a merge group's commit can replace the run that is to post its status")
	}
}

func (g *gate) runsAfter(name string) bool {
	trigger := g.On["workflow_run"]
	return trigger.Workflows.Match(name) && (len(trigger.Types) == 0 || slices.Contains(trigger.Types, "completed"))
}

// requireRunAfter notes if the end of a workflow does not start the gate. without says what follows from that.
func (e *exam) requireRunAfter(level Level, name, without string) {
	if !e.gate.runsAfter(name) {
		e.note(level, fmt.Sprintf("In %s, add `- %s` to the workflows under workflow_run, whose types must include completed.", e.gate.Path, setup.Pattern(name)),
			"regate does not run when the workflow %s ends, so %s", name, without)
	}
}

// checkPullEvents accepts the events of a pull request in the waking workflow or in the gate's own.
func (e *exam) checkPullEvents() {
	g, path := e.gate, e.gate.Path
	sources := []workflow.Triggers{g.On}
	direct := g.On.Has("pull_request", "pull_request_target")
	i := slices.IndexFunc(e.workflows, func(w workflow.Workflow) bool { return strings.EqualFold(w.Name, own.WakeWorkflow) })
	if i >= 0 {
		sources, path = append(sources, e.workflows[i].On), e.workflows[i].Path
		e.requireRunAfter(Fail, e.workflows[i].Name, "it misses pushes, labels and reviews")
	} else if !direct {
		e.note(Fail, "Run `regate init`, which writes it.", "there is no workflow %s, so regate misses pushes, labels and reviews", own.WakeWorkflow)
		return
	}
	var types []string
	for _, on := range sources {
		types = slices.Concat(types, activityTypes(on, "pull_request"), activityTypes(on, "pull_request_target"))
	}
	if missed := subset.Without(workflow.WakeTypes, func(t string) bool { return slices.Contains(types, t) }); len(missed) > 0 {
		e.note(Fail, "Add them to the types of pull_request in "+path+", with no filter of paths.", "regate misses these changes to a pull request: %s", strings.Join(missed, ", "))
	}
	lacks := func(event string) bool {
		return !slices.ContainsFunc(sources, func(on workflow.Triggers) bool { return on.Has(event) })
	}
	if lacks("pull_request_review") {
		e.note(Fail, "Add pull_request_review to the events in "+path+".", "regate misses reviews")
	}
	if lacks("merge_group") && e.hasQueue() {
		e.note(Fail, "Add merge_group to the events in "+path+".", "the merge queue waits for a status that regate never posts")
	}
	if g.On.Has("pull_request_target") && !e.Private && i < 0 {
		e.note(Unknown, "Allow it in an Actions policy, or use the workflows that `regate init` writes.", "whether pull_request_target runs: public repositories block it by default")
	}
	if g.On.Has("pull_request") {
		e.note(Warn, "Use the workflows that `regate init` writes.", "on pull_request a pull request can rewrite %s, and a fork's token cannot post the status", g.Path)
	}
}

// activityTypes returns the types for which the event fires on every pull request.
func activityTypes(on workflow.Triggers, event string) []string {
	switch trigger := on[event]; {
	case !on.Has(event) || trigger.FiltersPaths():
		return nil
	case len(trigger.Types) == 0:
		return []string{"opened", "synchronize", "reopened"}
	default:
		return trigger.Types
	}
}

func (e *exam) checkCIEvents() {
	trigger := e.gate.On["workflow_run"]
	for _, pattern := range trigger.Workflows.Malformed() {
		e.note(Fail, "Write it as `- "+setup.Pattern(pattern)+"`.", "GitHub reads the name %s in %s as a broken pattern, and starts no run", pattern, e.gate.Path)
	}
	if len(trigger.Branches)+len(trigger.BranchesIgnore) > 0 {
		e.note(Fail, "Remove the filter: it is on the pull request's branch, not its base.", "workflow_run in %s leaves out some branches", e.gate.Path)
	}
	const waits = "a pull request that it finishes last waits for the next sweep"
	for _, w := range e.ciWorkflows() {
		e.requireRunAfter(Fail, w.Name, waits)
	}
	// Some, such as CodeQL's default set-up, have no file. Others may since have been deleted.
	for _, pull := range e.recent.value {
		for _, run := range pull.WorkflowRuns {
			if !own.Workflow(run.Name) && !slices.ContainsFunc(e.workflows, func(w workflow.Workflow) bool { return w.Name == run.Name }) {
				e.requireRunAfter(Warn, run.Name, waits)
			}
		}
	}
}
