package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/internal/workflow"
)

func (f *facts) readQueueRules(ctx context.Context, client *github.Client) map[string]optional[github.BranchRules] {
	if !f.settings.Queue.Enabled {
		return nil
	}
	rules := map[string]optional[github.BranchRules]{}
	for _, branch := range []string{queue.StateBranch, queue.StagingPrefix + f.DefaultBranch, queue.ScratchPrefix + f.DefaultBranch} {
		rules[branch] = newOptional(client.ReadBranchRules(ctx, f.repo, f.Setup, branch))
	}
	return rules
}

// queue checks that a batch can be pushed, tested and landed.
func (e *exam) queue() string {
	switch {
	case !e.settings.Queue.Enabled:
		return ""
	case e.hasQueue():
		return e.DefaultBranch + " has GitHub's own merge queue, which regate uses instead of its own"
	case !e.merges():
		e.note(Warn, "Set merge.auto to safe or approved.", "queue.enabled is set, but with merge.auto off nothing joins the queue")
	}
	if e.gate.usesWorkflowToken() {
		e.note(Fail, useApp, "pushes made with GITHUB_TOKEN start no CI, so the queue can test nothing")
	}
	e.checkBatchCI()
	if e.rules.value.UpToDate {
		e.note(Fail, "Turn that rule off: the queue tests against the base's tip.", "%s wants branches up to date, so no batch can land whole", e.DefaultBranch)
	}
	for _, branch := range slices.Sorted(maps.Keys(e.queueRules)) {
		rules := e.queueRules[branch]
		rewritten := branch != queue.StateBranch && (slices.Contains(rules.value.Types, "non_fast_forward") || slices.Contains(rules.value.Types, "deletion"))
		switch {
		case rules.err != nil:
			e.note(Unknown, "", "whether regate may push to %s: %v", branch, rules.err)
		case rewritten || forbidsCommits(rules.value):
			e.note(Unknown, "Leave that branch out of the rule, or see that regate's App is on its bypass list.", "whether regate may push to %s, which a branch rule guards", branch)
		}
	}
	return "CI runs on " + queue.StagingPrefix + e.DefaultBranch + ", and regate pushes there with a token of its own"
}

func (e *exam) checkBatchCI() {
	staging := queue.StagingPrefix + e.DefaultBranch
	const trigger = "`push: {branches: [\"" + queue.StagingPrefix + "**\"]}`"
	testers := subset.Without(e.workflows, func(w workflow.Workflow) bool {
		return !w.On.OnPush(staging) || w.Path == e.gate.Path || own.Workflow(w.Name) || e.isDisabled(w)
	})
	switch {
	case len(testers) > 0:
	case len(e.ciWorkflows()) > 0:
		e.note(Fail, "Add "+trigger+" to the events in "+e.ciWorkflows()[0].Path+".", "no workflow runs on a push to %s", staging)
	default:
		e.note(Unknown, "Have your CI build the branches "+queue.StagingPrefix+"**.", "whether CI outside Actions runs on a push to %s", staging)
	}
	for _, w := range e.ciWorkflows() {
		tests := slices.ContainsFunc(testers, func(t workflow.Workflow) bool { return t.Path == w.Path })
		if len(testers) > 0 && !tests && !e.headOnly(w.Name) {
			e.note(Warn, "Add "+trigger+" to the events in "+w.Path+", or the workflow to queue.head_only.", "%s runs on pull requests, but not on a batch", w.Name)
		}
	}
	for _, w := range testers {
		if w.On["push"].FiltersPaths() {
			e.note(Warn, "Take the path filter off the push event in "+w.Path+".", "a batch outside the paths of %s does not start it, which can pause the queue", w.Name)
		}
		if !w.IsCI(e.DefaultBranch) { // the check named triggers covers the CI workflows
			e.requireRunAfter(Fail, w.Name, "each batch waits for the next sweep")
		}
	}
	for _, name := range slices.Concat(e.rules.value.Checks, config.Strings(e.settings.Checks.Required)) {
		if own.Check(name) || e.headOnly(name) {
			continue
		}
		produces := func(w workflow.Workflow) bool {
			return e.producesCheck(w, name, func(other string) bool { return strings.EqualFold(name, other) || text.MatchName(name, other) })
		}
		switch i := slices.IndexFunc(e.ciWorkflows(), produces); {
		case slices.ContainsFunc(testers, produces):
		case i >= 0:
			e.note(Fail, "Add "+trigger+" to the events in "+e.ciWorkflows()[i].Path+", or the check to queue.head_only.", "the required check %s never reports on a batch", name)
		default:
			e.note(Unknown, "If it runs only on pull requests, add it to queue.head_only.", "whether the required check %s reports on a batch", name)
		}
	}
}

func (e *exam) headOnly(name string) bool {
	return slices.ContainsFunc(config.Strings(e.settings.Queue.HeadOnly), func(glob string) bool { return text.MatchName(glob, name) })
}
