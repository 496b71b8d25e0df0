package github_test

import (
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

func TestStatus(t *testing.T) {
	w := newWorld(t)
	post := func(description string) error {
		return second(w.client.PostStatus(t.Context(), w.repo.Name(), w.pr.Head(), pull.Status{
			Context: "regate", State: "pending", Description: description, TargetURL: "https://github.example/run#digest",
		}))
	}
	long := "🚀 1 →\n2 " + strings.Repeat("é", 200)
	ok(t, post(long))
	seen := w.gather().Snapshot.Statuses[0]
	equal(t, "description", seen.Description, "1 → 2 "+strings.Repeat("é", 133)+"…")
	equal(t, "read back", []string{seen.Description, seen.TargetURL, seen.Creator.Login},
		[]string{pull.FitDescription(long), "https://github.example/run#digest", githubtest.Actions})

	for range 999 {
		w.repo.SetStatus(w.pr.Head(), githubtest.Status{Context: "REGATE", State: "pending"})
	}
	fails(t, post(""), pull.ErrRefused, "push a new commit")
	w.without("")
	fails(t, post(""), pull.ErrRefused, "post the status: GitHub answered 403: Resource not accessible by integration; give the token the permission `statuses: write`")
}

func TestComments(t *testing.T) {
	w := newWorld(t)
	id, err := w.client.CreateComment(t.Context(), w.pr.Ref(), strings.Repeat("é", 70000))
	ok(t, err)
	equal(t, "length", len([]rune(w.pr.State().Comments[0].Body)), 65536)
	ok(t, w.client.EditComment(t.Context(), w.repo.Name(), id, "short"))
	p := w.gather()
	c := p.Snapshot.Comments[0]
	equal(t, "comment", []any{c.ID, c.Body, c.User.Login, c.EditedBy}, []any{id, "short", p.Viewer, p.Viewer})
	for range 2 {
		ok(t, w.client.DeleteComment(t.Context(), w.repo.Name(), id))
	}
	fails(t, w.client.EditComment(t.Context(), w.repo.Name(), id, "x"), pull.ErrNotFound, "")
}

func TestLabels(t *testing.T) {
	w := newWorld(t)
	const odd = "do-not-merge/50% done?#"
	ok(t, w.client.AddLabel(t.Context(), w.pr.Ref(), odd))
	ok(t, w.client.AddLabel(t.Context(), w.pr.Ref(), "keep"))
	for range 2 {
		ok(t, w.client.RemoveLabel(t.Context(), w.pr.Ref(), odd))
	}
	equal(t, "labels", w.pr.State().Labels, []string{"keep"})
	w.without("")
	fails(t, w.client.RemoveLabel(t.Context(), w.pr.Ref(), "keep"), pull.ErrRefused, "`pull-requests: write`")
}

func TestApproveAndDismiss(t *testing.T) {
	w := newWorld(t)
	judged := w.pr.Head()
	w.pr.Push(commit{Files: files{"a": "1"}})
	approve := func() error { return w.client.Approve(t.Context(), w.pr.Ref(), judged, "Safe") }
	fails(t, approve(), pull.ErrRefused, "Allow GitHub Actions to create and approve")
	w.repo.Configure(func(s *githubtest.Settings) { s.ActionsCanApprove = true })
	ok(t, approve())
	review := w.gather().Snapshot.Reviews[0]
	equal(t, "review", []string{review.State, review.CommitID}, []string{"APPROVED", judged})
	ok(t, w.client.DismissReview(t.Context(), w.pr.Ref(), review.ID, "The head moved"))
	equal(t, "state", w.pr.State().Reviews[0].State, "DISMISSED")
	w.use(w.AppToken("dependabot"))
	fails(t, approve(), pull.ErrRefused, "another account")
}

func TestCloseAndReopen(t *testing.T) {
	w := newWorld(t)
	ctx, repo, head := t.Context(), w.repo.Name(), w.pr.Head()
	for range 2 {
		ok(t, w.client.Close(ctx, w.pr.Ref()))
	}
	w.pr.ForcePush(commit{Files: files{"a": "1"}})
	fails(t, w.client.Reopen(ctx, w.pr.Ref()), pull.ErrRefused, "force-pushed or recreated")
	ok(t, w.client.DeleteBranch(ctx, repo, w.pr.Branch()))
	fails(t, w.client.Reopen(ctx, w.pr.Ref()), pull.ErrRefused, "restore it")
	equal(t, "state", w.pr.State().State, "closed")
	ok(t, w.client.CreateBranch(ctx, repo, w.pr.Branch(), head))
	ok(t, w.client.Reopen(ctx, w.pr.Ref()))
	equal(t, "state", w.pr.State().State, "open")
}

func TestBranches(t *testing.T) {
	w := newWorld(t)
	const branch = "regate/staging/a#b%c"
	ctx, repo, base := t.Context(), w.repo.Name(), w.repo.Tip("main")
	rival := w.repo.Open(githubtest.PR{Fork: true, Files: files{"VERSION": "3\n"}})

	ok(t, w.client.ResetBranch(ctx, repo, branch, base))
	fails(t, w.client.CreateBranch(ctx, repo, branch, base), pull.ErrMoved, "exists")
	fails(t, w.client.CreateBranch(ctx, repo, "regate", base), pull.ErrRefused, "rename")
	tip, err := w.client.Commit(ctx, repo, base)
	ok(t, err)
	scratch, err := w.client.NewScratch(ctx, repo, branch, tip)
	ok(t, err)
	want := w.repo.Log(w.pr.Head())[0].Tree
	for range 2 {
		tree, err := scratch.Merge(ctx, w.pr.Head())
		ok(t, err)
		equal(t, "tree", tree, want)
	}
	_, err = scratch.Merge(ctx, rival.Head())
	fails(t, err, pull.ErrConflict, "409")
	staged, err := scratch.Squash(ctx, "Stage")
	ok(t, err)
	equal(t, "squashed", w.repo.Log(staged)[0], github.Commit{SHA: staged, Tree: want, Message: "Stage", Parents: []string{base}})

	// Another run has the branch, so that a merge works, conflicts, is contained, or finds no branch.
	for _, other := range []string{base, rival.Head(), w.pr.Head(), ""} {
		w.repo.SetBranch(branch, other)
		_, err = scratch.Merge(ctx, w.pr.Head())
		fails(t, err, pull.ErrMoved, "another run")
	}

	ok(t, w.client.ResetBranch(ctx, repo, branch, base))
	equal(t, "reset", w.repo.Tip(branch), base)
	for range 2 {
		ok(t, w.client.DeleteBranch(ctx, repo, branch))
	}
	equal(t, "deleted", w.repo.Tip(branch), "")
}
