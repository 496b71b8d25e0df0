package doctor

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
)

// This file checks that GitHub will accept regate's writes.

const useApp = "Pass an App's token to the action as token."

func (e *exam) reviews() string {
	rules, approves := e.rules.value, e.settings.Merge.Approve
	switch {
	case rules.Approvals == 0 && !rules.CodeOwners && len(rules.TeamReviews) == 0:
		return e.ifRulesKnown("the branch rules leave reviews to regate")
	case !e.merges() && !approves:
	case rules.CodeOwners || rules.Approvals > 1:
		e.note(Warn, "To have safe updates merge themselves, move that demand to reviews.required and protected_paths.",
			"%s requires approvals that regate cannot give, so safe updates wait for people", e.DefaultBranch)
	case len(rules.TeamReviews) > 0:
		e.note(Warn, "To have safe updates merge themselves, keep manifests and lock files out of that rule's file patterns.",
			"%s requires a team's approval of some files, which regate cannot give", e.DefaultBranch)
	case !approves:
		e.note(Warn, "Set merge.approve: true, or leave reviews to regate's reviews.required.", "%s requires an approval, so safe updates wait for a person", e.DefaultBranch)
	case !e.gate.usesWorkflowToken():
	case e.actionsSettings.err != nil:
		e.note(Unknown, "Run doctor as an administrator, or look under "+actionsPage+".", "whether Actions may approve, as merge.approve needs")
	case !e.actionsSettings.value.CanApprove:
		e.note(Fail, `Turn on "Allow GitHub Actions to create and approve pull requests" under `+actionsPage+".", "merge.approve is set, but Actions may not approve")
	}
	return "the reviews that the branch rules require fit the settings"
}

// ifRulesKnown keeps a check from passing on rules that were not read. The check named status reports that.
func (e *exam) ifRulesKnown(passed string) string {
	if e.rules.err != nil {
		return ""
	}
	return passed
}

func (e *exam) merging() string {
	if !e.merges() {
		return "merge.auto is off, so regate leaves merging to others"
	}
	rules, method := e.rules.value, string(e.settings.Merge.Method)
	switch {
	case e.hasQueue():
	case len(rules.Methods) == 0:
		e.note(Fail, "Allow one in both.", "the repository's settings and the rules of %s have no merge method in common", e.DefaultBranch)
	case method != "auto" && !slices.Contains(rules.Methods, method):
		e.note(Fail, "Set it to auto, or to one of "+strings.Join(rules.Methods, ", ")+".", "merge.method is %s, which %s does not allow", method, e.DefaultBranch)
	}
	if slices.Contains(rules.Types, "update") {
		e.note(Unknown, "See that regate's App is on that ruleset's bypass list.", "whether regate may merge: a ruleset restricts updates of %s", e.DefaultBranch)
	}
	if rules.UpToDate && !e.settings.Merge.UpdateBranch && !e.hasQueue() && !e.settings.Queue.Enabled {
		e.note(Warn, "Set merge.update_branch: true with an App's token, or drop that rule.", "%s wants branches up to date, so after each merge the others wait for a rebase", e.DefaultBranch)
	}
	if e.gate.usesWorkflowToken() {
		e.checkSuppressedEvents()
	}
	return e.ifRulesKnown("the merge settings fit the rules of " + e.DefaultBranch)
}

// checkSuppressedEvents finds what depends on events that GITHUB_TOKEN does not cause.
func (e *exam) checkSuppressedEvents() {
	var silent []string
	for _, w := range e.workflows {
		onClose := slices.Contains(slices.Concat(w.On["pull_request"].Types, w.On["pull_request_target"].Types), "closed")
		if w.Path != e.gate.Path && !e.isDisabled(w) && (w.On.OnPush(e.DefaultBranch) || onClose) {
			silent = append(silent, w.Name)
		}
	}
	if len(silent) > 0 {
		e.note(Warn, useApp, "a merge made with GITHUB_TOKEN starts no workflows, so these do not run after regate's: %s", strings.Join(silent, ", "))
	}
	if e.hasQueue() {
		e.note(Fail, useApp, "GITHUB_TOKEN starts no workflows, so no check reports on what regate adds to the merge queue")
	}
	if e.settings.Merge.UpdateBranch {
		e.note(Fail, useApp, "merge.update_branch is set, but CI does not start by itself on a branch that GITHUB_TOKEN updated")
	}
	if strings.Contains(e.dependabot, "github-actions") {
		e.note(Warn, "Pass the token of an App with workflows: write.", "Dependabot updates your workflows, and GitHub may refuse GITHUB_TOKEN their merge")
	}
}

// auditsHere reports whether the records go to this repository's own branch.
func (f *facts) auditsHere() bool {
	store := f.gate.setting("audit", "REGATE_AUDIT")
	return store == "" || strings.EqualFold(store, "github:"+f.repo.String())
}

func (e *exam) audit() string {
	if !e.auditsHere() {
		return ""
	}
	guarded := forbidsCommits(e.auditRules.value)
	switch {
	case guarded && e.gate.usesWorkflowToken():
		e.note(Fail, "Leave that branch out of the rule.", "a branch rule forbids commits to %s, and regate does not act without a record", audit.Branch)
	case guarded:
		e.note(Unknown, "See that regate's App is on that ruleset's bypass list.", "whether regate may commit to %s, which a branch rule guards", audit.Branch)
	case e.auditRules.err != nil:
		e.note(Unknown, "", "whether regate may commit to %s: %v", audit.Branch, e.auditRules.err)
	}
	return "no branch rule keeps the records from " + audit.Branch
}

func forbidsCommits(rules github.BranchRules) bool {
	return len(rules.Checks)+rules.Approvals > 0 || slices.ContainsFunc(rules.Types, func(kind string) bool {
		return slices.Contains([]string{"creation", "update", "pull_request", "merge_queue", "required_deployments"}, kind)
	})
}
