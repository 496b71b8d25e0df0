package queue_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/regate-dev/regate/internal/queue"
)

// runsPerMerge drives the planner over 10,000 pull requests, of which that share
// fail in any batch. Enough always wait to fill a batch. Every run counts: those
// that confirm a culprit, and those of the base alone.
func runsPerMerge(tb testing.TB, percent, batchSize int, seed uint64) float64 {
	const pulls = 10_000
	rank := rand.New(rand.NewPCG(seed, 0)).Perm(pulls)
	bad := func(number int) bool { return rank[number-1] < pulls*percent/100 }
	w := newWorld(func(numbers []int) queue.Outcome {
		if slices.ContainsFunc(numbers, bad) {
			return queue.Failed
		}
		return queue.Passed
	})
	w.facts.BatchSize = batchSize
	blamed := 0
	for next, busy := 1, true; busy; {
		for ; next <= pulls && len(w.Members) < 3*batchSize; next++ {
			w.Join(member(next))
		}
		busy = w.step()
		for _, number := range w.out() {
			if !bad(number) {
				tb.Fatalf("%d is good, and was blamed", number)
			}
			w.Leave(number, "closed")
			blamed++
		}
		w.Events = nil
	}
	if slices.ContainsFunc(w.merged, bad) || len(w.merged)+blamed != pulls {
		tb.Fatalf("%d merged and %d blamed, or a bad one merged", len(w.merged), blamed)
	}
	return float64(len(w.runs)) / float64(len(w.merged))
}

func BenchmarkCIRuns(b *testing.B) {
	for _, percent := range []int{2, 5, 10, 20} {
		b.Run(fmt.Sprintf("bad=%d%%", percent), func(b *testing.B) { report(b, percent, 8) })
	}
}

func BenchmarkBatchSize(b *testing.B) {
	for _, percent := range []int{2, 5, 10, 20} {
		for _, size := range []int{4, 16} {
			b.Run(fmt.Sprintf("bad=%d%%/size=%d", percent, size), func(b *testing.B) { report(b, percent, size) })
		}
	}
}

func report(b *testing.B, percent, batchSize int) {
	var cost float64
	for b.Loop() {
		cost = runsPerMerge(b, percent, batchSize, 1)
	}
	b.ReportMetric(cost, "runs/merge")
}

func TestTheCostOfAMergeHoldsForOtherSeeds(t *testing.T) {
	for seed := range uint64(4) {
		cost := runsPerMerge(t, 5, 8, seed)
		if t.Logf("seed %d: %.4f", seed, cost); cost > 0.35 {
			t.Errorf("seed %d: %.4f runs a merge", seed, cost)
		}
	}
}
