package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// This file holds what GitHub's branch rules allow, and what a merge does.

// stack returns the pull request's stack and its index there, or nil.
func (p *Pull) stack() ([]*Pull, int) {
	for _, stack := range p.repo.stacks {
		if i := slices.Index(stack, p); i >= 0 {
			return stack, i
		}
	}
	return nil, 0
}

// target is the branch that the pull request ends up in.
func (p *Pull) target() string {
	if stack, _ := p.stack(); stack != nil {
		return stack[0].base
	}
	return p.base
}

func (p *Pull) rules() Rules { return p.repo.rules[p.target()] }

func (p *Pull) conflicts() bool { return p.repo.git.merge(p.diffBase(), p.head) == "" }

func (p *Pull) behind() bool { return p.rules().UpToDate && !p.repo.git.contains(p.head, p.diffBase()) }

// shownReviewDecision is null under a ruleset with required reviewers, whatever is missing.
func (p *Pull) shownReviewDecision() string {
	if len(p.rules().TeamReviews) > 0 {
		return ""
	}
	return p.reviewDecision()
}

// lacksTeamReview reports whether a team's files changed without a member's approval.
func (p *Pull) lacksTeamReview(opinions map[string]string) bool {
	return slices.ContainsFunc(p.rules().TeamReviews, func(want TeamReview) bool {
		changed := slices.ContainsFunc(p.files(), func(f changedFile) bool { return doublestar.MatchUnvalidated(want.Pattern, f.path) })
		return changed && !slices.ContainsFunc(p.repo.server.teams[want.Team], func(login string) bool { return opinions[login] == "APPROVED" })
	})
}

func (p *Pull) reviewDecision() string {
	if p.rules().Reviews+len(p.rules().TeamReviews) == 0 {
		return ""
	}
	opinions := map[string]string{}
	for _, r := range p.reviews {
		if r.State != "COMMENTED" && r.State != "PENDING" && (p.repo.canWrite(r.Author) || isBot(r.Author)) {
			opinions[r.Author] = r.State
		}
	}
	counts := map[string]int{}
	for _, state := range opinions {
		counts[state]++
	}
	switch {
	case counts["CHANGES_REQUESTED"] > 0:
		return "CHANGES_REQUESTED"
	case counts["APPROVED"] < p.rules().Reviews, p.lacksTeamReview(opinions):
		return "REVIEW_REQUIRED"
	}
	return "APPROVED"
}

// unmetCheck returns GitHub's words for the first required check that does not pass, or "".
func (r Rules) unmetCheck(results map[string][]string) string {
	for _, name := range r.RequiredChecks {
		states := results[name]
		switch i := slices.IndexFunc(states, func(state string) bool { return !passes(state) }); {
		case len(states) == 0:
			return fmt.Sprintf("Required status check %q is expected.", name)
		case i >= 0 && unfinished(states[i]):
			return fmt.Sprintf("Required status check %q is in progress.", name)
		case i >= 0:
			return fmt.Sprintf("Required status check %q is failing.", name)
		}
	}
	return ""
}

// unmetRule returns GitHub's words for the first check or review that is missing, or "".
func (p *Pull) unmetRule() string {
	rules, results := p.rules(), p.repo.results(p.head)
	if p.behind() {
		results = nil // checks of an outdated head do not count
	}
	if decision := p.reviewDecision(); decision != "" && decision != "APPROVED" {
		return fmt.Sprintf("At least %d approving review is required by reviewers with write access.", max(rules.Reviews, 1))
	}
	if unmet := rules.unmetCheck(results); unmet != "" || !p.behind() {
		return unmet
	}
	return "Head branch is out of date."
}

// mergeState returns mergeStateStatus, in lower case. Each call counts as a read.
func (p *Pull) mergeState() string {
	switch {
	case p.closed, p.mergeabilityLag.hit(p.repo.server.now):
		return "unknown"
	case p.conflicts():
		return "dirty"
	case p.behind():
		return "behind"
	case p.draft || p.unmetRule() != "":
		return "blocked"
	}
	for _, states := range p.repo.results(p.head) {
		if slices.ContainsFunc(states, func(state string) bool { return !passes(state) }) {
			return "unstable"
		}
	}
	return "clean"
}

var methodRefusals = map[string]string{
	"merge":  "Merge commits are not allowed on this repository.",
	"squash": "Squash merges are not allowed on this repository.",
	"rebase": "Rebase merges are not allowed on this repository.",
}

