package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/workflow"
)

// This file checks what is required of a head against what reports on it.

const (
	rulesPage = "Settings > Rules > Rulesets"
	// actionsApp is the id of the App behind GITHUB_TOKEN on github.com.
	actionsApp = 15368
)

func (f *facts) statusRequired() bool { return slices.ContainsFunc(f.rules.value.Checks, own.Check) }

func (e *exam) status() string {
	switch {
	case e.statusRequired():
	case e.rules.err != nil:
		e.note(Unknown, "Without that rule, regate cannot keep a person from merging.", "whether %s requires the status %s: %v", e.DefaultBranch, own.Status, e.rules.err)
	default:
		e.note(Fail, "Require the status check "+own.Status+" under "+rulesPage+".", "%s does not require the status %s, so a held pull request can be merged", e.DefaultBranch, own.Status)
	}
	for name, app := range e.rules.value.Apps {
		if own.Check(name) && e.gate != nil && !e.gate.isServer && e.gate.usesWorkflowToken() != (app == actionsApp) {
			e.note(Fail, "Set its source to the account that regate acts as, under "+rulesPage+".", "the status %s is accepted only from the App %d, whose token %s does not use", name, app, e.gate.Path)
		}
	}
	return fmt.Sprintf("%s requires the status %s", e.DefaultBranch, own.Status)
}

func (e *exam) requiredChecks() string {
	if e.recent.err != nil {
		e.note(Unknown, "", "which checks report on pull requests: %v", e.recent.err)
	}
	if len(e.ciWorkflows()) == 0 && len(e.reportedChecks()) == 0 && e.recent.err == nil {
		e.note(failOrWarn(len(e.recent.value) > 0), "Add a workflow that runs on pull_request.", "no CI was found, and regate holds a pull request until a check has passed")
	}
	for _, pull := range e.recent.value {
		for _, run := range pull.CheckRuns {
			if run.App.Slug == "" {
				e.note(Unknown, "The check counts like any other, but a policy cannot tell it by its App.", "which App reports the check %s: GitHub hides a private App", run.Name)
			}
		}
	}
	var names []string
	for _, name := range subset.Without(e.rules.value.Checks, own.Check) {
		names = append(names, name)
		e.checkRequired(name, "the branch rules", func(other string) bool { return strings.EqualFold(name, other) })
	}
	for _, glob := range slices.DeleteFunc(config.Strings(e.settings.Checks.Required), own.Check) {
		names = append(names, glob)
		e.checkRequired(glob, "checks.required", func(other string) bool { return text.MatchName(glob, other) })
	}
	if len(names) == 0 {
		return "no other check is required, so regate waits for those that start"
	}
	return "the required checks report: " + strings.Join(names, ", ")
}

// checkRequired checks that one required check reports. source says what requires it.
func (e *exam) checkRequired(name, source string, matches func(string) bool) {
	seen := slices.ContainsFunc(e.reportedChecks(), matches)
	producers := slices.DeleteFunc(e.ciWorkflows(), func(w workflow.Workflow) bool { return !e.producesCheck(w, name, matches) })
	switch {
	case seen:
	case len(producers) > 0 && len(e.recent.value) > 0:
		e.note(Warn, "If the job is not new, look at its name and its conditions.", "%s may report the required check %s, but has not on any recent pull request", producers[0].Path, name)
	case len(e.recent.value) > 0:
		e.note(Fail, "Take it out of "+source+", or mend its name.", "the required check %s has not reported on any recent pull request, and no job has that name", name)
	case len(producers) == 0:
		e.note(Unknown, "Run doctor again when CI has run on a pull request.", "whether the required check %s reports: no job has that name", name)
	}
	// Two workflows with opposite filters are a known way round this.
	if len(producers) == 1 && skipsSomeChanges(producers[0]) {
		e.note(Fail, "Filter in the job with `if`, or take it out of "+source+": regate waits for any check that starts.",
			"the required check %s never reports on a change that the path filter of %s leaves out", name, producers[0].Path)
	}
	inQueue := slices.ContainsFunc(producers, func(w workflow.Workflow) bool { return w.On.Has("merge_group") })
	if e.hasQueue() && len(producers) > 0 && !inQueue && slices.Contains(e.rules.value.Checks, name) {
		e.note(Fail, "Add merge_group to the events in "+producers[0].Path+".", "the required check %s never reports in the merge queue", name)
	}
}

func skipsSomeChanges(w workflow.Workflow) (skips bool) {
	for _, event := range []string{"pull_request", "pull_request_target"} {
		if w.On.Has(event) && !w.On[event].FiltersPaths() {
			return false
		}
		skips = skips || w.On.Has(event)
	}
	return skips || w.On["push"].FiltersPaths()
}

// reportedChecks returns the names of the checks on recent pull requests.
func (f *facts) reportedChecks() (names []string) {
	for _, pull := range f.recent.value {
		for _, run := range pull.CheckRuns {
			if !own.Workflow(run.Workflow) {
				names = append(names, run.Name)
			}
		}
		for _, status := range pull.Statuses {
			names = append(names, status.Context)
		}
	}
	return slices.DeleteFunc(names, own.Check)
}

// jobOfCheck leaves what a matrix or a called workflow adds out of a check's name.
var jobOfCheck = regexp.MustCompile(` \(.*\)$| / .*`)

// producesCheck reports whether the workflow has a job for the check, or has reported it.
func (f *facts) producesCheck(w workflow.Workflow, name string, matches func(string) bool) bool {
	for _, job := range w.Jobs {
		if matches(job.Name) || strings.EqualFold(job.Name, jobOfCheck.ReplaceAllString(name, "")) {
			return true
		}
	}
	for _, pull := range f.recent.value {
		for _, run := range pull.CheckRuns {
			if run.Workflow == w.Name && matches(run.Name) {
				return true
			}
		}
	}
	return false
}
