package gate_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/queue"
)

func TestAPathFilterSeesTheWholeOfEachBatch(t *testing.T) {
	w := newQueueWorld(t, "")
	var over []bool
	w.OnPush(func(push githubtest.Push) {
		if push.StartsCI && push.Branch == queue.StagingPrefix+"main" {
			over = append(over, push.Before != "")
		}
	})
	w.proposeAll("bad", "b")
	w.sweep()
	w.drain()
	w.expectRuns("1, 2 | 1 | the base alone | 2")
	if got := fmt.Sprint(over); got != "[false false true false]" {
		t.Errorf("pushed over the batch before: %s", got)
	}
}

func TestABatchIsOnRecordBeforeItIsPushed(t *testing.T) {
	w := newQueueWorld(t, "")
	w.store = t.TempDir()
	pull, got := w.propose("a"), ""
	w.BeforeOnce("heads/"+queue.StagingPrefix+"main", func() { got = w.steps(pull) })
	w.sweep()
	if got != "join test" {
		t.Errorf("the records had %q", got)
	}
}

func TestARunThatWasPushedOverBlamesNobody(t *testing.T) {
	w := newQueueWorld(t, "")
	w.report(w.tip().SHA, "success")
	pull := w.propose("a")
	w.sweep()
	sha := w.nextRun()
	w.repo.Commit(queue.StagingPrefix+"main", githubtest.Commit{Message: "Stray [skip ci]", Files: githubtest.Files{"x": "x\n"}})
	w.report(sha, "cancelled")
	w.ciEvent(sha)
	w.drain()
	w.expectMerged([]*githubtest.Pull{pull}, 1)
}

func TestATimeoutLinksToTheRunThatHung(t *testing.T) {
	w := newQueueWorld(t, "")
	pull := w.propose("a")
	w.sweep()
	w.report(w.nextRun(), "in_progress")
	w.Advance(3 * time.Hour)
	w.sweep()
	w.drain()
	w.expectComment(pull, "timed out after 2h")
	w.expectComment(pull, "[The run that failed](http")
}

func TestWhatGitHubNoLongerHasDoesNotStopTheQueue(t *testing.T) {
	for name, change := range map[string]func(*queue.Queue){
		"the first member": func(q *queue.Queue) { q.Join(queue.Member{Pull: queue.Pull{Number: 99, Head: "a"}, Priority: 1}) },
		"a member that is out": func(q *queue.Queue) {
			q.Join(queue.Member{Pull: queue.Pull{Number: 99, Head: "a"}, Priority: -1, Out: queue.Out{Cause: queue.CauseFailed}})
		},
		"the batch's commit": func(q *queue.Queue) { q.Batch.Commit = strings.Repeat("1", 40) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newQueueWorld(t, "")
			pull := w.propose("a")
			w.sweep()
			state := w.state()
			change(state["main"])
			w.repo.Commit(queue.StateBranch, githubtest.Commit{Message: "[skip ci]", Files: githubtest.Files{queue.StateFile: string(state.Encode())}})
			sha := w.finishRun()
			_, _ = w.gate().Handle(t.Context(), actions.Event{SHA: sha, ByCommit: true}) // it may say what is gone
			w.drain()
			w.expectMerged([]*githubtest.Pull{pull}, 1)
			w.sweep()
			w.expectRest()
		})
	}
}

func TestBrokenSettingsDoNotEmptyTheQueue(t *testing.T) {
	w := newQueueWorld(t, "")
	w.proposeAll("a")
	w.sweep()
	w.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{".github/regate.yml": "queue: ["}})
	w.ciEvent(w.finishRun())
	if members := w.state()["main"].Members; len(members) != 1 {
		t.Errorf("the members are %+v", members)
	}
}

func TestASlowRunDoesNotUndoAFasterOne(t *testing.T) {
	w := newQueueWorld(t, "")
	w.proposeAll("a", "b")
	first := w.propose("c")
	first.Label("reviewer", "hold")
	faster := w.gate()
	// The slow run has seen the hold, and goes on to another pull request.
	w.BeforeOnce("/statuses/"+w.propose("d").Head(), func() {
		first.Unlabel("reviewer", "hold")
		if _, err := faster.Handle(t.Context(), actions.Event{Numbers: []int{3}}); err != nil {
			t.Error(err)
		}
	})
	w.sweep()
	w.drain()
	w.expectRuns("3 | 1, 2, 4")
}

