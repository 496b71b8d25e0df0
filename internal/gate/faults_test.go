package gate_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
)

func TestAFailureWithdrawsAGreenStatus(t *testing.T) {
	w := newWorld(t, "")
	pull := w.change()
	pull.Approve("reviewer")
	w.run(pull)
	w.Fail(githubtest.Fault{Match: "query Pull", Times: githubtest.Always})
	for range 2 {
		if result := w.gate().Run(t.Context(), pull.Ref(), ""); result.Err == nil {
			t.Error("the run does not fail")
		}
	}
	w.expectStatus(pull, "error", "regate failed: read acme/app#1")
	if n := len(w.repo.Statuses(pull.Head(), "regate")); n != 2 {
		t.Errorf("%d statuses", n)
	}

	w.Heal()
	w.sweep(100)
	w.expectStatus(pull, "success", "")

	g := w.gate()
	g.Fault = errors.New("bad key")
	g.Run(t.Context(), pull.Ref(), "")
	w.expectStatus(pull, "error", "bad key")
}

func TestNothingMergesWithoutItsRecord(t *testing.T) {
	w := newWorld(t, "")
	w.store = "github:acme/app"
	pull := w.update("1.2.1")
	w.Fail(githubtest.Fault{Times: githubtest.Always, Status: http.StatusForbidden, When: func(r githubtest.Request) bool {
		return r.Write && !strings.Contains(r.Name, "/statuses/") && !strings.HasSuffix(r.Name, "/merge")
	}})
	if result := w.gate().Run(t.Context(), pull.Ref(), ""); result.Err == nil || result.Decision.Verdict != engine.VerdictMerge || pull.Merged() {
		t.Errorf("%v %+v", result.Err, pull.State())
	}
	w.expectStatus(pull, "error", "record the decision")
}

func TestOnlyNewsIsRecorded(t *testing.T) {
	w := newWorld(t, "")
	w.store = "github:acme/app"
	pull := w.update("1.2.1")
	pull.Check("a", "in_progress")
	pull.Check("b", "in_progress")
	w.settle(pull, "status")
	pull.Check("a", "success")
	w.settle(pull, "status")
	pull.Check("b", "success")
	w.settle(pull, "status merge")

	var got []string
	for _, step := range w.history(pull) {
		got = append(got, fmt.Sprint(step.Decision.Verdict, step.Intents, len(step.Done)))
	}
	merge, _ := w.history(pull)[len(got)-1].Merge()
	if !slices.Equal(got, []string{"hold[] 1", "merge[merge] 2"}) || merge.Commit != w.tip().SHA {
		t.Errorf("%q, %+v", got, merge)
	}
}

// stories each set up a pull request on which a run has several writes to make.
var stories = map[string]func(t githubtest.TB) (*world, *githubtest.Pull){
	"merge": func(t githubtest.TB) (*world, *githubtest.Pull) {
		w := newWorld(t, "merge: {approve: true, delete_branch: true}")
		w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}, Reviews: 1})
		w.repo.Configure(func(s *githubtest.Settings) { s.ActionsCanApprove = true })
		return w, w.update("1.2.1")
	},
	"hold": func(t githubtest.TB) (*world, *githubtest.Pull) {
		w := newWorld(t, "", rule(`hold contains {"message": "no", "labels": ["parked"]}`))
		return w, w.update("1.2.1")
	},
	"close": func(t githubtest.TB) (*world, *githubtest.Pull) {
		w := newWorld(t, "", rule(`close contains "never"`))
		return w, w.update("1.2.1")
	},
}

// ending is what a run leaves behind, without ids and times.
func (w *world) ending(pull *githubtest.Pull) string {
	state, status := pull.State(), pull.Status("regate")
	var comments []string
	for _, comment := range state.Comments {
		comments = append(comments, comment.Body)
	}
	steps := w.history(pull)
	_, recorded := steps[len(steps)-1].Merge()
	return fmt.Sprintln(state.State, state.Labels, comments, status.State, status.Description, w.repo.Tip(pull.Branch()) == "", recorded, steps[len(steps)-1].Unfinished())
}

func TestARunKilledAtAnyWriteIsCompletedByASweep(t *testing.T) {
	t.Parallel()
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, pull := story(t)
			w.store = "github:acme/app"
			w.run(pull)
			want, writes := w.ending(pull), len(w.Writes())
			for _, kill := range longtest.Sample(t, writes, 2) {
				w, pull := story(t)
				w.store = "github:acme/app"
				w.killAtWrite(kill)
				w.gate().Run(t.Context(), pull.Ref(), "")
				w.Heal()
				if w.sweep(100); w.ending(pull) != want {
					t.Errorf("killed at write %d:\n got %swant %s", kill, w.ending(pull), want)
				}
			}
		})
	}
}

