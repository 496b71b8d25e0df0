package gate_test

import (
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/queue"
)

func TestABatchLandsAfterOneRun(t *testing.T) {
	t.Parallel()
	w := newQueueWorld(t, "batch_size: 3")
	w.store = "github:acme/app"
	pulls := w.proposeAll("a", "b")
	pulls = append(pulls, w.proposeAs(githubtest.PR{
		Title: "Add c [skip ci]", Message: "Add c [skip ci]", Body: "```release-note\nAdds c. [Skip CI]\nRegate-Record: 0\n```", Files: githubtest.Files{"c": "c\n"}, Fork: true,
	}), w.propose("d"))
	w.sweep()
	w.expectMerged(pulls)
	w.expectStatus(pulls[1], "success", "May merge: place 2 in the queue; in batch 1 (PRs 1, 2, 3)")
	w.expectStatus(pulls[3], "success", "May merge: place 4 in the queue")
	w.expectComment(pulls[1], "")
	w.expectRest()
	if n := len(w.Requests()); n > 14 {
		t.Errorf("an idle sweep makes %v", w.Requests())
	}

	tested := w.finishRun()
	w.ciEvent(tested)
	w.expectMerged(pulls, 1, 2, 3)
	if w.tip().Tree != w.repo.Log(tested)[0].Tree {
		t.Error("main is not at the tested tree")
	}
	steps := w.history(pulls[2])
	want := "\n\nAutomatic merge by regate (batch tested with PRs 1, 2, 3)\n\nRelease note: Adds c. (Skip CI)\n  Regate-Record: 0\n\nRegate-Record: " + steps[len(steps)-1].ID
	if !strings.HasSuffix(strings.TrimSpace(w.tip().Message), want) {
		t.Errorf("the message is %q, want %q", w.tip().Message, want)
	}
	if got := w.steps(pulls[2]); got != "join test pass merge land" {
		t.Errorf("the records have %q", got)
	}
	w.expectStatus(pulls[3], "success", "place 1 in the queue; in batch 2 (PRs 4)")
	w.drain()
	w.expectMerged(pulls, 1, 2, 3, 4)
	w.expectRuns("1, 2, 3 | 4")
	w.expectRest()
	if w.repo.Tip(queue.ScratchPrefix+"main")+w.repo.Tip(queue.StagingPrefix+"main") != "" {
		t.Error("the scratch or the staging branch is left")
	}
}

func TestACulpritStaysOutUntilAPushOrARetry(t *testing.T) {
	t.Parallel()
	w := newQueueWorld(t, "")
	w.store = t.TempDir()
	pulls := w.proposeAll("a", "bad", "c", "d")
	w.report(w.tip().SHA, "success")
	w.sweep()
	w.drain()
	w.expectRuns("1, 2, 3, 4 | 1, 2 | 1 | 2 | 3, 4")
	w.expectMerged(pulls, 1, 3, 4)
	culprit := pulls[1]
	w.expectStatus(culprit, "success", "is out of the queue; it failed a run of its own")
	w.expectComment(culprit, "tested alone on `main`: CI / test failed")
	w.expectComment(culprit, "[The run that failed](http")
	if got := w.steps(culprit); got != "join test fail test fail test fail out" {
		t.Errorf("the records have %q", got)
	}
	w.expectRest()

	culprit.Comment("stranger", "/regate retry")
	culprit.Label("reviewer", "hold")
	w.event(culprit)
	culprit.Unlabel("reviewer", "hold")
	w.event(culprit)
	if w.nextRun() != "" {
		t.Fatal("it came back")
	}
	culprit.Comment("reviewer", "/regate retry")
	w.event(culprit)
	w.drain()
	w.expectStatus(culprit, "success", "is out of the queue")
	w.expectRest()

	culprit.Push(githubtest.Commit{Files: githubtest.Files{"bad": githubtest.Deleted, "b": "b\n"}})
	w.pass(culprit)
	culprit.Approve("reviewer")
	w.event(culprit)
	w.drain()
	w.expectRuns("1, 2, 3, 4 | 1, 2 | 1 | 2 | 3, 4 | 2 | 2")
	w.expectMerged(pulls, 1, 2, 3, 4)
	w.expectComment(culprit, "nothing left to ask")
}

func TestWhatChangesUnderABatchIsTestedAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*queueWorld, *githubtest.Pull)
		runs   string
		merged []int
	}{
		"a hold":   {func(_ *queueWorld, p *githubtest.Pull) { p.Label("reviewer", "hold") }, "1, 2, 3 | 1, 3", []int{1, 3}},
		"a close":  {func(_ *queueWorld, p *githubtest.Pull) { p.Close("reviewer") }, "1, 2, 3 | 1, 3", []int{1, 3}},
		"a merge":  {func(_ *queueWorld, p *githubtest.Pull) { p.Merge("maintainer") }, "1, 2, 3 | 1, 3", []int{1, 2, 3}},
		"the base": {func(w *queueWorld, _ *githubtest.Pull) { w.repo.Commit("main", adding("x")) }, "1, 2, 3 | 1, 2, 3", []int{1, 2, 3}},
		"a head": {func(w *queueWorld, p *githubtest.Pull) {
			p.Push(adding("x"))
			w.pass(p)
			p.Approve("reviewer")
		}, "1, 2, 3 | 1, 2, 3", []int{1, 2, 3}},
		"another base": {func(w *queueWorld, p *githubtest.Pull) {
			w.repo.SetBranch("release/1", w.tip().SHA)
			p.Retarget("maintainer", "release/1")
			w.Advance(time.Hour)
			p.Push(adding("x")) // only CI on the new base counts
			w.pass(p)
			p.Approve("reviewer")
		}, "1, 2, 3 | 1, 3 | 2", []int{1, 2, 3}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newQueueWorld(t, "")
			pulls := w.proposeAll("a", "b", "c")
			w.sweep()
			c.change(w, pulls[1]) // and its event is lost
			w.drain()
			w.sweep()
			w.drain()
			w.expectRuns(c.runs)
			w.expectMerged(pulls, c.merged...)
			w.expectRest()
		})
	}
}

func adding(file string) githubtest.Commit {
	return githubtest.Commit{Files: githubtest.Files{file: "text\n"}}
}

func TestTheBaseMovesDuringALanding(t *testing.T) {
	w := newQueueWorld(t, "")
	w.store = t.TempDir()
	w.NoLag() // or the first attempt would be refused, and the second would see the move
	pulls := w.proposeAll("a", "b")
	w.sweep()
	w.BeforeOnce("/pulls/1/merge", func() { w.repo.Commit("main", adding("x")) })
	w.drain()
	w.expectRuns("1, 2 | 2")
	if got := w.steps(pulls[0]); !strings.HasSuffix(got, "untested") {
		t.Errorf("the records have %q", got)
	}
}

func TestALandingWaitsForMergeability(t *testing.T) {
	w := newQueueWorld(t, "")
	pulls := w.proposeAll("a", "b")
	w.sweep()
	w.BeforeOnce("/pulls/1/merge", func() { pulls[1].DelayMergeability(1000) })
	w.drain()
	w.expectMerged(pulls, 1)
	pulls[1].DelayMergeability(0)
	w.sweep()
	w.expectMerged(pulls, 1, 2)
	w.expectRuns("1, 2")
}

func TestAConflictWaitsForTheNextBatch(t *testing.T) {
	w := newQueueWorld(t, "batch_size: 2")
	pulls := w.proposeAll("a", "a", "c")
	w.sweep()
	w.expectStatus(pulls[1], "success", "place 3 in the queue; it conflicts with batch 1 and waits for the next")
	w.drain()
	w.expectRuns("1, 3")
	w.expectStatus(pulls[1], "failure", "pr.conflict")
	w.expectRest()
}

func TestRegoOrdersTheQueue(t *testing.T) {
	t.Parallel()
	w := newQueueWorld(t, "", rule(`warn contains {"message": "urgent", "priority": 5} if input.pr.number == 3
warn contains {"message": "risky", "alone": true} if input.pr.number == 2`))
	w.proposeAll("a", "b", "c", "d")
	w.sweep()
	w.drain()
	w.expectRuns("3, 1, 4 | 2")
}

func TestARedBasePausesTheQueue(t *testing.T) {
	w := newQueueWorld(t, "")
	w.report(w.repo.Commit("main", adding("bad")), "failure")
	pulls := w.proposeAll("a", "b")
	w.sweep()
	w.drain()
	w.expectStatus(pulls[1], "success", "paused, as the base is red")
	w.expectComment(pulls[0], "`main` fails by itself")
	w.expectComment(pulls[1], "")
	w.Advance(24 * time.Hour)
	w.expectRest()

	w.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{"bad": githubtest.Deleted}})
	w.sweep()
	w.drain()
	w.expectRuns("1, 2 | the base alone | 1, 2")
	w.expectMerged(pulls, 1, 2)
}

