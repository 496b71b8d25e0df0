package github_test

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
)

func TestMain(m *testing.M) { longtest.Main(m) }

// Whichever request fails, and however, the result is the whole truth, an error,
// or a snapshot that says that it is incomplete.
func TestNoFaultGoesUnnoticed(t *testing.T) {
	w := newWorld(t)
	w.busy()
	w.repo.Commit("main", commit{Files: files{".github/regate/latin1.rego": "caf\xe9"}})
	w.repo.Commit("release", commit{Files: files{"CODEOWNERS": "* @maintainer\n"}})
	w.repo.Protect("release", rules{RequiredChecks: []string{"backport"}})
	w.pr.Retarget("maintainer", "release")
	head := w.pr.Push(commit{Files: manyFiles(300)})
	for range 101 {
		w.pr.Comment("reviewer", "text")
		w.repo.SetStatus(head, githubtest.Status{Context: "ci", State: "pending"})
	}
	w.repo.Check(head, githubtest.Check{Name: "lint", State: "failure", Event: "pull_request_review"})
	w.without("")
	w.SetRateLimit(w.token, 1_000_000)
	truth, start := w.gather(), w.Now()
	unknown(t, truth.Snapshot, "")
	requests := len(w.Requests())

	for _, f := range []fault{{Status: 502}, {Drop: true}, {Status: 200, Message: "no"}, {Status: 422}} {
		for _, f.Skip = range longtest.Sample(t, requests, 3) {
			for _, f.Times = range []int{1, 3, githubtest.Always} {
				w.Heal()
				w.Fail(f)
				w.SetNow(start)
				if p, err := w.client.Gather(t.Context(), w.pr.Ref()); err == nil && p.Snapshot.Unknown == nil {
					what := fmt.Sprintf("with %+v", f)
					equal(t, what, p.Config, truth.Config)
					// Without the comparison it is absent, and unknown only to a policy that reads it.
					p.Snapshot.BehindBy = cmp.Or(p.Snapshot.BehindBy, truth.Snapshot.BehindBy)
					equal(t, what, p.Snapshot, truth.Snapshot)
				}
			}
		}
	}
}
