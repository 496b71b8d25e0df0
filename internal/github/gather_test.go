package github_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

// busy gives the pull request something of everything.
func (w *world) busy() {
	w.repo.Commit("main", commit{Files: files{
		".github/regate.yml": "version: 1\n", ".github/regate/team.rego": "package team\n", "CODEOWNERS": "* @reviewer\n",
	}})
	w.repo.Protect("main", rules{RequiredChecks: []string{"test", "regate"}, Reviews: 1})
	w.pr.Check("test", "success")
	w.repo.SetStatus(w.pr.Head(), githubtest.Status{Context: "deploy", State: "pending", Description: "Waiting"})
	w.pr.Comment("stranger", "Looks fine")
	w.pr.Approve("reviewer")
	w.pr.Label("maintainer", "automerge")
	w.pr.SetThreads(githubtest.Thread{Path: "VERSION", Line: 1, Resolved: true})
}

func TestGatherReadsAnOrdinaryPullRequest(t *testing.T) {
	w := newWorld(t)
	opened := w.repo.Tip("main")
	w.busy()
	p := w.gather()
	s, pr := p.Snapshot, p.Snapshot.PullRequest

	unknown(t, s, "")
	equal(t, "now", s.Now, w.Now())
	equal(t, "author", pr.User, inputs.RawUser{Login: "dependabot[bot]", Type: "Bot"})
	equal(t, "pull request", []any{pr.Number, pr.State, pr.Title, pr.Mergeable, pr.ChangedFiles, pr.Commits, pr.Labels},
		[]any{1, "open", "Bump to 2", true, 1, 1, []inputs.RawLabel{{Name: "automerge"}}})
	equal(t, "head", pr.Head, inputs.RawBranch{SHA: w.pr.Head(), Ref: "change-1", Repo: inputs.RawRepo{FullName: "acme/app"}})
	equal(t, "base", pr.Base, inputs.RawBranch{SHA: opened, Ref: "main", Repo: inputs.RawRepo{FullName: "acme/app", DefaultBranch: "main"}})
	equal(t, "the base's tip is not base.sha", []any{p.BaseTip, p.MergeBase, p.BehindBy}, []any{w.repo.Tip("main"), opened, 1})
	equal(t, "files", s.Files, []inputs.RawFile{{Filename: "VERSION", Status: "modified", Additions: 1, Deletions: 1, Patch: "@@ -1 +1 @@\n-1\n+2"}})
	run := s.CheckRuns[0]
	equal(t, "check run", []string{run.Name, run.Status, run.Conclusion, run.App.Slug, run.Workflow, run.Event, run.HeadSHA},
		[]string{"test", "completed", "success", "github-actions", "CI", "pull_request", w.pr.Head()})
	equal(t, "status", []string{s.Statuses[0].Context, s.Statuses[0].State, s.Statuses[0].Creator.Login}, []string{"deploy", "pending", "ci[bot]"})
	equal(t, "review", []string{s.Reviews[0].User.Login, s.Reviews[0].State, s.Reviews[0].CommitID}, []string{"reviewer", "APPROVED", w.pr.Head()})
	equal(t, "comment id", s.Comments[0].ID, w.pr.State().Comments[0].ID)
	equal(t, "permissions", s.Permissions, map[string]string{"maintainer": "admin", "reviewer": "write", "stranger": "none"})
	equal(t, "rules", []any{s.RequiredChecks, s.ReviewDecision, s.CodeOwners}, []any{[]string{"regate", "test"}, "APPROVED", "* @reviewer\n"})
	equal(t, "threads", s.Threads, []inputs.RawThread{{Path: "VERSION", Line: 1, Resolved: true}})
	equal(t, "config", p.Config, github.Config{
		Commit:   w.repo.Tip("main"),
		Settings: []github.File{{Name: ".github/regate.yml", Text: "version: 1\n"}},
		Policies: []github.File{{Name: ".github/regate/team.rego", Text: "package team\n"}},
	})
	equal(t, "acting", []any{p.Viewer, p.Methods, p.MergeState}, []any{githubtest.Actions, []string{"squash", "merge", "rebase"}, "blocked"})
}

