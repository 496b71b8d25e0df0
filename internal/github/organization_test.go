package github_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

// These tests are of what an ordinary organisation hides from a token, or refuses it.

func TestAccessThroughATeam(t *testing.T) {
	w := newWorld(t)
	w.repo.SetRole("lead", "maintain")
	w.repo.AddCollaborator("lead", "read")
	for _, login := range []string{"maintainer", "reviewer", "lead", "stranger"} {
		w.pr.Review(login, "CHANGES_REQUESTED", "No")
	}
	want := map[string]string{"maintainer": "admin", "reviewer": "write", "lead": "maintain", "stranger": "none"}
	equal(t, "gathered, and asked of REST", []any{w.gather().Snapshot.Permissions, w.count("/permission")}, []any{want, 3})
	equal(t, "in a sweep", w.outlines()[0].Snapshot.Permissions, want)

	w.Fail(fault{Match: "reviewer/permission", Status: 403, Message: "Resource not accessible by integration"})
	unknown(t, w.gather().Snapshot, "the permission of reviewer", "permissions")
}

func TestChecksOfPrivateApps(t *testing.T) {
	// With many workflows, the Apps' suites are on a later page.
	for _, workflows := range []int{0, 60} {
		w := worldOn(t, githubtest.New(t))
		head := w.pr.Head()
		for i := range workflows {
			w.repo.Workflow(head, fmt.Sprint("workflow", i), "success")
		}
		for _, c := range [][2]string{{"one", "success"}, {"one", "failure"}, {"two", "failure"}, {"two", "success"}} {
			w.repo.Check(head, githubtest.Check{
				Name: "scan", App: c[0], State: c[1], Private: true,
				Annotations: []githubtest.Annotation{{Path: "VERSION", Line: 1, Level: "failure", Message: c[0]}},
			})
		}
		p := w.gather()
		byCommit, err := w.client.Checks(t.Context(), w.repo.Name(), head)
		ok(t, err)
		for source, s := range map[string]inputs.Snapshot{"gather": p.Snapshot, "sweep": w.outlines()[0].Snapshot, "commit": {PullRequest: p.Snapshot.PullRequest, CheckRuns: byCommit.CheckRuns}} {
			unknown(t, s, "")
			var states []string
			for _, check := range inputs.Build(&s, inputs.Options{}).Checks {
				if check.Name == "scan" {
					states = append(states, check.State)
				}
			}
			equal(t, source+": each App's latest", states, []string{"failure", "success"})
		}
		ok(t, w.client.AddAnnotations(t.Context(), p, []string{"scan"}))
		equal(t, "reports", len(p.Snapshot.Reports), 2)
	}
}

func TestAPartialErrorCostsOnlyItsField(t *testing.T) {
	w := newWorld(t)
	w.busy()
	w.repo.Protect("main", rules{Classic: true, RequiredChecks: []string{"build"}})
	w.Fail(fault{Field: "mergeStateStatus"})
	unknown(t, w.gather().Snapshot, "")

	w.Fail(fault{Field: "refUpdateRule"})
	s := w.gather().Snapshot
	unknown(t, s, "")
	equal(t, "required checks, from REST", s.RequiredChecks, []string{"build"})
	w.Fail(fault{Field: "refUpdateRule"})
	w.Fail(fault{Match: "app/branches/", Status: 403})
	unknown(t, w.gather().Snapshot, "branch protection", "required_checks")

	w.repo.Commit("main", commit{Files: files{".github/regate.yml": githubtest.Deleted, ".github/regate/team.rego": githubtest.Deleted}})
	w.Fail(fault{Field: "text"})
	unknown(t, w.gather().Snapshot, "CODEOWNERS", "code_owners")
}

func TestAnAdministratorSeesClassicProtection(t *testing.T) {
	w := newWorld(t)
	w.repo.Protect("main", rules{Classic: true, RequiredChecks: []string{"build"}})
	w.use(w.UserToken("maintainer"))
	equal(t, "required checks", w.gather().Snapshot.RequiredChecks, []string{"build"})
	w.Fail(fault{Match: "/protection", Status: 403, Message: "Resource not accessible by personal access token"})
	equal(t, "with a fine-grained token", w.gather().Snapshot.RequiredChecks, []string{"build"})
	w.repo.Protect("main", rules{})
	s := w.gather().Snapshot
	equal(t, "without any", []int{len(s.RequiredChecks), len(s.Unknown)}, []int{0, 0})
}

// cannedAnswer replaces the body of the answers whose path has match.
type cannedAnswer struct{ match, body string }

