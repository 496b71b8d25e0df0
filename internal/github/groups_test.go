package github_test

import (
	"fmt"
	"testing"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/githubtest"
)

func (w *world) withGroups(optional []string, groups ...string) inputs.Snapshot {
	w.t.Helper()
	p := w.gather()
	w.ClearLog()
	ok(w.t, w.client.AddGroups(w.t.Context(), p, groups, optional))
	return p.Snapshot
}

func TestATeamsSizeCostsNothing(t *testing.T) {
	w := newWorld(t)
	w.use(w.AppToken("gate"))
	staff := []string{"acme/leads", "maintainer-emeritus"}
	for i := range 5000 {
		staff = append(staff, fmt.Sprint("employee", i))
	}
	w.Team("acme/staff", staff...)
	w.Team("acme/leads", "reviewer")
	w.Team("acme/empty")
	w.pr.Approve("reviewer")
	w.pr.Comment("maintainer", "Thanks")
	w.pr.Assign("maintainer", "employee4999")

	s := w.withGroups(nil, "acme/staff", "acme/empty")
	unknown(t, s, "")
	equal(t, "teams", s.Teams, map[string][]string{"acme/staff": {"employee4999", "reviewer"}, "acme/empty": {}})
	equal(t, "requests", w.count(""), 1)
	equal(t, "organisations", w.withGroups(nil, "acme").Organizations, map[string][]string{"acme": {"employee4999", "reviewer"}})
}

func TestAMemberBehindAHundredLikeLoginsIsFound(t *testing.T) {
	w := newWorld(t)
	w.use(w.UserToken("maintainer", "read:org"))
	var members []string
	for i := range 150 {
		members = append(members, fmt.Sprint("reviewer", i))
	}
	w.Team("acme/staff", append(members, "reviewer")...)
	w.pr.Approve("reviewer")
	equal(t, "teams", w.withGroups(nil, "acme/staff").Teams, map[string][]string{"acme/staff": {"reviewer"}})
}

func TestAGroupThatCannotBeReadIsNeverEmpty(t *testing.T) {
	w := newWorld(t)
	w.Team("acme/leads", "reviewer")
	w.pr.Approve("reviewer")
	for _, token := range []string{w.ActionsToken(), w.UserToken("maintainer")} {
		w.use(token)
		s := w.withGroups(nil, "acme/leads", "acme")
		unknown(t, s, "`members: read`, or a personal token with `read:org`", "organizations", "teams")
		equal(t, "groups", len(s.Teams)+len(s.Organizations), 0)
	}

	w.use(w.AppToken("gate"))
	s := w.withGroups(nil, "acme/leads", "acme/laeds", "amce")
	unknown(t, s, "read the members of a", "organizations", "teams")
	equal(t, "the groups that exist", []any{s.Teams, len(s.Organizations)}, []any{map[string][]string{"acme/leads": {"reviewer"}}, 0})

	w.Fail(fault{Match: "Teams", Field: "members", Times: githubtest.Always})
	w.Fail(fault{Match: "memberships", Times: githubtest.Always})
	unknown(t, w.withGroups(nil, "acme/leads", "acme"), "read the members of acme", "organizations", "teams")
}

func TestOptionalTeamsAreReadIfTheTokenCan(t *testing.T) {
	w := newWorld(t)
	w.Team("acme/core", "reviewer", "maintainer")
	w.Team("acme/docs", "writer")
	owners := []string{"acme/core", "acme/gone"}
	w.pr.Approve("reviewer")
	w.withGroups(nil)
	equal(t, "requests for no group", w.count(""), 0)
	s := w.withGroups(owners)
	unknown(t, s, "")
	equal(t, "with GITHUB_TOKEN", s.Teams, nil)

	w.use(w.AppToken("gate"))
	equal(t, "with an App", w.withGroups(owners).Teams, map[string][]string{"acme/core": {"reviewer"}})
}

func TestFactsAboutPeople(t *testing.T) {
	w := newWorld(t)
	w.use(w.AppToken("gate"))
	w.Account("reviewer", "r@example.com")
	head := w.pr.Push(commit{Author: "maintainer", Committer: "maintainer", Signed: true, Message: "Fix\n\nCo-authored-by: A Reviewer <r@example.com>\nCo-authored-by: Nobody <n@example.com>"})
	w.pr.Check("test", "success")
	w.pr.SetMilestone("v2")
	w.pr.RequestReview("acme/core")
	w.pr.RemoveRequest("maintainer", "acme/core")
	w.pr.Assign("maintainer", "reviewer")
	w.repo.Commit("main", commit{Files: files{"other": "text\n"}})

	p := w.gather()
	ok(t, w.client.AddCoAuthors(t.Context(), p, []string{head}))
	ok(t, w.client.AddWorkflowPaths(t.Context(), p))
	in := inputs.Build(&p.Snapshot, inputs.Options{Reads: []string{"pr.behind_by", "pr.updated_at", "checks.workflow_path"}})
	equal(t, "unknown", in.Unknown, []inputs.Unknown{})
	equal(t, "the pull request", []any{in.PR.Assignees, in.PR.Milestone, in.PR.BehindBy}, []any{[]string{"reviewer"}, "v2", 1})
	equal(t, "events", pluck(in.Events, func(e inputs.Event) string { return e.By + " " + e.Event + " " + e.Subject }),
		[]string{"dependabot[bot] review_requested acme/core", "maintainer review_request_removed acme/core", "maintainer assigned reviewer"})
	last := in.Commits[1]
	equal(t, "the commit", []any{last.CoAuthors, last.Signer, len(last.KeyID), in.Commits[0].Signer}, []any{[]string{"reviewer"}, "maintainer", 16, "web-flow"})
	equal(t, "paths", pluck(in.Checks, func(c inputs.Check) string { return c.WorkflowPath }), []string{".github/workflows/ci.yml", ".github/workflows/ci.yml"})
	equal(t, "an outline's time", p.Outline().PullRequest.UpdatedAt.IsZero(), true)

	w.Fail(fault{Times: githubtest.Always})
	ok(t, w.client.AddCoAuthors(t.Context(), p, []string{head}))
	ok(t, w.client.AddWorkflowPaths(t.Context(), p))
	unknown(t, p.Snapshot, "502", "co_authors", "workflow_paths")
}