func TestALandingThatMakesNoHeadwayStops(t *testing.T) {
	w := newQueueWorld(t, "")
	pull := w.propose("a")
	w.sweep()
	sha := w.finishRun()
	w.Fail(githubtest.Fault{Match: "/pulls/1/merge", Times: githubtest.Always, Status: http.StatusConflict, Message: "Head branch was modified"})
	w.ClearLog()
	_, _ = w.gate().Handle(t.Context(), actions.Event{SHA: sha, ByCommit: true})
	if n := len(w.Requests()); n > 150 {
		t.Errorf("it made %d requests", n)
	}
	w.Heal()
	w.sweep()
	w.expectMerged([]*githubtest.Pull{pull}, 1)
}

func TestAnotherAppsCheckDoesNotPassABatch(t *testing.T) {
	w := newQueueWorld(t, "")
	pull := w.propose("a")
	w.sweep()
	sha := w.nextRun()
	w.repo.Check(sha, githubtest.Check{Name: "preview", State: "success", Event: "push"})
	w.Advance(11 * time.Minute)
	w.ciEvent(sha)
	w.expectMerged([]*githubtest.Pull{pull})
	w.expectComment(pull, "test passed on a pull request, but has not run for the batch")
	w.expectRest()

	w.report(sha, "success")
	w.ciEvent(sha)
	w.expectMerged([]*githubtest.Pull{pull}, 1)
}

func TestARevivedMemberWithoutEvidenceHoldsUpNobody(t *testing.T) {
	w := newQueueWorld(t, "")
	plugin := w.Repo("example/plugin", nil)
	fix, revived := plugin.Open(githubtest.PR{}), w.update("2.0.0")
	revived.Approve("reviewer")
	revived.Comment("maintainer", "/regate blocked-by example/plugin#1")
	w.event(revived)
	w.Advance(time.Hour)
	fix.Merge("maintainer")
	plugin.Release(githubtest.Release{Tag: "v1.0.0"})
	pulls := []*githubtest.Pull{revived, w.propose("a")}
	w.sweep()
	w.drain()
	w.expectMerged(pulls, 2)
	w.expectComment(revived, "older than the release")

	w.pass(revived)
	w.event(revived)
	w.drain()
	w.expectMerged(pulls, 1, 2)
}

func TestALandingThatGitHubNeverAllowsEndsAtTheTimeout(t *testing.T) {
	t.Parallel()
	w := newQueueWorld(t, "")
	pulls := w.proposeAll("a", "b")
	w.sweep()
	w.Fail(githubtest.Fault{Match: "/pulls/1/merge", Times: githubtest.Always, Status: http.StatusMethodNotAllowed, Message: "Base branch was modified"})
	w.drain()
	w.expectMerged(pulls)
	w.Advance(3 * time.Hour)
	w.sweep()
	w.drain()
	w.expectMerged(pulls, 2)
	w.expectComment(pulls[0], "within `queue.timeout`")
}

func TestAPauseRunsOut(t *testing.T) {
	w := newQueueWorld(t, "")
	w.repo.Protect(queue.StagingPrefix+"main", githubtest.Rules{Pushers: []string{"maintainer"}})
	pull := w.propose("a")
	w.event(pull)
	w.expectComment(pull, "The queue is paused")
	w.repo.Protect(queue.StagingPrefix+"main", githubtest.Rules{Bypass: []string{"gate[bot]"}})
	w.Advance(queue.MaxPause)
	w.sweep()
	w.drain()
	w.expectMerged([]*githubtest.Pull{pull}, 1)
}

func TestAMemberWithAYoungHeadIsWaitedForAndJoinsAgain(t *testing.T) {
	w := newQueueWorld(t, "")
	pull := w.propose("a")
	w.event(pull)
	pull.Push(adding("more"))
	pull.Check("test", "success")
	pull.Approve("reviewer")
	w.event(pull)
	w.expectStatus(pull, "success", "place 1 in the queue")
}
