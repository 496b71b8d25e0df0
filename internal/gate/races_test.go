package gate_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
)

// runAtOnce runs a process for each pull request, and lets none post its status before all have read.
func (w *world) runAtOnce(pulls ...*githubtest.Pull) {
	var arrived atomic.Int32
	var runs sync.WaitGroup
	allHaveRead := make(chan struct{})
	w.Before(func(r githubtest.Request) {
		if r.Write && strings.Contains(r.Name, "/statuses/") {
			if int(arrived.Add(1)) == len(pulls) {
				close(allHaveRead)
			}
			<-allHaveRead
		}
	})
	for _, pull := range pulls {
		g := w.gate()
		runs.Go(func() {
			// The stand-in's clock is shared, so one process's sleep would pass for all.
			if response, err := g.Gate.Handle(context.Background(), g.requestFor(pull)); err != nil || response.Results[0].Err != nil {
				w.t.Errorf("%v %+v", err, response.Results)
			}
		})
	}
	runs.Wait()
}

func (p *process) requestFor(pull *githubtest.Pull) gate.Request {
	return gate.Request{Repo: p.repo, Event: actions.Event{Numbers: []int{pull.Number()}}}
}

func TestFourRunsAtOncePostOneComment(t *testing.T) {
	w := newWorld(t, "")
	pull := w.update("2.0.0")
	w.runAtOnce(pull, pull, pull, pull)
	writes := slices.DeleteFunc(w.Writes(), func(r githubtest.Request) bool { return !strings.Contains(r.Name, "/comments") })
	if w.expectComment(pull, "is a major update"); len(writes) != 1 {
		t.Errorf("the comment took %v", writes)
	}
	w.settle(pull, "")
}

func TestARunThatComesBetweenAClaimAndItsCommentLeavesIt(t *testing.T) {
	w := newWorld(t, "")
	pull := w.update("2.0.0")
	var second gate.Response
	w.BeforeOnce("/issues/1/comments", func() {
		g := w.gate()
		second, _ = g.Gate.Handle(t.Context(), g.requestFor(pull))
	})
	w.settle(pull, "status comment")
	if result := second.Results[0]; len(result.Actions) > 0 || !result.Retry.Wanted() {
		t.Errorf("the second run did %+v, and asks for %+v", result.Actions, result.Retry)
	}
}

func (w *world) tenUpdates() (pulls []*githubtest.Pull) {
	files := githubtest.Files{}
	for i := range 10 {
		files[fmt.Sprintf("p%d/requirements.txt", i)] = fmt.Sprintf("lib%d==1.2.0\n", i)
	}
	w.repo.Commit("main", githubtest.Commit{Files: files})
	for i := range 10 {
		pulls = append(pulls, w.updateOf(i, "1.2.1"))
	}
	return pulls
}

func TestTenUpdatesThatTurnGreenTogetherAllMerge(t *testing.T) {
	t.Parallel()
	for name, act := range map[string]func(*world, []*githubtest.Pull){
		"by one sweep": func(w *world, _ []*githubtest.Pull) { w.sweep(400) },
		"by their own events": func(w *world, pulls []*githubtest.Pull) {
			var runs sync.WaitGroup
			for _, pull := range pulls {
				runs.Go(func() { w.gate().Run(t.Context(), pull.Ref(), "") })
			}
			runs.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			pulls := w.tenUpdates()
			act(w, pulls)
			for _, pull := range pulls {
				if !pull.Merged() {
					t.Errorf("#%d waits with %+v", pull.Number(), pull.Status("regate"))
				}
			}
		})
	}
}

func TestUnknownMergeabilityIsWaitedForOnlyWhenNothingElseHolds(t *testing.T) {
	w := newWorld(t, "")
	for version, want := range map[string][2]time.Duration{"1.2.1": {time.Minute, 90 * time.Second}, "2.0.0": {0, 15 * time.Second}} {
		pull := w.update(version)
		pull.DelayMergeability(1000)
		start := w.Now()
		w.run(pull)
		if waited := w.Now().Sub(start); waited < want[0] || waited > want[1] || pull.Merged() {
			t.Errorf("%s: it waited %v on the stand-in's clock", version, waited)
		}
	}
}

func TestTheGateSaysWhenToComeBackInsteadOfSleeping(t *testing.T) {
	w := newWorld(t, "checks: {settle: 150s}")
	pull := w.update("1.2.1")
	g, options := w.gate(), w.Options(w.token)
	options.MaxWait = 0
	options.Sleep = func(ctx context.Context, d time.Duration) error {
		if d > time.Second { // the gap between two writes
			t.Errorf("it slept for %v", d)
		}
		return w.Sleep(ctx, d)
	}
	g.Client, _ = github.New(options)
	w.Fail(githubtest.Fault{Match: "/merge", Times: 2, Status: http.StatusMethodNotAllowed, Message: "Base branch was modified"})
	var polls []bool
	for range 6 {
		response, err := g.Gate.Handle(t.Context(), g.requestFor(pull))
		if err != nil || response.Results[0].Err != nil {
			t.Fatalf("%v %+v", err, response.Results)
		}
		retry := response.Results[0].Retry
		if !retry.Wanted() {
			break
		}
		polls = append(polls, retry.Poll)
		w.SetNow(retry.At)
	}
	if !pull.Merged() || len(polls) < 3 || polls[0] || !polls[1] {
		t.Errorf("merged: %t, after the polls %v", pull.Merged(), polls)
	}
}

func TestWhatChangesWhileAMergeWaitsForItsTurnIsSeen(t *testing.T) {
	w := newWorld(t, "")
	w.NoLag()
	pull := w.update("1.2.1")
	g, options := w.gate(), w.Options(w.token)
	options.Sleep = func(ctx context.Context, d time.Duration) error {
		pull.Label("maintainer", "hold") // the first wait is that between the status and the merge
		return w.Sleep(ctx, d)
	}
	g.Client, _ = github.New(options)
	if g.Run(t.Context(), pull.Ref(), ""); pull.Merged() {
		t.Error("it merged")
	}
	w.expectStatus(pull, "failure", "pr.label")
}