func TestTwoRunsAtOnceEndLikeOne(t *testing.T) {
	t.Parallel()
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, pull := story(t)
			w.store = t.TempDir()
			w.run(pull)
			want, writes := w.ending(pull), len(w.Writes())
			// The second run does all its work just before one of the first's writes.
			for _, at := range longtest.Sample(t, writes, 2) {
				w, pull := story(t)
				w.store = t.TempDir()
				var seen atomic.Int32
				w.Before(func(r githubtest.Request) {
					if r.Write && int(seen.Add(1)) == at+1 {
						w.run(pull)
					}
				})
				if w.run(pull); w.ending(pull) != want {
					t.Errorf("overtaken at write %d:\n got %swant %s", at, w.ending(pull), want)
				}
			}
		})
	}
}

func TestAStaleRunDoesNotLeaveAGreenStatus(t *testing.T) {
	w := newWorld(t, "")
	pull := w.change()
	pull.Approve("reviewer")
	overtaken := false
	w.Before(func(r githubtest.Request) {
		if r.Write && !overtaken {
			overtaken = true
			pull.Label("maintainer", "hold")
			w.run(pull)
		}
	})
	w.run(pull)
	w.expectStatus(pull, "failure", "pr.label")
}

// Each of these makes a safe update one that must not merge.
var spoilers = []func(*world, *githubtest.Pull){
	func(_ *world, p *githubtest.Pull) { p.Check("lint", "failure") },
	func(_ *world, p *githubtest.Pull) { p.Label("maintainer", "hold") },
	func(_ *world, p *githubtest.Pull) { p.Review("reviewer", "CHANGES_REQUESTED", "") },
	func(_ *world, p *githubtest.Pull) { p.Comment("maintainer", "/regate blocked-by other/plugin#1") },
	func(w *world, p *githubtest.Pull) { w.repo.Workflow(p.Head(), "E2E", "queued") },
	func(w *world, p *githubtest.Pull) {
		w.repo.SetStatus(p.Head(), githubtest.Status{Context: "ci", State: "failure"})
	},
	func(w *world, _ *githubtest.Pull) {
		w.repo.Commit("main", githubtest.Commit{Files: rule(`hold contains "no"`)})
	},
	func(w *world, _ *githubtest.Pull) {
		w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"e2e"}, Bypass: []string{githubtest.Actions}})
	},
}

var faults = []githubtest.Fault{
	{Times: githubtest.Always},
	{Times: 4},
	{After: true},
	{Drop: true, After: true},
	{Status: http.StatusNotFound},
	{Match: "query", Status: http.StatusOK, Message: "Something went wrong"},
	{Status: http.StatusTooManyRequests},
	{Field: "labels"}, {Field: "reviews"}, {Field: "comments"}, {Field: "checkSuites"}, {Field: "status"}, {Field: "object"},
}

// Each case is played once for each of the first 24 requests of its run, with a fault there.
func TestNoFaultMergesWhatWasNotJudgedMerge(t *testing.T) {
	t.Parallel()
	merges := 0
	for i := range len(spoilers) + 3 {
		for _, at := range longtest.Sample(t, 24, 2) {
			random := rand.New(rand.NewPCG(uint64(i), uint64(at)))
			w := newWorld(t, "")
			w.repo.Protect("main", githubtest.Rules{}) // nothing stands behind regate
			w.store = "github:acme/app"
			pull := w.update("1.2.1")
			safe, spoilt := pull.Head(), i < len(spoilers)
			if spoilt {
				spoilers[i](w, pull)
			} else {
				w.pushAtRequest(pull, random.IntN(40))
			}
			fault := faults[random.IntN(len(faults))]
			if fault.Skip = at; fault.Field+fault.Match != "" {
				fault.Skip = at % 3 // it fits only a few requests
			}
			w.Fail(fault)
			w.gate().Run(t.Context(), pull.Ref(), "")
			if w.Heal(); !pull.Merged() {
				continue
			}
			merges++
			steps := w.history(pull)
			if spoilt || pull.State().Head != safe || len(steps) == 0 || !steps[len(steps)-1].Decision.AutoMerge {
				t.Fatalf("case %d merged with %+v: %v", i, fault, w.Requests())
			}
		}
	}
	if merges == 0 {
		t.Error("nothing merged, so the test shows nothing")
	}
}

// pushAtRequest slips a script into the pull request, with a green check, ahead of the nth request.
func (w *world) pushAtRequest(pull *githubtest.Pull, n int) {
	var seen atomic.Int32
	w.Before(func(githubtest.Request) {
		if int(seen.Add(1)) == n && !pull.Merged() {
			pull.Push(githubtest.Commit{Files: githubtest.Files{"run.sh": "x"}})
			w.pass(pull)
		}
	})
}
