package gate_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
	"github.com/regate-dev/regate/internal/queue"
)

// chaos plays a random history against the queue.
type chaos struct {
	*queueWorld
	random *rand.Rand
	all    []*githubtest.Pull
	// passed are the trees that CI passed, and flaked those that it failed once for no reason.
	passed, flaked map[string]bool
	// failures counts the failed runs of each batch, and alone has the pull requests that failed by themselves.
	failures map[string]int
	alone    map[string]bool
	// overtake counts down the writes until a second run cuts in.
	overtake atomic.Int32
}

// Of the two rivals, and of the two halves of the pair, just one can land.
var proposals = []string{"good1", "good2", "good3", "bad", "rival", "rival", "pair1", "pair2"}

func TestEveryBatchLeavesATreeThatPassedAndEveryGoodPullRequestLands(t *testing.T) {
	t.Parallel()
	for seed := range seeds(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			c := &chaos{
				queueWorld: newQueueWorld(t, "batch_size: 4, retries: 1"), random: rand.New(rand.NewPCG(seed, 8)),
				passed: map[string]bool{}, flaked: map[string]bool{}, failures: map[string]int{}, alone: map[string]bool{},
			}
			c.play()
			c.check()
		})
	}
}

func (c *chaos) play() {
	second := c.gate() // a client makes one write at a time
	c.Before(func(r githubtest.Request) {
		if r.Write && c.overtake.Add(-1) == 0 {
			_, _ = second.Sweep(context.Background(), 1000)
		}
	})
	for _, i := range c.random.Perm(len(proposals)) {
		c.all = append(c.all, c.propose(proposals[i]))
	}
	c.disturbed(actions.Event{Sweep: true})
	for turn := range longtest.Size(5, 14) {
		pull := c.all[c.random.IntN(len(c.all))]
		switch roll := c.random.IntN(8); {
		case roll == 0:
			c.repo.Commit("main", adding(fmt.Sprint("direct", turn)))
		case roll <= 2 && !pull.Merged():
			pull.Push(adding(fmt.Sprint("pushed", turn)))
			c.pass(pull)
			pull.Approve("reviewer")
			if roll == 1 { // else the event is lost
				c.disturbed(actions.Event{Numbers: []int{pull.Number()}})
			}
		}
		sha := c.runCI()
		c.disturbed(actions.Event{SHA: sha, ByCommit: true, Sweep: sha == ""})
	}
	for range 50 {
		c.sweep()
		if c.finished == len(c.started) {
			return
		}
		for c.finished < len(c.started) {
			c.runCI()
		}
	}
	c.t.Fatalf("the queue does not come to rest: %s", c.state().Encode())
}

// disturbed is a run that may be killed at a write, lose a write's answer, or be overtaken.
func (c *chaos) disturbed(event actions.Event) {
	at := c.random.IntN(14)
	switch c.random.IntN(6) {
	case 0, 1:
		c.killAtWrite(at)
	case 2:
		c.Fail(githubtest.Fault{Skip: at, After: true, When: func(r githubtest.Request) bool { return r.Write }})
	case 3:
		c.overtake.Store(int32(at) + 1)
	}
	c.attempt(event)
	c.overtake.Store(0)
	c.Heal()
}

// attempt ignores errors: later runs must make up for them.
func (c *chaos) attempt(event actions.Event) {
	if event.Sweep {
		_, _ = c.gate().Sweep(context.Background(), 1000)
	} else {
		_, _ = c.gate().Handle(context.Background(), event)
	}
}

func broken(files githubtest.Files) bool {
	return hasBadFile(files) || (files["pair1"] != "" && files["pair2"] != "")
}

func (c *chaos) runCI() string {
	sha := c.nextRun()
	if sha == "" {
		return ""
	}
	log := c.repo.Log(sha)
	tree := log[0].Tree
	flake := !c.flaked[tree] && c.random.IntN(6) == 0
	if !flake && !broken(c.repo.Files(sha)) {
		c.passed[tree] = true
		c.report(sha, "success")
		return sha
	}
	_, members, _ := strings.Cut(strings.TrimSpace(log[0].Message), ": ")
	batch, allowed := fmt.Sprint(members, log[1].Tree, tree), 2
	if strings.Contains(members, ",") {
		allowed = 1
	}
	if c.failures[batch]++; c.failures[batch] > allowed {
		c.t.Errorf("%s has failed %d times", members, c.failures[batch])
	}
	c.flaked[tree], c.alone[members] = true, true
	c.report(sha, "failure")
	return sha
}

var landedWith = regexp.MustCompile(`(?s)\(#(\d+)\)\n.*batch tested with PRs (?:\d+, )*(\d+)\)`)

func (c *chaos) check() {
	finished := 0
	for _, commit := range c.repo.Log("main") {
		if broken(c.repo.Files(commit.SHA)) {
			c.t.Errorf("main was broken by %q", commit.Message)
		}
		if m := landedWith.FindStringSubmatch(commit.Message); m != nil && m[1] == m[2] {
			if finished++; !c.passed[commit.Tree] {
				c.t.Errorf("%q finished a batch at a tree that never passed", commit.Message)
			}
		}
	}
	files := c.repo.Files("main")
	if finished == 0 || slices.Contains([]string{files["good1"], files["good2"], files["good3"], files["rival"], files["pair1"] + files["pair2"]}, "") {
		c.t.Errorf("after %d batches a good pull request is missing from %v: %s", finished, files, c.state().Encode())
	}
	blamed := 0
	for _, m := range c.state()["main"].Members {
		if m.Out.Cause == queue.CauseFailed && c.alone[fmt.Sprint("PRs ", m.Number)] {
			blamed++
		} else if m.Out.Cause != queue.CauseConflict {
			c.t.Errorf("%+v is left in the queue, with no failed run of its own", m)
		}
	}
	if blamed != 2 {
		c.t.Errorf("%d are blamed, want the bad one and half of the pair", blamed)
	}
	c.expectRest()
}

func TestALandingKilledAtAnyWriteGoesOn(t *testing.T) {
	t.Parallel()
	// land returns how many writes the landing tried.
	land := func(kill int) int {
		w := newQueueWorld(t, "")
		w.store = t.TempDir()
		pulls := w.proposeAll("a", "b")
		w.sweep()
		sha := w.finishRun()
		w.ClearLog()
		w.killAtWrite(kill)
		_, _ = w.gate().Handle(t.Context(), actions.Event{SHA: sha, ByCommit: true})
		writes := len(w.Writes())
		w.Heal()
		w.sweep()
		w.expectMerged(pulls, 1, 2)
		w.expectRuns("1, 2")
		for _, pull := range pulls {
			if got := slices.Sorted(strings.FieldsSeq(w.steps(pull))); fmt.Sprint(got) != "[join land merge pass test]" {
				t.Errorf("killed at write %d, the records of %d have %q", kill, pull.Number(), got)
			}
		}
		return writes
	}
	for _, kill := range longtest.Sample(t, land(math.MaxInt), 2) {
		land(kill)
	}
}
