package github_test

import (
	"fmt"
	"testing"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

func (w *world) outlines() []*github.Pull {
	w.t.Helper()
	listing, err := w.client.List(w.t.Context(), w.repo.Name(), nil)
	pulls := listing.Open
	ok(w.t, err)
	return pulls
}

func (w *world) openMore(n int) (pulls []*githubtest.Pull) {
	for range n {
		pulls = append(pulls, w.repo.Open(githubtest.PR{}))
	}
	return pulls
}

func TestOutlinesOf200PullRequests(t *testing.T) {
	w := newWorld(t)
	w.busy()
	for i, pr := range w.openMore(199) {
		pr.Check("test", "success")
		pr.Comment(fmt.Sprint("user", i), "text")
		pr.DelayMergeability(1)
	}
	var progress []int
	listing, err := w.client.List(t.Context(), w.repo.Name(), func(done, total int) { progress = append(progress, total-done) })
	pulls := listing.Open
	ok(t, err)
	equal(t, "pull requests", len(pulls), 200)
	for i, p := range pulls {
		unknown(t, p.Snapshot, "")
		equal(t, "outline", []any{p.Ref.Number, p.Snapshot.PullRequest.Mergeable, len(p.Snapshot.CheckRuns), len(p.Config.Policies)}, []any{i + 1, true, 1, 1})
	}
	equal(t, "left after each page", progress, []int{198, 173, 148, 123, 98, 73, 48, 23, 0})
	points := 0
	for _, r := range w.Requests() {
		points += r.Points
	}
	t.Logf("%d requests, %d GraphQL points", len(w.Requests()), points)
	// GITHUB_TOKEN has 1,000 points an hour, which must pay for 12 sweeps.
	// In an organisation, each person who is not listed as a writer is asked about once.
	equal(t, "permissions asked of REST", w.count("/permission"), 202)
	if len(w.Requests())-202 > 20 || points*12 > 1000 {
		t.Error("that is too costly")
	}
}

func TestOutlineIsTheSameHoweverItIsRead(t *testing.T) {
	w := newWorld(t)
	w.busy()
	twin := w.repo.Open(githubtest.PR{Head: w.pr.Head(), Fork: true})
	long := w.repo.Open(githubtest.PR{Files: files{"README.md": githubtest.Deleted, "README": "# app\n"}})
	for i := range 60 {
		long.Push(commit{Files: files{fmt.Sprint("a", i): "1", fmt.Sprint("b", i): "2"}})
	}
	for i := range 60 {
		w.repo.Check(long.Head(), githubtest.Check{Name: "job", State: "success", Workflow: fmt.Sprint("w", i)})
	}
	w.repo.Artifact(w.pr.Head(), githubtest.Artifact{Name: "lint", Files: files{"a": "1"}})
	w.repo.SetStatus(w.repo.Open(githubtest.PR{Base: w.pr.Branch()}).Head(), githubtest.Status{Context: "ci", State: "success"})
	w.repo.Open(githubtest.PR{Files: manyFiles(3001)})

	all := w.outlines()
	equal(t, "shared heads", [][]int{all[0].SharesHead, all[1].SharesHead, all[2].SharesHead}, [][]int{{twin.Number()}, {1}, nil})
	equal(t, "files", all[0].Snapshot.Files, []inputs.RawFile{{Filename: "VERSION", Status: "modified", Additions: 1, Deletions: 1}})
	for _, listed := range all {
		single, err := w.client.Outline(t.Context(), listed.Ref)
		ok(t, err)
		equal(t, "single outline", single, listed)
		whole, err := w.client.Gather(t.Context(), listed.Ref)
		ok(t, err)
		ok(t, w.client.AddArtifacts(t.Context(), whole, []string{"*"}))
		whole.Snapshot.Commits[0].SHA = "changed by the caller"
		equal(t, "stripped snapshot", whole.Outline(), listed.Snapshot)
	}
}

func TestOutlinesAskForLessAfterATimeout(t *testing.T) {
	w := newWorld(t)
	w.openMore(29)
	w.Fail(fault{Match: "Pulls", Status: 504})
	w.Fail(fault{Match: "Pulls", Status: 200, Message: "Something went wrong while executing your query. This may be the result of a timeout"})
	equal(t, "pull requests", len(w.outlines()), 30)
	equal(t, "two failures, the small first page and five of six", w.count("Pulls"), 8)
}

func TestOutlinesSurviveChangesBetweenPages(t *testing.T) {
	w := newWorld(t)
	w.openMore(29)
	listing, err := w.client.List(t.Context(), w.repo.Name(), func(int, int) { w.pr.Close("maintainer") })
	pulls := listing.Open
	ok(t, err)
	equal(t, "none is skipped", len(pulls), 30)
}

func TestOutlinesCutOff(t *testing.T) {
	w := newWorld(t)
	w.openMore(29)
	w.Fail(fault{Match: "Pulls", Skip: 2, Times: githubtest.Always})
	listing, err := w.client.List(t.Context(), w.repo.Name(), nil)
	pulls := listing.Open
	fails(t, err, pull.ErrTransient, "502")
	equal(t, "those read", len(pulls), 27)
	unknown(t, pulls[0].Snapshot, "502", "shared_head")
}

func TestAFailureSpoilsOnlyItsOwnOutline(t *testing.T) {
	w := newWorld(t)
	w.pr.Comment("stranger", "text")
	w.openMore(1)
	w.without("")
	w.Fail(fault{Match: "stranger/permission", Times: githubtest.Always})
	w.Fail(fault{Match: "Pulls", Field: "editor"})
	w.pr.Label("stranger", "bug")
	pulls := w.outlines()
	unknown(t, pulls[0].Snapshot, "", "comments", "permissions")
	unknown(t, pulls[1].Snapshot, "")
}
