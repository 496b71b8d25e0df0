package github_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

func (w *world) merge(sha, method string) (string, error) {
	return w.client.Merge(w.t.Context(), w.pr.Ref(), github.Merge{SHA: sha, Method: method})
}

func TestMergeMethods(t *testing.T) {
	for method, want := range map[string][]any{"squash": {3, 1, "Title\n\nText"}, "merge": {3, 2, "Title\n\nText"}, "rebase": {4, 1, "Second"}} {
		t.Run(method, func(t *testing.T) {
			w := newWorld(t)
			head := w.pr.Push(commit{Message: "Second", Files: files{"VERSION": "3\n"}})
			w.repo.Commit("main", commit{Files: files{"other": "x"}})
			sha, err := w.client.Merge(t.Context(), w.pr.Ref(), github.Merge{SHA: head, Method: method, Title: "Title", Message: "Text"})
			ok(t, err)
			log := w.repo.Log("main")
			equal(t, "history", []any{len(log), len(log[0].Parents), log[0].Message}, want)
			equal(t, "files", w.repo.Files(sha), files{"README.md": "# app\n", "VERSION": "3\n", "other": "x"})
			again, err := w.merge(head, method)
			ok(t, err)
			equal(t, "merging again", []string{again, w.repo.Tip("main")}, []string{sha, sha})
		})
	}
}

func TestMergeRefusals(t *testing.T) {
	protect := func(r rules) func(*world) { return func(w *world) { w.repo.Protect("main", r) } }
	answer := func(status int, message string) func(*world) {
		return func(w *world) {
			w.Fail(fault{Match: "/merge", Status: status, Message: message, Times: githubtest.Always})
		}
	}
	for name, c := range map[string]struct {
		arrange func(*world)
		kind    error
		phrase  string
		tries   int
	}{
		"head moved":     {func(w *world) { w.pr.Push(commit{Files: files{"a": "1"}}) }, pull.ErrMoved, "409", 1},
		"conflict":       {func(w *world) { w.repo.Commit("main", commit{Files: files{"VERSION": "3\n"}}) }, pull.ErrConflict, "not mergeable", 1},
		"closed":         {func(w *world) { w.pr.Close("maintainer") }, pull.ErrBlocked, "not mergeable", 1},
		"draft":          {func(w *world) { w.pr.SetDraft(true) }, pull.ErrBlocked, "draft", 1},
		"check expected": {protect(rules{RequiredChecks: []string{"test"}}), pull.ErrBlocked, `violations found Required status check "test" is expected`, 3},
		"check running": {func(w *world) {
			w.repo.Protect("main", rules{Classic: true, RequiredChecks: []string{"test"}})
			w.pr.Check("test", "in_progress")
		}, pull.ErrBlocked, "in progress", 3},
		"review":         {protect(rules{Reviews: 1}), pull.ErrBlocked, "approving review", 1},
		"code owner":     {answer(405, "Waiting on code owner review from acme/core."), pull.ErrBlocked, "code owner", 1},
		"native queue":   {protect(rules{MergeQueue: true}), pull.ErrBlocked, "merge queue", 1},
		"restricted":     {protect(rules{Pushers: []string{"maintainer"}}), pull.ErrRefused, "who may push", 1},
		"method":         {protect(rules{LinearHistory: true}), pull.ErrRefused, "merge.method", 1},
		"read-only":      {func(w *world) { w.without("") }, pull.ErrRefused, "`contents: write`", 1},
		"hidden":         {answer(404, "Not Found"), pull.ErrRefused, "`contents: write`", 1},
		"spam guard":     {answer(422, "Validation Failed"), pull.ErrRefused, "422", 1},
		"base modified":  {answer(405, "Base branch was modified. Review and try the merge again."), pull.ErrNotReady, "Base branch", 5},
		"status pending": {answer(405, "2 of 3 required status checks are pending."), pull.ErrNotReady, "pending", 5},
		"server failure": {answer(500, ""), pull.ErrTransient, "500", 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			judged := w.pr.Head()
			c.arrange(w)
			_, err := w.merge(judged, "merge")
			fails(t, err, c.kind, c.phrase)
			equal(t, "merged, and tries", []any{w.pr.Merged(), w.count("/merge")}, []any{false, c.tries})
		})
	}
}

func TestMergeWaitsOutAMovingBase(t *testing.T) {
	w := newWorld(t)
	w.Fail(fault{Status: 405, Message: "Base branch was modified. Review and try the merge again.", Times: 2})
	_, err := w.merge(w.pr.Head(), "squash")
	ok(t, err)
	writes := w.Writes()
	equal(t, "pauses", []float64{writes[1].At.Sub(writes[0].At).Seconds(), writes[2].At.Sub(writes[1].At).Seconds()}, []float64{4, 8})
	equal(t, "unused keys", strings.TrimSpace(writes[2].Body), `{"merge_method":"squash","sha":"`+w.pr.Head()+`"}`)
}

