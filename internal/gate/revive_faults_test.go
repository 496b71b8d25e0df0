package gate_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
)

// waitStories each end just before a sweep that has several writes to make.
var waitStories = map[string]func(*wait) *githubtest.Pull{
	"close":  func(w *wait) *githubtest.Pull { return w.pull },
	"park":   func(w *wait) *githubtest.Pull { return w.closed().raise("2.1.0", "p0") },
	"reopen": func(w *wait) *githubtest.Pull { return w.closed().release().pull },
	"unpark": func(w *wait) *githubtest.Pull { defer w.release(); return w.parked() },
	"refused": func(w *wait) *githubtest.Pull {
		w.closed().release().repo.Commit(w.pull.Branch(), githubtest.Commit{})
		return w.pull
	},
}

func TestAWaitKilledAtAnyWriteIsCompletedByTheNextSweep(t *testing.T) {
	t.Parallel()
	for name, story := range waitStories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// play returns the ending, and how many writes the first sweep tried.
			play := func(kill int) (string, int) {
				w := newWait(t, renovateLogin, "")
				w.store = "github:acme/app"
				pull, seen := story(w), 0
				w.Fail(githubtest.Fault{Times: githubtest.Always, Status: http.StatusUnauthorized, When: func(r githubtest.Request) bool {
					if r.Write {
						seen++
					}
					return kill > 0 && seen >= kill
				}})
				_, _ = w.gate().Sweep(t.Context(), 400) // it is killed
				w.Heal()
				w.sweeps()
				state, comments := pull.State(), ownComments(pull)
				words := comments[0].Body[strings.LastIndex(comments[0].Body, "-->"):] // the memory holds a time
				trail := w.trail(pull)
				return fmt.Sprintln(state.State, state.Title, state.Labels, len(comments), words, pull.Status("regate").Description,
					w.pull.State().Labels, strings.Contains(trail, "reopen?"), strings.Contains(trail, " reopen")), seen
			}
			want, writes := play(0)
			for _, kill := range longtest.Sample(t, writes, 1) {
				if got, _ := play(kill + 1); got != want {
					t.Errorf("killed at write %d:\n got %swant %s", kill+1, got, want)
				}
			}
		})
	}
}

func TestAFailedLookUpOfEarlierClosesNeitherClosesNorMerges(t *testing.T) {
	t.Parallel()
	for _, settings := range []string{"deps: {auto_merge: [major]}", "upstream: {blocked: [{match: lib0, by: 'example/plugin#1'}]}"} {
		for _, fault := range []githubtest.Fault{{Match: "query Pulls"}, {Match: "query Pulls", Field: "comments"}, {Match: "query Pulls", Field: "timelineItems"}} {
			w := newWait(t, renovateLogin, settings).closed()
			again := w.raise("2.1.0", "p0")
			fault.Times = githubtest.Always
			w.Fail(fault)
			w.run(again)
			w.expect(again, "open")
			w.expectComment(again, "may repeat an update that was closed")

			w.Heal()
			w.run(again)
			w.Fail(fault)
			w.run(again)
			w.expect(again, "open", "stop-updating")

			w.Heal()
			w.release().run(again)
			w.expectComment(again, "The wait is over")
		}
	}
}

func TestNothingIsClosedThatCannotBeFoundAgain(t *testing.T) {
	w := newWait(t, dependabotLogin, "")
	w.Fail(githubtest.Fault{Match: "/labels", Status: http.StatusForbidden, Times: githubtest.Always})
	w.run(w.pull)
	w.expect(w.pull, "open")
	w.expectComment(w.pull, "would not let regate label")
}

func TestNothingIsRevivedWithoutItsRecord(t *testing.T) {
	w := newWait(t, dependabotLogin, "")
	w.store = "github:acme/app"
	w.closed().release().Fail(githubtest.Fault{Match: "mutation", Status: http.StatusForbidden, Times: githubtest.Always})
	if result := w.gate().Run(t.Context(), w.pull.Ref(), ""); result.Err == nil || len(result.Actions) > 0 {
		t.Errorf("%v %+v", result.Err, result.Actions)
	}
}

func TestADryRunRevivesNothing(t *testing.T) {
	w := newWait(t, dependabotLogin, "")
	w.store = "github:acme/app"
	w.closed().release().ClearLog()
	g := w.gate()
	g.DryRun = true
	results, err := g.Sweep(t.Context(), 400)
	if err != nil || len(results) != 1 || kindsOf(results[0]) != "restore-branch reopen" || len(w.Writes()) > 0 {
		t.Errorf("%v %+v %v", err, results, w.Writes())
	}
}

func TestRevivalsKeepToTheBudget(t *testing.T) {
	t.Parallel()
	w := newWait(t, dependabotLogin, "")
	w.store = "github:acme/app"
	pulls := []*githubtest.Pull{w.closed().pull}
	for w.pulls = 1; w.pulls < packages; {
		pull := w.update("2.0.0")
		pull.Comment("maintainer", "/regate blocked-by example/plugin#1")
		w.run(pull)
		pulls = append(pulls, pull)
	}
	if w.idles(); len(w.Requests()) > 8 {
		t.Errorf("waiting costs %v", w.Requests())
	}
	w.release()
	if results := w.sweep(110); len(w.Requests()) > 110 || results[0].Skipped != "" || results[len(results)-1].Skipped != gate.SkippedBudget {
		t.Errorf("%d requests: %+v", len(w.Requests()), results)
	}
	w.sweeps()
	for _, pull := range pulls {
		w.expect(pull, "open")
	}
}

func TestEarlierClosesCostAnOrdinaryPullRequestLittle(t *testing.T) {
	w := newWait(t, dependabotLogin, "merge: {auto: 'off'}").closed()
	w.pulls = 1
	// A bot's takes one more look, at what it may inherit.
	for more, pull := range []*githubtest.Pull{w.change(), w.update("1.3.0")} {
		w.run(pull)
		w.ClearLog()
		if trips := w.RoundTrips(func() { w.run(pull) }); trips > 2+2*more || len(w.Requests()) > 5+2*more {
			t.Errorf("%d round trips: %v", trips, w.Requests())
		}
	}
}