func TestGatherTakesFiveRequestsInTwoRoundTrips(t *testing.T) {
	w := worldOn(t, githubtest.New(t))
	w.busy()
	w.repo.Configure(func(s *githubtest.Settings) { s.Personal = true })
	w.pr.DelayMergeability(1)
	var p *github.Pull
	equal(t, "round trips", w.RoundTrips(func() { p = w.gather() }), 2)
	equal(t, "requests", []int{len(w.Requests()), w.client.Usage().Requests, len(w.Writes())}, []int{5, 5, 0})
	equal(t, "mergeable", p.Snapshot.PullRequest.Mergeable, new(true))
}

func TestNothingIsNotUnknown(t *testing.T) {
	s := newWorld(t).gather().Snapshot
	equal(t, "lists", fmt.Sprint(s.Reviews != nil, s.Comments != nil, s.CheckRuns != nil, s.Statuses != nil, s.Timeline != nil,
		s.Permissions != nil, s.WorkflowRuns != nil, s.Threads != nil), strings.TrimSpace(strings.Repeat("true ", 8)))
}

func TestMergeability(t *testing.T) {
	w := newWorld(t)
	w.pr.DelayMergeability(100)
	equal(t, "never computed", w.gather().Snapshot.PullRequest.Mergeable, nil)
	w.repo.Commit("main", commit{Files: files{"VERSION": "3\n"}})
	w.pr.DelayMergeability(2)
	p := w.gather()
	equal(t, "conflict", []any{p.Snapshot.PullRequest.Mergeable, p.MergeState}, []any{false, "dirty"})
}

func TestSignatures(t *testing.T) {
	w := newWorld(t)
	w.pr.Push(commit{Files: files{"a": "1"}, Committer: "stranger", Signed: true})
	w.pr.Push(commit{Files: files{"a": "2"}, Committer: "web-flow"})
	w.pr.Push(commit{Files: files{"a": "3"}, Author: "stranger"})
	equal(t, "commits", pluck(w.gather().Snapshot.Commits, func(c inputs.RawCommit) string {
		return fmt.Sprintf("%s/%s %t %d", c.Author.Login, c.Committer.Login, c.Commit.Verification.Verified, len(c.Parents))
	}), []string{"dependabot[bot]/web-flow true 1", "dependabot[bot]/stranger true 1", "dependabot[bot]/ false 1", "stranger/stranger false 1"})
}

func TestEditorsAndDeletedAccounts(t *testing.T) {
	w := newWorld(t)
	w.pr.EditComment(w.pr.Comment("maintainer", "a"), "reviewer", "b")
	w.pr.EditComment(w.pr.Comment("maintainer", "a"), "", "b")
	w.pr.EditComment(w.pr.Comment("renovate", "a"), "renovate[bot]", "b")
	w.pr.Comment("", "gone")
	w.pr.EditComment(w.pr.Approve("maintainer"), "reviewer", "b")
	s := w.gather().Snapshot
	equal(t, "comments", pluck(s.Comments, func(c inputs.RawComment) string {
		return fmt.Sprintf("%s<%s %t", c.User.Login, c.EditedBy, c.UpdatedAt.After(c.CreatedAt))
	}), []string{"maintainer<reviewer true", "maintainer<ghost true", "renovate<renovate[bot] true", "< false"})
	equal(t, "review's editor", s.Reviews[0].EditedBy, "reviewer")
	equal(t, "permissions", s.Permissions, map[string]string{"maintainer": "admin", "reviewer": "write", "renovate": "none"})
}

