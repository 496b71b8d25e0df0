// Package wait runs the gate for a command. The gate says when to come back, and
// a command, which nothing would wake, sleeps through the waits that are short.
package wait

import (
	"context"
	"errors"
	"time"

	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
)

const (
	// maxHold is the longest wait for a hold to end. A longer one is left to a sweep.
	maxHold = 3 * time.Minute
	// maxPolling is how long GitHub gets to catch up, counted anew after each merge.
	maxPolling = time.Minute
	// maxTotal bounds all the waits of one command.
	maxTotal = 15 * time.Minute
)

type waiter struct {
	gate.Gate
	gate.Response
	start        time.Time
	requestsLeft func() int
}

// Handle is [gate.Gate.Handle], repeated for each pull request, and then for the
// queue, that asks to be come back to soon. The results have the actions of all runs.
func Handle(ctx context.Context, g gate.Gate, request gate.Request) (gate.Response, error) {
	w := &waiter{Gate: g, start: g.Client.Now(), requestsLeft: func() int { return gate.MinBudget }}
	if request.Event.Sweep {
		w.requestsLeft = g.Client.Budget(request.Budget)
	}
	var err error
	if w.Response, err = g.Handle(ctx, request); err != nil || g.DryRun {
		return w.Response, err
	}
	// The pull requests are taken one by one, since each merge sends the others back to waiting.
	for i := range len(w.Results) {
		number := w.Results[i].Ref.Number
		if err := w.comeBack(ctx, w.Results[i].Ref.String(), func() pull.Retry { return w.Results[i].Retry }, number); err != nil {
			return w.Response, err
		}
	}
	err = w.comeBack(ctx, "the merge queue", func() pull.Retry { return w.QueueRetry })
	return w.Response, err
}

// comeBack handles the pull requests again, and the queue, for as long as retry asks and the limits allow.
func (w *waiter) comeBack(ctx context.Context, subject string, retry func() pull.Retry, numbers ...int) error {
	var polled time.Duration
	for next := retry(); next.Wanted() && w.requestsLeft() >= gate.MinBudget; next = retry() {
		now := w.Client.Now()
		pause := max(next.At.Sub(now), 0)
		if next.Poll {
			pause = min(max(pause, polled), maxPolling-polled)
		}
		if pause > maxHold || next.Poll && polled >= maxPolling || now.Add(pause).Sub(w.start) > maxTotal {
			return nil
		}
		w.Log.Infof("%s: waiting %v", subject, pause.Round(time.Second))
		if err := w.Client.Sleep(ctx, pause); err != nil {
			return err
		}
		if next.Poll {
			polled += max(pause, time.Second)
		}
		later, err := w.Handle(ctx, w.FollowUp(numbers...))
		if w.baseHasMoved(later) {
			polled = 0
		}
		for _, result := range later.Results {
			w.Add(result)
		}
		w.QueueRetry = later.QueueRetry
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// baseHasMoved reports whether this run or another has merged something since the last look.
func (w *waiter) baseHasMoved(later gate.Response) bool {
	for _, result := range later.Results {
		if _, merged := result.Did(plan.Merge); merged {
			return true
		}
		for _, earlier := range w.Results {
			if earlier.Ref == result.Ref && earlier.Input != nil && result.Input != nil && earlier.Snapshot.Merging.BaseTip != result.Snapshot.Merging.BaseTip {
				return true
			}
		}
	}
	return false
}
