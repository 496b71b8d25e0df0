package gate_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/queue/store"
)

// queueWorld has the queue on, an App's token, and a CI that runs on every push but those to main.
type queueWorld struct {
	*world
	mu sync.Mutex
	// started are the commits that CI was started on, of which it has finished the first few.
	started  []string
	finished int
}

func newQueueWorld(t githubtest.TB, settings string, more ...githubtest.Files) *queueWorld {
	w := &queueWorld{world: newWorld(t, "merge: {auto: approved}\nqueue: {enabled: true, "+settings+"}", more...)}
	w.token = w.AppToken("gate")
	w.SetRateLimit(w.token, 1_000_000)
	w.OnPush(func(push githubtest.Push) {
		w.mu.Lock()
		defer w.mu.Unlock()
		if push.StartsCI && push.Before != push.After && strings.HasPrefix(push.Branch, "regate/") {
			w.started = append(w.started, push.After)
		}
	})
	return w
}

func (w *queueWorld) sweep() []gate.Result {
	w.t.Helper()
	w.ClearLog()
	results, err := w.gate().Sweep(context.Background(), 1000)
	if err != nil {
		w.t.Fatalf("sweep: %v", err)
	}
	return results
}

// propose opens an approved, green pull request. A file named bad… fails CI on a staging commit.
func (w *queueWorld) propose(file string) *githubtest.Pull {
	w.pulls++
	return w.proposeAs(githubtest.PR{Title: "Add " + file, Files: githubtest.Files{file: fmt.Sprintln(w.pulls)}})
}

func (w *queueWorld) proposeAs(pr githubtest.PR) *githubtest.Pull {
	pull := w.open(pr)
	pull.Approve("reviewer")
	return pull
}

func (w *queueWorld) proposeAll(files ...string) (pulls []*githubtest.Pull) {
	for _, file := range files {
		pulls = append(pulls, w.propose(file))
	}
	return pulls
}

func (w *queueWorld) report(sha, state string) {
	w.repo.Check(sha, githubtest.Check{Name: "test", State: state, Event: "push"})
}

// nextRun returns the oldest commit that CI has not finished, or "", and counts it as finished.
func (w *queueWorld) nextRun() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.finished == len(w.started) {
		return ""
	}
	w.finished++
	return w.started[w.finished-1]
}

func hasBadFile(files githubtest.Files) bool {
	for name := range files {
		if strings.HasPrefix(name, "bad") {
			return true
		}
	}
	return false
}

// finishRun has CI finish its next run, and returns the commit.
func (w *queueWorld) finishRun() string {
	sha := w.nextRun()
	if sha != "" {
		w.report(sha, map[bool]string{true: "failure", false: "success"}[hasBadFile(w.repo.Files(sha))])
	}
	return sha
}

func (w *queueWorld) handle(event actions.Event) {
	w.t.Helper()
	results, err := w.gate().Handle(context.Background(), event)
	for _, result := range results {
		if result.Err != nil {
			err = result.Err
		}
	}
	if err != nil {
		w.t.Fatalf("handle: %v", err)
	}
}

func (w *queueWorld) event(pull *githubtest.Pull) {
	w.t.Helper()
	w.handle(actions.Event{Numbers: []int{pull.Number()}})
}

func (w *queueWorld) ciEvent(sha string) {
	w.t.Helper()
	w.handle(actions.Event{SHA: sha, ByCommit: true})
}

// drain lets CI's events alone drive the queue until it rests.
func (w *queueWorld) drain() {
	w.t.Helper()
	for sha := w.finishRun(); sha != ""; sha = w.finishRun() {
		w.ciEvent(sha)
	}
}

// expectRuns expects what CI has run, as in "1, 2 | 1 | the base alone".
func (w *queueWorld) expectRuns(want string) {
	w.t.Helper()
	var runs []string
	for _, sha := range w.started {
		_, members, _ := strings.Cut(w.repo.Log(sha)[0].Message, ": ")
		runs = append(runs, strings.TrimPrefix(strings.TrimSpace(members), "PRs "))
	}
	if got := strings.Join(runs, " | "); got != want {
		w.t.Errorf("CI ran %q, want %q", got, want)
	}
}

func (w *queueWorld) expectMerged(pulls []*githubtest.Pull, numbers ...int) {
	w.t.Helper()
	for _, pull := range pulls {
		if pull.Merged() != slices.Contains(numbers, pull.Number()) {
			w.t.Errorf("%d merged: %t, with the status %q", pull.Number(), pull.Merged(), pull.Status("regate").Description)
		}
	}
}

// expectRest expects a sweep to judge nothing and to write nothing.
func (w *queueWorld) expectRest() {
	w.t.Helper()
	for _, result := range w.sweep() {
		if result.Skipped != gate.SkippedUnchanged {
			w.t.Errorf("a sweep judged %s: %+v", result.Ref, result.Actions)
		}
	}
	if writes := w.Writes(); len(writes) > 0 {
		w.t.Errorf("a sweep wrote %v", writes)
	}
}

// steps lists the queue's actions and the merge in a pull request's records.
func (w *queueWorld) steps(pull *githubtest.Pull) string {
	var kinds []string
	for _, step := range w.history(pull) {
		for _, done := range step.Done {
			if kind, ok := strings.CutPrefix(done.Kind, "queue-"); ok || (kind == "merge" && done.Error == "") {
				kinds = append(kinds, kind)
			}
		}
	}
	return strings.Join(kinds, " ")
}

func (w *queueWorld) state() queue.State {
	w.t.Helper()
	stored, err := store.Open(w.Client(w.token), w.repo.Name()).Read(context.Background())
	if err != nil || stored.Damage != nil {
		w.t.Fatalf("read the queues: %v, %+v", err, stored)
	}
	return stored.State
}