func TestTimeline(t *testing.T) {
	w := newWorld(t)
	w.repo.Commit("release", commit{Files: files{"a": "1"}})
	w.pr.ForcePush(commit{Files: files{"VERSION": "3\n"}})
	w.pr.Label("reviewer", "hold")
	w.pr.Unlabel("reviewer", "hold")
	w.pr.Close(githubtest.Actions)
	w.pr.Reopen("maintainer")
	w.pr.Retarget("reviewer", "release")
	equal(t, "events", pluck(w.gather().Snapshot.Timeline, func(e inputs.RawEvent) string { return e.Event + " " + e.Actor.Login + " " + e.Label.Name }),
		[]string{"head_ref_force_pushed dependabot[bot] ", "labeled reviewer hold", "closed github-actions[bot] ", "reopened maintainer ", "base_ref_changed reviewer "})
}

func TestChecksKeepSupersededRunsAndQueuedWorkflows(t *testing.T) {
	w := newWorld(t)
	head := w.pr.Head()
	w.pr.Check("test", "cancelled")
	w.pr.Check("test", "failure")
	w.repo.Check(head, githubtest.Check{Name: "test", State: "success", NewRun: true})
	w.repo.Check(head, githubtest.Check{Name: "scan", State: "in_progress", App: "scanner"})
	w.repo.Workflow(head, "Lint", "queued")
	w.repo.SetStatus(head, githubtest.Status{Context: "Deploy", State: "failure"})
	w.repo.SetStatus(head, githubtest.Status{Context: "deploy", State: "success"})
	s := w.gather().Snapshot
	equal(t, "check runs", pluck(s.CheckRuns, func(r inputs.RawCheckRun) string {
		return r.Workflow + "/" + r.Name + " " + r.Status + " " + r.Conclusion
	}),
		[]string{"CI/test completed failure", "CI/test completed success", "/scan in_progress "})
	equal(t, "workflow runs", pluck(s.WorkflowRuns, func(r inputs.RawWorkflowRun) string { return r.Name + " " + r.Status + " " + r.Conclusion }),
		[]string{"CI completed failure", "CI completed success", "Lint queued "})
	equal(t, "statuses", pluck(s.Statuses, func(s inputs.RawStatus) string { return s.State }), []string{"success"})

	checks, err := w.client.Checks(t.Context(), w.repo.Name(), head)
	ok(t, err)
	equal(t, "by commit", checks, github.Checks{CheckRuns: s.CheckRuns, Statuses: s.Statuses, WorkflowRuns: s.WorkflowRuns})
	_, err = w.client.Checks(t.Context(), w.repo.Name(), strings.Repeat("0", 40))
	fails(t, err, pull.ErrNotFound, "no such commit")
	w.without("actions: read")
	_, err = w.client.Checks(t.Context(), w.repo.Name(), head)
	fails(t, err, pull.ErrRefused, "`actions: read`")
}

func TestHeadSeenAtStaysPut(t *testing.T) {
	w := newWorld(t)
	equal(t, "with no check", w.gather().Snapshot.HeadSeenAt, w.Now())

	post := func() { w.repo.SetStatus(w.pr.Head(), githubtest.Status{Context: "ci", State: "pending"}) }
	post()
	first := w.Now()
	for range 250 {
		post()
	}
	w.repo.Check(w.pr.Head(), githubtest.Check{Name: "wake", State: "success", Event: "pull_request_review"})
	equal(t, "status posted again", w.gather().Snapshot.HeadSeenAt, first)

	w.pr.Push(commit{Files: files{"a": "1"}, At: first.Add(-time.Hour)})
	w.pr.Check("test", "failure")
	first = w.Now()
	w.pr.Check("test", "success")
	post()
	equal(t, "job run again", w.gather().Snapshot.HeadSeenAt, first)
}

