package gate_test

import (
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
)

func TestTwoHundredUnchangedPullRequestsCostThirtyRequests(t *testing.T) {
	longtest.SkipUnlessFull(t)
	t.Parallel()
	w := newWorld(t, "")
	w.token = w.AppToken("gate")
	w.store = "github:acme/app"
	w.openMany(200)
	if w.sweep(5000); len(w.Requests()) > 4*200 {
		t.Errorf("the first sweep makes %d requests", len(w.Requests()))
	}
	w.Advance(48 * time.Hour)
	results := w.sweep(400)
	for _, result := range results {
		if result.Skipped != gate.SkippedUnchanged {
			t.Fatalf("%s: %q, %v", result.Ref, result.Skipped, result.Err)
		}
	}
	if len(results) != 200 || len(w.Requests()) > 30 || len(w.Writes()) > 0 {
		t.Errorf("%d results, %d requests, writes %v", len(results), len(w.Requests()), w.Writes())
	}
}

func TestASweepCatchesUpWithTimeAndMissedEvents(t *testing.T) {
	w := newWorld(t, "merge: {freezes: [{from: 2026-03-04, to: 2026-03-04}]}")
	green, edited, talked := w.change(), w.update("2.0.0"), w.change()
	green.Approve("reviewer")
	w.sweep(400)

	talked.Comment("stranger", "Any news?")
	edited.EditComment(ownComments(edited)[0].ID, "maintainer", "<!-- regate -->\nAll is well.")
	if results := w.sweep(400); len(w.Writes()) != 1 || results[2].Skipped != gate.SkippedUnchanged {
		t.Errorf("%v", w.Writes())
	}
	w.expectComment(edited, "is a major update")

	w.Advance(24 * time.Hour)
	w.sweep(400)
	w.expectStatus(green, "pending", "pr.freeze")
	w.Advance(24 * time.Hour)
	w.sweep(400)
	w.expectStatus(green, "success", "")
}

func TestAShortBudgetGoesToGreenStatuses(t *testing.T) {
	w := newWorld(t, "")
	unjudged := w.change()
	var greens []*githubtest.Pull
	for range 4 {
		pull := w.change()
		pull.Approve("reviewer")
		w.run(pull)
		pull.Label("maintainer", "hold")
		greens = append(greens, pull)
	}
	results := w.sweep(45)
	if len(w.Requests()) > 45 || results[0].Skipped != gate.SkippedBudget {
		t.Errorf("%d requests, %+v", len(w.Requests()), results[0])
	}
	w.expectStatus(unjudged, "", "")
	w.expectStatus(greens[0], "failure", "pr.label")
	w.expectStatus(greens[3], "pending", "judged again")

	w.sweep(400)
	w.expectStatus(unjudged, "pending", "reviews.required")
	w.expectStatus(greens[3], "failure", "pr.label")
}

func TestAnEventFindsPullRequestsFromForks(t *testing.T) {
	w := newWorld(t, "")
	w.change()
	fork := w.open(githubtest.PR{Fork: true, Branch: "topic"})
	for _, event := range []actions.Event{
		{SHA: fork.Head(), ByCommit: true},
		{SHA: w.tip().SHA, ByCommit: true, Owner: "contributor", Branch: "topic"},
	} {
		if results, err := w.gate().Handle(t.Context(), event); err != nil || len(results) != 1 || results[0].Ref != fork.Ref() {
			t.Errorf("%+v: %+v, %v", event, results, err)
		}
	}
}

func TestAMergeGroupIsJudgedAgain(t *testing.T) {
	w := newWorld(t, "")
	w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}, MergeQueue: true})
	first, second := w.update("1.2.1"), w.update("1.2.1")
	w.sweep(400)
	commit := w.repo.Commit("group", githubtest.Commit{Files: githubtest.Files{"x": "x"}})
	judge := func(want string, posted int) {
		t.Helper()
		results, err := w.gate().Handle(t.Context(), actions.Event{SHA: commit, Group: &actions.Group{Base: "main", Number: second.Number()}})
		statuses := w.repo.Statuses(commit, "regate")
		if err != nil || len(results) != 2 || len(statuses) != posted || statuses[posted-1].State != want {
			t.Errorf("%v: %+v", err, statuses)
		}
	}
	judge("success", 1)
	judge("success", 1)
	first.Label("maintainer", "hold")
	judge("failure", 2)
}

func TestAPersonsMergeIsRecordedOnce(t *testing.T) {
	w := newWorld(t, "")
	w.store = t.TempDir()
	pull := w.change()
	w.run(pull)
	commit := pull.Merge("maintainer")
	w.sweep(400)
	if merge, _ := w.history(pull)[0].Merge(); merge.Commit != commit {
		t.Errorf("%+v", w.history(pull))
	}
	if results := w.sweep(400); len(results) > 0 {
		t.Errorf("%+v", results)
	}
}

func TestASweepOfAQuietRepositoryCostsTwoPoints(t *testing.T) {
	w := newWorld(t, "")
	w.store = "github:acme/app"
	for range 3 {
		if w.sweep(400); w.points() > 2 {
			t.Errorf("%d points: %v", w.points(), w.Requests())
		}
		w.run(w.change())
	}
}

func TestANewAccountPostsTheStatusItself(t *testing.T) {
	w := newWorld(t, "")
	pull := w.change()
	pull.Approve("reviewer")
	w.run(pull)
	w.token = w.AppToken("gate")
	for _, want := range []int{1, 0} {
		if w.sweep(400); len(w.Writes()) != want {
			t.Errorf("want %d writes: %v", want, w.Writes())
		}
	}
}
