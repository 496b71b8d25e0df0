package gate_test

import (
	"maps"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/githubtest"
)

func (w *world) bypasses() map[int]string {
	w.t.Helper()
	w.Advance(time.Minute)
	found := map[int]string{}
	for _, result := range w.sweep(400) {
		if result.Err != nil {
			w.t.Errorf("%s: %v", result.Ref, result.Err)
		}
		if result.Bypass != "" {
			found[result.Ref.Number] = result.Bypass
		}
	}
	return found
}

func TestASweepNamesEachBypassOnce(t *testing.T) {
	for name, store := range map[string]string{"with a store": t.TempDir(), "without": ""} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			w.store = store
			before := w.change()
			before.Merge("maintainer")
			held, approved := w.change(), w.change()
			approved.Approve("reviewer")
			if found := w.bypasses(); len(found) > 0 {
				t.Errorf("the first sweep names %v", found)
			}
			unseen := w.change()
			w.change().Close("maintainer")
			classes := map[*githubtest.Pull]coverage.Class{held: coverage.Overridden, approved: coverage.Gated, unseen: coverage.Unjudged}
			for pull := range classes {
				pull.Merge("maintainer")
			}
			if found := w.bypasses(); !maps.Equal(found, map[int]string{held.Number(): "overridden", unseen.Number(): "unjudged"}) {
				t.Errorf("the second sweep names %v", found)
			}
			found, points := w.bypasses(), 0
			for _, request := range w.Requests() {
				points += request.Points
			}
			if len(found) > 0 || points > 2 || len(w.Writes()) > 0 {
				t.Errorf("the third sweep names %v, for %d points: %v", found, points, w.Requests())
			}
			if store == "" {
				return
			}
			for pull, want := range classes {
				steps := w.history(pull)
				last := steps[len(steps)-1]
				merge, _ := last.Merge()
				class, _ := coverage.Classify(steps, pull.Head(), "main")
				if class != want || merge.By != "maintainer" || (last.Done[len(last.Done)-1].Detail == string(want)) != want.IsBypass() {
					t.Errorf("%s is %s, want %s: %+v", pull.Ref(), class, want, last.Done)
				}
			}
		})
	}
}

func TestABypassWhoseStatusFailsIsRecordedOnce(t *testing.T) {
	w := newWorld(t, "")
	w.store = t.TempDir()
	w.run(w.change())
	pull := w.change()
	pull.Merge("maintainer")
	w.Fail(githubtest.Fault{Match: "/statuses/", Status: 403})
	if results := w.sweep(400); results[1].Bypass != "unjudged" || results[1].Err == nil {
		t.Errorf("%q, %v", results[1].Bypass, results[1].Err)
	}
	if found, steps := w.bypasses(), w.history(pull); len(found) > 0 || len(steps) != 1 || len(steps[0].Done) != 3 { // the merge, the bypass and the refused status
		t.Errorf("named again: %v, %+v", found, steps)
	}
	w.expectStatus(pull, "failure", "no decision")
}
