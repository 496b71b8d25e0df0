package queue_test

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/regate-dev/regate/internal/queue"
)

// world drives the planner against a CI that answers at once.
type world struct {
	*queue.Queue
	facts queue.Facts
	// ci judges the base with these pull requests on top.
	ci func(numbers []int) queue.Outcome
	// runs has every CI run's pull requests, and merged those that landed.
	runs   [][]int
	merged []int
}

func newWorld(ci func([]int) queue.Outcome) *world {
	return &world{Queue: &queue.Queue{}, ci: ci, facts: queue.Facts{Now: time.Unix(1, 0), BatchSize: 8, Commit: "0", Tree: "0"}}
}

func failing(bad ...int) func([]int) queue.Outcome {
	return func(numbers []int) queue.Outcome {
		if slices.ContainsFunc(numbers, func(n int) bool { return slices.Contains(bad, n) }) {
			return queue.Failed
		}
		return queue.Passed
	}
}

func member(number int) queue.Member {
	return queue.Member{Pull: queue.Pull{Number: number, Head: "a"}}
}

func (w *world) join(from, to int) *world {
	for number := from; number <= to; number++ {
		w.Join(member(number))
	}
	return w
}

// treeWith names a tree after the last merge into it.
func treeWith(pull queue.Pull) string { return strconv.Itoa(pull.Number) }

// step takes one step, and reports false if that is to wait.
func (w *world) step() bool {
	var step queue.Step
	w.Queue, step = queue.Plan(w.Queue, w.facts)
	switch step.Action {
	case queue.Test:
		batch, numbers := queue.Batch{Commit: fmt.Sprint("run", len(w.runs)+1), Started: w.facts.Now}, []int{}
		for _, pull := range step.Pulls[:min(step.Size, len(step.Pulls))] {
			batch.Members, numbers = append(batch.Members, queue.Staged{Pull: pull, Tree: treeWith(pull)}), append(numbers, pull.Number)
		}
		w.Start(batch, nil)
		w.runs = append(w.runs, numbers)
		w.facts.Batch = queue.Result{Outcome: w.ci(numbers), Why: "test failed", URL: batch.Commit}
	case queue.Land:
		pull := step.Pulls[0]
		w.moveBase(treeWith(pull))
		w.Merged(pull, treeWith(pull))
		w.merged = append(w.merged, pull.Number)
	case queue.Wait:
		return false
	}
	return true
}

func (w *world) moveBase(tree string) { w.facts.Commit, w.facts.Tree = tree, tree }

func (w *world) drain() *world {
	for w.step() {
		if len(w.runs) > 1000 {
			panic("the queue does not come to rest")
		}
	}
	return w
}

func (w *world) out() (numbers []int) {
	for _, m := range w.Members {
		if m.Out.Cause != "" {
			numbers = append(numbers, m.Number)
		}
	}
	return numbers
}
