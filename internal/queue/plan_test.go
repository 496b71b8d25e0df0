package queue_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/queue"
)

func (w *world) expect(t *testing.T, runs, merged, out string) {
	t.Helper()
	if got, want := fmt.Sprint(w.runs, w.merged, w.out()), runs+" "+merged+" "+out; got != want {
		t.Errorf("runs, merged and out:\n got %s\nwant %s", got, want)
	}
}

func retry(number int) queue.Member {
	m := member(number)
	m.Retry = time.Unix(9, 0)
	return m
}

func TestAFailureIsNarrowedDown(t *testing.T) {
	newWorld(failing()).join(1, 9).drain().expect(t, "[[1 2 3 4 5 6 7 8] [9]]", "[1 2 3 4 5 6 7 8 9]", "[]")
	// 5 to 8 are known to fail, and 7 and 8 go back among the others.
	w := newWorld(failing(6)).join(1, 10).drain()
	w.expect(t, "[[1 2 3 4 5 6 7 8] [1 2 3 4] [5 6] [5] [6] [7 8 9 10]]", "[1 2 3 4 5 7 8 9 10]", "[6]")
	if url := w.Member(6).Out.URL; url != "run5" {
		t.Errorf("it is blamed with %s", url)
	}
}

func TestAFlakyFailure(t *testing.T) {
	flaky := func(failures int) *world {
		w := newWorld(func([]int) queue.Outcome {
			failures--
			return map[bool]queue.Outcome{true: queue.Failed, false: queue.Passed}[failures >= 0]
		})
		w.facts.Retries, w.facts.Base = 1, queue.Passed
		return w.join(1, 2).drain()
	}
	flaky(1).expect(t, "[[1 2] [1] [2]]", "[1 2]", "[]")
	flaky(2).expect(t, "[[1 2] [1] [1] [2]]", "[1 2]", "[]")
	flaky(3).expect(t, "[[1 2] [1] [1] [] [2]]", "[2]", "[1]")
}

func TestABaseThatNoRunHasPassedIsTestedBeforeAnyBlame(t *testing.T) {
	w := newWorld(failing(1))
	w.facts.Base = queue.Passed // perhaps only a preview site's check
	w.join(1, 1).drain().expect(t, "[[1] []]", "[]", "[1]")
}

func TestABaseThatGoesBadTakesTheBlameBack(t *testing.T) {
	w := newWorld(failing()).join(1, 1).drain()
	w.ci = func([]int) queue.Outcome { return queue.Failed }
	w.join(2, 3).drain().expect(t, "[[1] [2 3] [2] [3] []]", "[1]", "[]")
	if w.Pause == nil {
		t.Fatal("the queue is not paused")
	}
	w.ci = failing()
	w.Join(retry(3))
	w.drain().expect(t, "[[1] [2 3] [2] [3] [] [2 3]]", "[1 2 3]", "[]")
}

func TestARedCheckOfTheBaseThatBatchesDoNotRunStopsNothing(t *testing.T) {
	w := newWorld(failing(1))
	w.facts.Base = queue.Failed
	w.join(1, 2).drain().expect(t, "[[1 2] [] [1] [2]]", "[2]", "[1]")
}

func TestAHangingPullRequestIsFound(t *testing.T) {
	w := newWorld(func(numbers []int) queue.Outcome {
		return map[bool]queue.Outcome{true: queue.TimedOut, false: queue.Passed}[slices.Contains(numbers, 1)]
	})
	w.join(1, 2).drain().expect(t, "[[1 2] [] [1] [2]]", "[2]", "[1]")
}

func TestAFailedBatchDoesNotRunAgainWhenItsMembersComeBack(t *testing.T) {
	w := newWorld(failing(2)).join(1, 2)
	w.step()
	w.Queue, _ = queue.Plan(w.Queue, w.facts)
	w.Leave(1, "frozen")
	w.Leave(2, "frozen")
	w.drain().join(1, 2).drain().expect(t, "[[1 2] [1] [2]]", "[1]", "[2]")
}

func TestAFailureOnAnotherBaseBlamesNobody(t *testing.T) {
	w := newWorld(failing(1)).join(1, 1)
	w.step()
	w.moveBase("fixed")
	w.ci = failing()
	w.drain().expect(t, "[[1] [1]]", "[1]", "[]")
}

func TestNothingButAPassLands(t *testing.T) {
	for _, outcome := range []queue.Outcome{queue.Pending, queue.Unreported, queue.NoCI, "", "other"} {
		newWorld(func([]int) queue.Outcome { return outcome }).join(1, 2).drain().expect(t, "[[1 2]]", "[]", "[]")
	}
}

func TestAConflictWithTheBaseEndsWhenThatChanges(t *testing.T) {
	w := newWorld(failing()).join(1, 1)
	w.Queue, _ = queue.Plan(w.Queue, w.facts)
	w.PutOut(1, queue.CauseConflict, "", "")
	w.drain().expect(t, "[]", "[]", "[1]")
	if place := (queue.State{"main": w.Queue}).Places("main")[0]; !strings.Contains(place.Problem, "conflicts with `main`") {
		t.Errorf("%+v", place)
	}
	w.moveBase("other")
	w.drain().expect(t, "[[1]]", "[1]", "[]")
}