func TestEveryListIsPaged(t *testing.T) {
	w := newWorld(t)
	const n = 205
	var threads []githubtest.Thread
	for i := range n {
		name := fmt.Sprint("n", i)
		if i > 0 {
			w.pr.Push(commit{Files: files{name: name}})
		}
		w.pr.Comment(name, "text")
		w.pr.Review(name, "COMMENTED", "text")
		w.pr.Label("maintainer", name)
		w.pr.RequestReview(name)
		threads = append(threads, githubtest.Thread{Path: name})
	}
	w.pr.SetThreads(threads...)
	for i := range n {
		w.pr.Check(fmt.Sprint("job", i), "success")
		w.repo.Workflow(w.pr.Head(), fmt.Sprint("workflow", i), "queued")
	}
	s := w.gather().Snapshot
	unknown(t, s, "")
	equal(t, "lengths", []int{len(s.Files), len(s.Commits), len(s.Comments), len(s.Reviews), len(s.PullRequest.Labels), len(s.Timeline),
		len(s.Threads), len(s.PullRequest.RequestedReviewers), len(s.CheckRuns), len(s.WorkflowRuns) - 1, len(s.Permissions) - 1},
		[]int{n, n, n, n, n, 2 * n, n, n, n, n, n})
}

func manyFiles(n int) files {
	many := files{}
	for i := range n {
		many[fmt.Sprintf("gen/%d", i)] = "same\n"
	}
	return many
}

func TestCaps(t *testing.T) {
	w := newWorld(t)
	for _, n := range []int{299, 300, 301, 3000} {
		w.pr.ForcePush(commit{Files: manyFiles(n)})
		s := w.gather().Snapshot
		unknown(t, s, "")
		equal(t, "files", []any{len(s.Files), s.Files[n-1].Patch}, []any{n, "@@ -0,0 +1 @@\n+same"})
	}
	w.pr.ForcePush(commit{Files: manyFiles(3001)})
	s := w.gather().Snapshot
	unknown(t, s, "only 3000", "files")
	equal(t, "files", s.Files, nil)

	w.pr.ForcePush(commit{Files: files{"a": "0"}})
	for range 250 {
		w.pr.Push(commit{})
	}
	w.pr.Check("test", "failure")
	s = w.gather().Snapshot
	unknown(t, s, "only 250", "commits")
	equal(t, "commits", s.Commits, nil)
	equal(t, "the head's checks, though it is not listed", len(s.CheckRuns), 1)
}

func TestRenamesRemovalsAndBinaries(t *testing.T) {
	w := newWorld(t)
	w.pr.ForcePush(commit{Files: files{"README.md": githubtest.Deleted, "docs/read me é.md": "# app\n", "VERSION": githubtest.Deleted, "logo.png": "\x00\x01"}})
	equal(t, "files", w.gather().Snapshot.Files, []inputs.RawFile{
		{Filename: "VERSION", Status: "removed", Deletions: 1, Patch: "@@ -1 +0,0 @@\n-1"},
		{Filename: "docs/read me é.md", PreviousFilename: "README.md", Status: "renamed"},
		{Filename: "logo.png", Status: "added"},
	})
}

func TestPatchBelongsToTheHeadThatWasRead(t *testing.T) {
	w := newWorld(t)
	judged := w.pr.Head()
	w.BeforeOnce("/compare/", func() { w.pr.Push(commit{Files: files{"VERSION": "9\n"}}) })
	s := w.gather().Snapshot
	equal(t, "pinned", []string{s.PullRequest.Head.SHA, s.Files[0].Patch}, []string{judged, "@@ -1 +1 @@\n-1\n+2"})

	for _, during := range []string{"/files", "query More"} {
		w.pr.ForcePush(commit{Files: manyFiles(301)})
		w.BeforeOnce(during, func() { w.pr.ForcePush(commit{Files: manyFiles(302)}) })
		s = w.gather().Snapshot
		unknown(t, s, "")
		equal(t, "read again after "+during, []any{s.PullRequest.Head.SHA, len(s.Files)}, []any{w.pr.Head(), 302})
	}

	w.Before(func(githubtest.Request) { w.pr.Push(commit{}) })
	_, err := w.client.Gather(t.Context(), w.pr.Ref())
	fails(t, err, pull.ErrMoved, "head moved")
}