func (c cannedAnswer) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err == nil && strings.Contains(req.URL.Path, c.match) {
		resp.Body.Close()
		resp.Body = io.NopCloser(strings.NewReader(c.body))
	}
	return resp, err
}

func TestUnreadableRulesAreNotNone(t *testing.T) {
	w := newWorld(t)
	for _, status := range []int{403, 404} {
		w.Fail(fault{Match: "/rules/", Status: status})
		unknown(t, w.gather().Snapshot, "`metadata: read`", "required_checks")
	}
	for _, body := range []string{"", "null", "{}", `[{"type": "required_status_checks", "parameters": {"required_status_checks": "all"}}]`} {
		w.configure(func(o *github.Options) { o.Transport = cannedAnswer{"/rules/", body} })
		unknown(t, w.gather().Snapshot, "branch rules", "required_checks")
	}
	w.configure(func(o *github.Options) {
		o.Transport = cannedAnswer{"/rules/", `[{"type": "of_the_future", "parameters": {"required_status_checks": "all"}}]`}
	})
	unknown(t, w.gather().Snapshot, "")
}

func TestCreatingALabelNeedsIssuesWrite(t *testing.T) {
	w := newWorld(t)
	w.repo.CreateLabel("Known")
	w.use(w.ActionsToken("issues: read", "pull-requests: write"))
	err := w.client.AddLabel(t.Context(), w.pr.Ref(), "regate/blocked")
	fails(t, err, pull.ErrRefused, `create the label "regate/blocked"`)
	fails(t, err, pull.ErrRefused, "in .github/workflows/regate.yml change `issues: read` to `issues: write`")
	ok(t, w.client.AddLabel(t.Context(), w.pr.Ref(), "known"))
	equal(t, "a label that exists is added all the same", w.pr.State().Labels, []string{"known"})
	w.use(w.ActionsToken())
	ok(t, w.client.AddLabel(t.Context(), w.pr.Ref(), "regate/blocked"))
}

func TestAClassicTokenWithoutReadOrg(t *testing.T) {
	w := newWorld(t)
	for i := range 100 {
		w.pr.RequestReview(fmt.Sprint("user", i))
	}
	w.pr.RequestReview("acme/core")
	w.use(w.UserToken("reviewer"))
	for _, p := range []*github.Pull{w.gather(), w.outlines()[0]} {
		unknown(t, p.Snapshot, "")
		equal(t, "requests for review", []int{len(p.Snapshot.PullRequest.RequestedReviewers), len(p.Snapshot.PullRequest.RequestedTeams)}, []int{100, 0})
	}
	w.use(w.UserToken("reviewer", "read:org"))
	equal(t, "with the scope", w.gather().Snapshot.PullRequest.RequestedTeams, []inputs.RawTeam{{Slug: "core"}})
}

func TestAReviewIsRequiredThoughGitHubSaysNull(t *testing.T) {
	w := newWorld(t)
	w.Team("acme/docs", "reviewer")
	w.repo.Protect("main", rules{Reviews: 1, TeamReviews: []githubtest.TeamReview{{Team: "acme/docs", Pattern: "docs/**"}}})
	decision := func(when, want string) {
		t.Helper()
		equal(t, when, []string{w.gather().Snapshot.ReviewDecision, w.outlines()[0].Snapshot.ReviewDecision}, []string{want, want})
	}
	w.pr.Approve("stranger")
	decision("without a writer's approval", "REVIEW_REQUIRED")
	w.pr.Approve(githubtest.Actions)
	decision("with regate's", "")
	w.pr.Push(commit{Files: files{"docs/a.md": "text"}})
	decision("an App is in no team", "REVIEW_REQUIRED")
	w.pr.Review("reviewer", "CHANGES_REQUESTED", "No")
	decision("with changes requested", "CHANGES_REQUESTED")
	w.pr.Approve("reviewer")
	w.pr.Review("reviewer", "COMMENTED", "Thanks")
	decision("with a member's approval", "")
	_, err := w.merge(w.pr.Head(), "squash")
	ok(t, err)
}

func TestAStateBranchFromBeforeTurnsVercelOff(t *testing.T) {
	w := newWorld(t)
	tip := w.repo.Commit(stateBranch, commit{})
	var builds []bool
	w.OnPush(func(p githubtest.Push) { builds = append(builds, p.StartsVercel) })
	_, err := w.client.CommitFiles(t.Context(), w.repo.Name(), stateBranch, tip, "Record", map[string][]byte{"a": []byte("x")})
	ok(t, err)
	w.repo.Commit("main", commit{})
	equal(t, "builds, of that branch and of main", builds, []bool{false, true})
}
