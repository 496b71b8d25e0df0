package advance

import (
	"context"

	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/queue"
)

// live is the executor that writes to GitHub.
type live struct{ *advance }

func (a live) take(ctx context.Context, b *base, step queue.Step) (more bool, err error) {
	switch step.Action {
	case queue.Test:
		return a.stage(ctx, b, step)
	case queue.Push:
		return false, a.push(ctx, b)
	}
	return a.land(ctx, b, step)
}

func (a live) finish(ctx context.Context, before queue.State) (again bool, err error) {
	if err := a.saveAndRecord(ctx); err != nil {
		return true, err
	}
	for _, name := range before.Bases() {
		if last := before[name].Batch; last != nil && a.state[name].Idle() {
			a.deleteStaging(ctx, name, last.Commit)
		}
	}
	err = a.showPlaces(ctx)
	return a.changed(), err
}

// dry is the executor that reports each queue's next step, and goes no further.
type dry struct{ *advance }

func (a dry) take(_ context.Context, _ *base, step queue.Step) (more bool, err error) {
	a.reportEvents(a.dateEvents())
	switch pulls := step.Pulls[:min(len(step.Pulls), step.Size)]; {
	case step.Action == queue.Land:
		a.report(step.Pulls, plan.Merge, "as its batch has passed")
	case len(pulls) == 0:
		a.Session.Log.Info("would test the base alone")
	default:
		a.report(pulls, "queue-test", "a batch with PRs "+queue.List(pulls))
	}
	return false, nil
}

func (a dry) finish(context.Context, queue.State) (again bool, err error) {
	a.reportEvents(a.dateEvents())
	return false, nil
}