func TestMissingPermissionIsNamed(t *testing.T) {
	for permission, lost := range map[string][]string{
		"checks: read":   {"check_runs", "workflow_runs"},
		"actions: read":  {"check_runs", "workflow_runs"},
		"statuses: read": {"statuses"},
	} {
		t.Run(permission, func(t *testing.T) {
			w := newWorld(t)
			w.busy()
			w.without(permission)
			s := w.gather().Snapshot
			unknown(t, s, "`"+permission+"`", lost...)
			equal(t, "nil lists", []bool{s.CheckRuns == nil, s.Statuses == nil}, []bool{len(lost) == 2, len(lost) == 1})
		})
	}
	w := worldOn(t, githubtest.New(t))
	for _, permission := range []string{"contents: read", "pull-requests: read"} {
		w.without(permission)
		_, err := w.client.Gather(t.Context(), w.pr.Ref())
		fails(t, err, pull.ErrRefused, "`"+permission+"`")
	}
}

func TestPartialAnswers(t *testing.T) {
	w := newWorld(t)
	w.busy()
	for field, fact := range map[string]string{
		"reviews": "reviews", "comments": "comments", "timelineItems": "timeline", "reviewThreads": "threads", "labels": "labels",
		"files": "files", "signature": "commits", "stack": "stack", "isDraft": "pull_request", "pullRequests": "shared_head",
	} {
		w.Fail(fault{Match: "query Pull", Field: field})
		unknown(t, w.gather().Snapshot, "went wrong", fact)
	}
	w.Fail(fault{Field: "editor"})
	s := w.gather().Snapshot
	equal(t, "lists with a hole", []any{s.Comments, s.Reviews}, []any{nil, nil})

	w.Fail(fault{Field: "text"})
	_, err := w.client.Gather(t.Context(), w.pr.Ref())
	fails(t, err, pull.ErrTransient, "settings and policies")
}

func TestPermissions(t *testing.T) {
	w := newWorld(t)
	want := map[string]string{}
	for role, seen := range map[string]string{"admin": "admin", "maintain": "maintain", "triage": "triage", "read": "read", "releaser": "write", "": "none"} {
		w.repo.SetRole("has-"+role, role)
		w.pr.Comment("has-"+role, "text")
		want["has-"+role] = seen
	}
	w.repo.Configure(func(s *githubtest.Settings) { s.Personal = true })
	equal(t, "by GraphQL", []any{w.gather().Snapshot.Permissions, w.count("/permission")}, []any{want, 0})
	w.without("")
	equal(t, "by REST", []any{w.gather().Snapshot.Permissions, w.count("/permission")}, []any{want, 6})

	for _, status := range []int{404, 500} {
		w.Fail(fault{Match: "has-admin/permission", Status: status, Times: githubtest.Always})
		s := w.gather().Snapshot
		unknown(t, s, "has-admin", "permissions")
		equal(t, "a failed look-up is not none", s.Permissions, nil)
		w.Heal()
	}
}

func TestBranchRules(t *testing.T) {
	w := newWorld(t)
	w.repo.Configure(func(s *githubtest.Settings) { s.Methods, s.DeleteBranchOnMerge = []string{"merge", "rebase"}, true })
	w.repo.Protect("main", rules{RequiredChecks: []string{"test"}, Methods: []string{"merge", "squash"}, MergeQueue: true, UpToDate: true})
	w.repo.Commit("main", commit{Files: files{"a": "1"}})
	p := w.gather()
	equal(t, "ruleset", []any{p.Snapshot.RequiredChecks, p.Methods, p.HasQueue, p.DeletesBranch, p.MergeState},
		[]any{[]string{"test"}, []string{"merge"}, true, true, "behind"})

	w.Fail(fault{Match: "/rules/", Times: 3})
	unknown(t, w.gather().Snapshot, "502", "required_checks")
	w.Fail(fault{Match: "/rules/", Status: 422})
	unknown(t, w.gather().Snapshot, "422", "required_checks")

	w.repo.Configure(func(s *githubtest.Settings) { s.FreePlan = true })
	w.repo.Protect("main", rules{Classic: true, RequiredChecks: []string{"build"}, LinearHistory: true})
	p = w.gather()
	unknown(t, p.Snapshot, "")
	equal(t, "classic", []any{p.Snapshot.RequiredChecks, p.Methods}, []any{[]string{"build"}, []string{"rebase"}})
}