func TestPlanChangesOnlyItsCopyAndTheStateKeepsAll(t *testing.T) {
	w := newWorld(failing(2, 3)).join(1, 9)
	for busy := true; busy; busy = w.step() {
		state := queue.State{"main": w.Queue}
		before := state.Encode()
		queue.Plan(w.Queue, w.facts)
		read, err := queue.Decode(before)
		if err != nil || !bytes.Equal(state.Encode(), before) {
			t.Fatalf("%v, or the queue has changed", err)
		}
		w.Queue = read["main"]
	}
	direct := newWorld(failing(2, 3)).join(1, 9).drain()
	w.expect(t, fmt.Sprint(direct.runs), "[1 4 5 6 7 8 9]", "[2 3]")
}

func TestDecode(t *testing.T) {
	for text, words := range map[string]string{
		"": "is damaged", "{}": "is damaged", `{"version": 1, "queues": {"main": null}}`: "is damaged",
		`{"version": 2, "queues": []}`: "upgrade regate",
	} {
		if _, err := queue.Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%q: %v", text, err)
		}
	}
	state, err := queue.Decode([]byte(`{"version": 1, "queues": {"main": {"tree": "t", "batches": 3,
		"members": [{"number": 7, "head": "a"}, {"number": 8, "head": "b", "out": {"cause": "failed", "url": "u"}}],
		"batch": {"id": 3, "tree": "t", "commit": "c", "members": [{"number": 7, "head": "a", "tree": "u"}]}}}}`))
	const want = "[[main 1 7 a 0 testing in batch 3 (PRs 7)] [main - 8 b 0 out it failed a run of its own]]"
	if got := fmt.Sprint(queue.Rows(state.Places("main"))[1:]); err != nil || got != want {
		t.Errorf("%s, %v", got, err)
	}
}

func TestAFailureCountsThoughAMemberWasAway(t *testing.T) {
	w := newWorld(failing(2)).join(1, 2)
	w.step()
	w.Leave(1, "frozen")
	w.Leave(2, "frozen")
	w.drain().join(1, 2).drain().expect(t, "[[1 2] [1] [2]]", "[1]", "[2]")
}

func TestASplitLetsMembersGoAlone(t *testing.T) {
	w := newWorld(failing(4)).join(1, 4)
	w.step()
	for number := 1; number <= 2; number++ {
		m := member(number)
		m.Alone = true
		w.Join(m)
	}
	w.drain().expect(t, "[[1 2 3 4] [1] [2] [3] [4]]", "[1 2 3]", "[4]")
}

func TestThePauseForCIDoesNotTimeABatchOut(t *testing.T) {
	w := newWorld(func([]int) queue.Outcome { return queue.NoCI }).join(1, 1).drain()
	w.facts.Now, w.facts.Batch.Outcome = time.Unix(1e6, 0), queue.TimedOut
	w.step()
	w.expect(t, "[[1]]", "[]", "[]")
	if w.Pause != nil || w.Batch == nil || !w.Batch.Started.Equal(w.facts.Now) {
		t.Errorf("the batch is %+v, and the pause %+v", w.Batch, w.Pause)
	}
}

func TestAMemberToldToGoAloneLeavesItsBatch(t *testing.T) {
	w := newWorld(failing()).join(1, 3)
	w.step()
	m := member(2)
	m.Alone = true
	w.Join(m)
	w.drain().expect(t, "[[1 2 3] [1 3] [2]]", "[1 3 2]", "[]")
}

func TestACancelledRunIsRepeatedOnce(t *testing.T) {
	cancelled := func(times int) *world {
		return newWorld(func(numbers []int) queue.Outcome {
			times--
			return map[bool]queue.Outcome{true: queue.Cancelled, false: queue.Passed}[times >= 0 && len(numbers) > 0]
		}).join(1, 1).drain()
	}
	cancelled(1).expect(t, "[[1] [1]]", "[1]", "[]")
	cancelled(9).expect(t, "[[1] [1] []]", "[]", "[1]")
}

func TestAPauseEndsWithItsBatch(t *testing.T) {
	w := newWorld(func([]int) queue.Outcome { return queue.NoCI }).join(1, 1).drain().join(2, 2)
	w.Leave(1, "closed")
	if places := (queue.State{"main": w.Queue}).Places("main"); places[0].Place != 1 {
		t.Errorf("%+v", places)
	}
	w.ci = failing()
	w.drain().expect(t, "[[1] [2]]", "[2]", "[]")
}

func TestARetryThatComesBeforeTheBlameCounts(t *testing.T) {
	for steps, runs := range map[int]string{1: "[[1] [1]]", 2: "[[1] [] [1]]"} {
		w := newWorld(failing(1)).join(1, 1)
		for range steps {
			w.step()
		}
		w.ci, w.facts.Now = failing(), retry(1).Retry
		w.Join(retry(1))
		w.drain().expect(t, runs, "[1]", "[]")
	}
}