func TestMergeWhoseAnswerIsLost(t *testing.T) {
	for name, f := range map[string]fault{"500": {After: true, Status: 500}, "dropped": {After: true, Drop: true}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Fail(f)
			sha, err := w.merge(w.pr.Head(), "squash")
			ok(t, err)
			equal(t, "result", []any{sha, len(w.Writes())}, []any{w.repo.Tip("main"), 1})
		})
	}
}

func TestAnotherHeadsMergeIsNotOurs(t *testing.T) {
	w := newWorld(t)
	judged := w.pr.Head()
	w.pr.Push(commit{Files: files{"a": "1"}})
	w.pr.Merge("maintainer")
	_, err := w.merge(judged, "squash")
	fails(t, err, pull.ErrMoved, "")
}

func TestUnpinnedWritesAreNotSent(t *testing.T) {
	w := newWorld(t)
	_, merge := w.merge("", "squash")
	_, async := w.client.MergeAsync(t.Context(), w.pr.Ref(), github.Merge{})
	for i, err := range []error{merge, async, w.client.Approve(t.Context(), w.pr.Ref(), "", ""),
		w.client.UpdateBranch(t.Context(), w.pr.Ref(), ""), w.client.Enqueue(t.Context(), &github.Pull{})} {
		if err == nil {
			t.Errorf("write %d succeeded", i)
		}
	}
	equal(t, "requests", len(w.Requests()), 0)
}

func TestMergingAWorkflowNeedsAnApp(t *testing.T) {
	w := newWorld(t)
	head := w.pr.Push(commit{Files: files{".github/workflows/ci.yml": "on: push\n"}})
	_, err := w.merge(head, "squash")
	fails(t, err, pull.ErrWorkflowPermission, "`workflows: write`")
	w.use(w.AppToken("gate"))
	_, err = w.merge(head, "squash")
	ok(t, err)
	equal(t, "merged by", w.pr.State().MergedBy, "gate[bot]")
}

func TestStacks(t *testing.T) {
	w := newWorld(t)
	w.repo.Commit("main", commit{Files: files{"CODEOWNERS": "* @reviewer\n"}})
	w.repo.Protect("main", rules{RequiredChecks: []string{"test"}})
	bottom := w.pr
	w.pr = w.repo.Open(githubtest.PR{Base: bottom.Branch()})
	top := w.repo.Open(githubtest.PR{Base: w.pr.Branch()})
	w.repo.Stack(bottom, w.pr, top)
	p := w.gather()
	equal(t, "stack", []any{p.Stacked, p.Below}, []any{true, []github.Head{{Number: 1, SHA: bottom.Head()}}})
	equal(t, "from the stack's base", []any{p.Snapshot.RequiredChecks, p.Snapshot.CodeOwners}, []any{[]string{"test"}, "* @reviewer\n"})

	merge := func(sha string) (string, error) {
		return w.client.MergeAsync(t.Context(), w.pr.Ref(), github.Merge{SHA: sha, Method: "squash"})
	}
	w.pr.Check("test", "success")
	_, err := merge(w.pr.Head())
	fails(t, err, pull.ErrBlocked, `"test" is expected`)
	bottom.Check("test", "success")
	_, err = merge(bottom.Head())
	fails(t, err, pull.ErrMoved, "")

	w.Fail(fault{Match: "PUT", After: true})
	_, err = merge(w.pr.Head())
	fails(t, err, pull.ErrTransient, "502")
	sha, err := merge(w.pr.Head())
	ok(t, err)
	equal(t, "after taking up the pending request", []any{sha, bottom.Merged(), w.pr.Merged(), top.Merged()}, []any{w.repo.Tip("main"), true, true, false})

	w.pr = top
	equal(t, "merged ones are not below", w.gather().Below, nil)
	top.SetDraft(true)
	_, err = merge(top.Head())
	fails(t, err, pull.ErrBlocked, "draft")
}