// refusal returns why GitHub would not let an account merge now, or "".
func (p *Pull) refusal(login, method string) string {
	rules := p.rules()
	switch {
	case p.closed || p.conflicts():
		return "Pull Request is not mergeable"
	case p.draft:
		return "Pull Request is still a draft"
	case !slices.Contains(p.repo.settings.Methods, method):
		return cmp.Or(methodRefusals[method], "Invalid merge method")
	case method == "rebase" && len(p.commits()) > 100:
		return "This branch can't be rebased"
	case slices.Contains(rules.Bypass, login):
		return ""
	case rules.Pushers != nil && !slices.Contains(rules.Pushers, login):
		return "You're not authorized to push to this branch."
	case rules.Methods != nil && !slices.Contains(rules.Methods, method), rules.LinearHistory && method == "merge":
		return methodRefusals[method]
	}
	return rules.violation(p.unmetRule())
}

// violation words a broken rule as a ruleset or classic protection does.
func (r Rules) violation(reason string) string {
	if reason == "" || r.Classic {
		return reason
	}
	return "Repository rule violations found\n\n" + reason + "\n\n"
}

// pushRefusal returns why the rules forbid moving a branch to sha, or deleting it, or "".
func (r *Repo) pushRefusal(login, branch, sha string) string {
	rules, protected := r.rules[branch]
	switch {
	case !protected || slices.Contains(rules.Bypass, login):
		return ""
	case rules.Pushers != nil && !slices.Contains(rules.Pushers, login):
		return "You're not authorized to push to this branch."
	case sha == "":
		return rules.violation("Cannot delete this branch")
	case r.tip(branch) != "" && !r.git.contains(sha, r.tip(branch)):
		return rules.violation("Cannot force-push to this branch")
	case rules.Reviews > 0 || rules.MergeQueue:
		return rules.violation("Changes must be made through a pull request.")
	}
	return rules.violation(rules.unmetCheck(r.results(sha)))
}

// workflowRefusal returns why a token may not bring in these changes, or "".
func (c *call) workflowRefusal(files []changedFile) string {
	for _, f := range files {
		if strings.HasPrefix(f.path, ".github/workflows/") && !c.repo.settings.AnyoneMergesWorkflows && !c.token.can(c.repo, "workflows: write") {
			return fmt.Sprintf("refusing to allow a GitHub App to create or update workflow `%s` without `workflows` permission", f.path)
		}
	}
	return ""
}

// bringsWorkflow reports whether a commit has a workflow file that no branch has, byte for byte.
func (r *Repo) bringsWorkflow(sha string) bool {
	const dir = ".github/workflows"
	for name, file := range r.git.entries(r.git.lookup(r.git.tree(sha), dir)) {
		known := false
		for ref, tip := range r.refs {
			known = known || strings.HasPrefix(ref, "refs/heads/") && r.git.lookup(r.git.tree(tip), dir+"/"+name) == file.sha
		}
		if !known {
			return true
		}
	}
	return false
}

type mergeRequest struct {
	SHA     string
	Method  string `json:"merge_method"`
	Title   string `json:"commit_title"`
	Message string `json:"commit_message"`
}

// land merges the pull request, and reports false for a conflict.
func (p *Pull) land(login string, m mergeRequest) bool {
	r, branch := p.repo, p.target()
	before := r.tip(branch)
	sha, tree := before, r.git.merge(before, p.head)
	message := func(title string) string { return strings.TrimSpace(cmp.Or(m.Title, title) + "\n\n" + m.Message) }
	switch {
	case tree == "":
		return false
	case m.Method == "squash":
		sha = r.githubCommit(p.author, message(fmt.Sprintf("%s (#%d)", p.title, p.number)), tree, before)
	case m.Method == "merge":
		title := fmt.Sprintf("Merge pull request #%d from %s/%s", p.number, p.headRepo.name.Owner, p.branch)
		sha = r.githubCommit(login, message(title), tree, before, p.head)
	default:
		for _, c := range p.commits() {
			if len(c.parents) != 1 {
				continue
			}
			if tree = r.git.pick(c, sha); tree == "" {
				return false
			}
			sha = r.git.commit(commit{tree: tree, parents: []string{sha}, message: c.message, author: c.author, committer: login, at: r.server.now})
		}
	}
	p.baseSHA = p.diffBase()
	p.closed, p.queued, p.mergeCommit, p.mergedBy = true, false, sha, login
	p.closedAt = p.repo.server.now
	r.setBranch(branch, sha, login)
	p.logMerge(before)
	stack, _ := p.stack()
	deletes := r.settings.DeleteBranchOnMerge && p.headRepo == r
	for _, other := range r.pulls {
		if (deletes || slices.Contains(stack, other)) && !other.closed && other.base == p.branch {
			other.base = branch
		}
	}
	if deletes {
		r.setBranch(p.branch, "", login)
	}
	r.lagAfterMerge(branch)
	return true
}