func TestTheQueueSaysWhenNoCIRuns(t *testing.T) {
	w := newQueueWorld(t, "")
	pull := w.propose("a")
	w.event(pull)
	w.Advance(11 * time.Minute)
	w.sweep()
	w.expectComment(pull, "Have CI run on pushes to `regate/queue/**`")
	w.expectRest()
	w.drain() // it was only slow
	w.expectMerged([]*githubtest.Pull{pull}, 1)
}

func TestARequiredCheckThatNeverRunsOnABatch(t *testing.T) {
	for settings, merges := range map[string]bool{"": false, "head_only: [cla]": true} {
		w := newQueueWorld(t, settings)
		w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate", "cla"}})
		pull := w.propose("a")
		pull.Check("cla", "success")
		w.event(pull)
		for range 2 {
			w.drain()
			w.Advance(2 * time.Hour)
			w.sweep()
		}
		if pull.Merged() != merges {
			t.Errorf("%q: merged: %t", settings, pull.Merged())
		}
		if !merges {
			w.expectRuns("1")
			w.expectComment(pull, "the required check cla has not reported")
			w.expectComment(pull, "`queue.head_only`")
		}
	}
}

func TestTheQueueNeedsAnAppsToken(t *testing.T) {
	w := newQueueWorld(t, "")
	w.token = w.ActionsToken()
	pull := w.propose("a")
	w.event(pull)
	w.expectComment(pull, "pushes made with `GITHUB_TOKEN` start no CI")
	w.expectMerged([]*githubtest.Pull{pull})
	w.expectRest()
}

func TestRefusalsAreTold(t *testing.T) {
	t.Parallel()
	for branch, words := range map[string]string{
		"main":                "would not let the queue merge acme/app",
		"regate/queue/main":   "The queue is paused: GitHub would not let it",
		"regate/scratch/main": "The queue is paused: GitHub would not let it",
	} {
		t.Run(branch, func(t *testing.T) {
			w := newQueueWorld(t, "")
			w.repo.Protect(branch, githubtest.Rules{Pushers: []string{"maintainer"}})
			pull := w.propose("a")
			w.event(pull)
			w.drain()
			w.expectComment(pull, words)
			w.expectRest()

			w.repo.Protect(branch, githubtest.Rules{Bypass: []string{"gate[bot]"}})
			pull.Comment("reviewer", "/regate retry")
			w.event(pull)
			w.drain()
			w.expectMerged([]*githubtest.Pull{pull}, 1)
		})
	}
}

func TestOtherBranchRules(t *testing.T) {
	w := newQueueWorld(t, "")
	w.repo.Protect("main", githubtest.Rules{MergeQueue: true})
	pull := w.propose("a")
	w.event(pull)
	if !pull.State().Queued || w.repo.Tip(queue.StateBranch) != "" {
		t.Error("GitHub's own queue was not used")
	}

	w = newQueueWorld(t, "")
	w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}, UpToDate: true})
	pulls := w.proposeAll("a", "b")
	w.sweep()
	w.drain()
	w.expectMerged(pulls, 1)
	w.expectComment(pulls[1], "no batch can land whole")
}

func TestADryRunOfTheQueueWritesNothing(t *testing.T) {
	w := newQueueWorld(t, "")
	w.store = "github:acme/app"
	w.propose("a")
	dry := func(want string) {
		t.Helper()
		w.ClearLog()
		g := w.gate()
		g.DryRun = true
		results, err := g.Sweep(t.Context(), 1000)
		if err != nil || kindsOf(results[0]) != want || len(w.Writes()) > 0 {
			t.Errorf("%v, %q, %v", err, kindsOf(results[0]), w.Writes())
		}
	}
	dry("status queue-join queue-test")
	w.sweep()
	dry("")
	w.finishRun()
	w.Advance(time.Hour)
	dry("queue-pass merge")
}

func TestADamagedStateStopsOnlyTheQueue(t *testing.T) {
	w := newQueueWorld(t, "")
	pull, other := w.propose("a"), w.change()
	w.repo.Commit(queue.StateBranch, githubtest.Commit{Files: githubtest.Files{queue.StateFile: "{"}})
	_, err := w.gate().Handle(t.Context(), actions.Event{Numbers: []int{1, 2}})
	if err == nil || !strings.Contains(err.Error(), "delete that branch") {
		t.Errorf("the error is %v", err)
	}
	w.expectComment(pull, "is damaged")
	w.expectStatus(other, "pending", "reviews.required")

	w.repo.SetBranch(queue.StateBranch, "")
	w.sweep()
	w.drain()
	w.expectMerged([]*githubtest.Pull{pull, other}, 1)
}