func TestNativeQueue(t *testing.T) {
	w := newWorld(t)
	w.repo.Protect("main", rules{MergeQueue: true, RequiredChecks: []string{"test"}})
	stale := w.gather()
	fails(t, w.client.Enqueue(t.Context(), stale), pull.ErrBlocked, "expected")
	w.pr.Push(commit{Files: files{"a": "1"}})
	w.pr.Check("test", "success")
	fails(t, w.client.Enqueue(t.Context(), stale), pull.ErrMoved, "")
	p := w.gather()
	ok(t, w.client.Enqueue(t.Context(), p))
	ok(t, w.client.Enqueue(t.Context(), p))
	equal(t, "queued", []bool{p.Queued, w.gather().Queued, w.pr.Merged()}, []bool{false, true, false})
	_, err := w.client.MergeAsync(t.Context(), w.pr.Ref(), github.Merge{SHA: w.pr.Head()})
	fails(t, err, pull.ErrBlocked, "merge queue instead")
	w.without("")
	fails(t, w.client.Enqueue(t.Context(), p), pull.ErrRefused, "`contents: write`")
}

func TestUpdateBranch(t *testing.T) {
	w := newWorld(t)
	update := func(sha string) error { return w.client.UpdateBranch(t.Context(), w.pr.Ref(), sha) }
	old := w.pr.Head()
	ok(t, update(old))
	base := w.repo.Commit("main", commit{Files: files{"a": "1"}})
	ok(t, update(old))
	equal(t, "parents", w.repo.Log(w.pr.Head())[0].Parents, []string{old, base})
	fails(t, update(old), pull.ErrMoved, "422")
	w.repo.Commit("main", commit{Files: files{"VERSION": "3\n"}})
	fails(t, update(w.pr.Head()), pull.ErrConflict, "422")
	w.pr = w.repo.Open(githubtest.PR{Fork: true})
	fails(t, update(w.pr.Head()), pull.ErrRefused, "head repository")
}

func TestMergeOutlastsGitHubsLag(t *testing.T) {
	w := newWorld(t)
	w.repo.Protect("main", rules{RequiredChecks: []string{"regate"}})
	pulls := []*githubtest.Pull{w.pr}
	for range 9 {
		pulls = append(pulls, w.repo.Open(githubtest.PR{}))
	}
	for _, w.pr = range pulls {
		ok(t, second(w.client.PostStatus(t.Context(), w.repo.Name(), w.pr.Head(), pull.Status{Context: "regate", State: "success"})))
		_, err := w.merge(w.pr.Head(), "squash")
		ok(t, err)
	}
	equal(t, "commits on main", len(w.repo.Log("main")), 11)
	equal(t, "some tries were refused", w.count("/merge") > 20, true)
}

func TestMergeWithoutWaitingSaysWhenToComeBack(t *testing.T) {
	w := newWorld(t)
	w.repo.Protect("main", rules{RequiredChecks: []string{"regate"}})
	w.configure(func(o *github.Options) { o.MaxWait = 0 })
	neighbour := w.repo.Open(githubtest.PR{})
	notReady := func(phrase string) {
		t.Helper()
		w.ClearLog()
		_, err := w.merge(w.pr.Head(), "squash")
		fails(t, err, pull.ErrNotReady, phrase)
		fails(t, err, pull.ErrTransient, "")
		e, _ := errors.AsType[*github.Error](err)
		equal(t, "tries, and a time ahead", []any{w.count("/merge"), e.RetryAt.After(w.Now())}, []any{1, true})
	}
	ok(t, second(w.client.PostStatus(t.Context(), w.repo.Name(), w.pr.Head(), pull.Status{Context: "regate", State: "success"})))
	notReady("required status checks are pending")
	neighbour.Merge("maintainer")
	equal(t, "mergeable", w.gather().Snapshot.PullRequest.Mergeable, nil)
	for range 3 {
		notReady("Base branch was modified")
	}
	w.pr.DelayMergeability(1)
	notReady("not mergeable")
	_, err := w.merge(w.pr.Head(), "squash")
	ok(t, err)
}

func TestRestoringABranchWithOldWorkflowFiles(t *testing.T) {
	w := newWorld(t)
	restore := func(branch, sha string) error { return w.client.CreateBranch(t.Context(), w.repo.Name(), branch, sha) }
	old := w.repo.Commit("main", commit{Files: files{".github/workflows/ci.yml": "on: push\n"}})
	w.repo.Commit("main", commit{Files: files{"other": "x"}})
	ok(t, restore("same-workflows", old))
	w.repo.SetBranch("same-workflows", "")

	w.repo.Commit("main", commit{Files: files{".github/workflows/ci.yml": "on: pull_request\n"}})
	fails(t, restore("old", old), pull.ErrWorkflowPermission, "`workflows: write`")
	fails(t, w.client.ResetBranch(t.Context(), w.repo.Name(), w.pr.Branch(), old), pull.ErrWorkflowPermission, "`workflows: write`")
	w.without("")
	equal(t, "a read-only token's refusal is another", errors.Is(restore("old", old), pull.ErrWorkflowPermission), false)
	w.use(w.AppToken("gate"))
	ok(t, restore("old", old))
}