func TestOwnersComeFromTheBaseAndPoliciesFromTheDefaultBranch(t *testing.T) {
	w := newWorld(t)
	w.repo.Commit("main", commit{Files: files{".github/regate.yaml": "main", "docs/CODEOWNERS": "docs"}})
	w.repo.Commit("release/1.x", commit{Files: files{".github/regate.yaml": "release", ".github/CODEOWNERS": "first", "CODEOWNERS": "second"}})
	w.repo.Protect("release/1.x", rules{RequiredChecks: []string{"backport"}})
	w.repo.Tag("release/1.x", "main")
	w.repo.Tag("main", "refs/heads/release/1.x")
	w.pr = w.repo.Open(githubtest.PR{Base: "release/1.x", Fork: true, Files: files{".github/regate.yaml": "head", ".github/CODEOWNERS": "head"}})
	p := w.gather()
	equal(t, "sources", []any{p.Config.Settings[0].Text, p.Snapshot.CodeOwners, p.Snapshot.RequiredChecks}, []any{"main", "first", []string{"backport"}})

	head, err := w.client.ReadConfig(t.Context(), w.repo.Name(), w.pr.Head(), "")
	ok(t, err)
	equal(t, "the head's, when asked for", head.Settings[0].Text, "head")
}

func TestForksSharedHeadsAndMergedPullRequests(t *testing.T) {
	w := newWorld(t)
	first := w.pr
	for range 100 {
		w.repo.Open(githubtest.PR{})
	}
	w.pr = w.repo.Open(githubtest.PR{Author: "stranger", Fork: true, Branch: first.Branch(), Head: first.Head()})
	p := w.gather()
	equal(t, "fork", []any{p.Snapshot.PullRequest.Head.Repo.FullName, p.SharesHead}, []any{"stranger/app", []int{1}})

	heads, err := w.client.FindBySHA(t.Context(), w.repo.Name(), first.Head())
	ok(t, err)
	equal(t, "by SHA", heads, []github.Head{{Number: 1, SHA: first.Head()}, {Number: 102, SHA: first.Head()}})
	heads, err = w.client.FindByBranch(t.Context(), w.repo.Name(), "Stranger", first.Branch())
	ok(t, err)
	equal(t, "by branch", heads, []github.Head{{Number: 102, SHA: first.Head()}})

	w.pr.DeleteFork()
	equal(t, "deleted fork", w.gather().Snapshot.PullRequest.Head.Repo, inputs.RawRepo{})

	w.pr = first
	equal(t, "shared, on a later page", w.gather().SharesHead, []int{102})
	merged := first.Merge("maintainer")
	p = w.gather()
	equal(t, "merged", []any{p.Snapshot.PullRequest.State, p.Snapshot.PullRequest.Merged, p.MergeCommit, len(p.Snapshot.Files)}, []any{"closed", true, merged, 1})
}

func TestAbsentPullRequest(t *testing.T) {
	w := newWorld(t)
	_, err := w.client.Gather(t.Context(), pull.Ref{Repo: w.repo.Name(), Number: 7})
	fails(t, err, pull.ErrNotFound, "acme/app#7")
	w.repo.Configure(func(s *githubtest.Settings) { s.Hidden = true })
	_, err = w.client.Gather(t.Context(), w.pr.Ref())
	fails(t, err, pull.ErrNotFound, "check that it exists")
}

func TestEnterpriseServerWithoutStacks(t *testing.T) {
	srv := githubtest.New(t)
	srv.Enterprise()
	w := worldOn(t, srv)
	w.busy()
	unknown(t, w.gather().Snapshot, "")
	w.gather()
	equal(t, "refused only once", w.count("query Pull"), 3)
}
