package gate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/regate-dev/regate/internal/bypass"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/revive"
	"github.com/regate-dev/regate/internal/shown"
)

// What a Result says of a pull request that a sweep did not judge.
const (
	SkippedUnchanged = "unchanged"
	SkippedBudget    = "left for the next sweep: the request budget is spent"
)

// MinBudget is the least with which a sweep gets to judge anything.
const MinBudget = plan.RunCost + 10

// sweep runs the gate on each open pull request that has changed since its status
// was posted, or for which the time or the policy has, and on those that have
// ended with something left to do. The results are in the order of their numbers.
func (j *job) sweep(ctx context.Context) error {
	defer func() { slices.SortFunc(j.Results, func(x, y Result) int { return x.Ref.Number - y.Ref.Number }) }()
	repo, progress := j.request.Repo, cmp.Or(j.request.Progress, io.Discard)
	j.requestsLeft = j.Client.Budget(j.request.Budget)
	listing, listErr := j.Client.List(ctx, repo, report.Progress(progress, "read"))
	if listErr != nil && len(listing.Open) == 0 {
		j.withdrawAll(ctx, listErr)
		return listErr
	}
	j.request.GatedSince = bypass.GatedSince(listing)
	if err := j.sweepOpen(ctx, listing.Open, report.Progress(progress, "judged")); err != nil {
		return err
	}
	reviveErr := j.sweepClosed(ctx, listing)
	for _, ended := range listing.Ended {
		if plan.HasWorkLeft(ended.MergedAt, j.request.GatedSince, ended.Statuses, j.Store != nil) && j.requestsLeft() >= plan.RunCost && !j.listed(ended.Number) {
			j.Add(j.runOne(ctx, j.newTask(ended.Number, "")))
		}
	}
	if listErr != nil {
		return errors.Join(listErr, j.advanceQueues(ctx, false))
	}
	return errors.Join(reviveErr, j.advanceQueues(ctx, true))
}

func (j *job) sweepOpen(ctx context.Context, open []*github.Pull, progress func(done, total int)) error {
	var backlog plan.Backlog
	for i, read := range open {
		freshness := plan.Changed // if the outline cannot be judged, the run reports why
		if outline, err := j.session.Outline(ctx, read); err == nil {
			freshness = plan.FreshnessOf(&read.Snapshot, read.Viewer, outline.Digest())
		}
		if freshness == plan.Settled {
			j.Add(skipped(read, SkippedUnchanged))
		} else {
			backlog.Add(i, &read.Snapshot, freshness)
		}
	}
	for total := backlog.Len(); backlog.Len() > 0 && ctx.Err() == nil; progress(total-backlog.Len(), total) {
		if items, affordable := backlog.Take(j.requestsLeft()); affordable {
			backlog.PutBack(j.runTogether(ctx, open, items))
		} else {
			j.Add(j.postpone(ctx, open[items[0].Index], items[0].StaleGreen))
		}
	}
	return ctx.Err()
}

// runTogether runs the gate on the items, and returns those that must have a run of their own.
func (j *job) runTogether(ctx context.Context, open []*github.Pull, items []plan.Item) (alone []plan.Item) {
	var tasks []*task
	for _, item := range items {
		tasks = append(tasks, j.newTask(open[item.Index].Ref.Number, open[item.Index].Snapshot.PullRequest.Head.SHA))
	}
	j.run(ctx, tasks...)
	for i, t := range tasks {
		if t.alone {
			alone = append(alone, items[i])
		}
		if !t.alone || len(t.Actions) > 0 {
			j.Add(t.Result)
		}
	}
	return alone
}

// sweepClosed runs the gate on those that were closed for a blocker and may be due.
func (j *job) sweepClosed(ctx context.Context, listing github.Listing) error {
	if j.requestsLeft() < plan.RunCost {
		return nil
	}
	due, err := revive.Due(ctx, j.session, j.request.Repo, listing)
	for _, read := range due {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case j.requestsLeft() >= 2*plan.RunCost: // a revival, and the pass that follows it
			j.Add(j.runOne(ctx, j.newTask(read.Ref.Number, "")))
		default:
			j.Add(skipped(read, SkippedBudget))
		}
	}
	return err
}

// withdrawAll replaces the green statuses with an error, after the listing that would check them has failed.
func (j *job) withdrawAll(ctx context.Context, cause error) {
	heads, _ := j.Client.OpenHeads(ctx, j.request.Repo) // the caller reports cause
	for _, head := range heads[:min(len(heads), j.request.Budget/2)] {
		result := Result{Ref: j.ref(head.Number), Err: cause}
		j.postError(ctx, &result, head.SHA, true, own.Link{Page: j.RunURL})
		if len(result.Actions) > 0 {
			result.Err = nil // the sweep reports it once
			j.Add(result)
		}
	}
}

func skipped(read *github.Pull, why string) Result {
	status := shown.Status(read.Snapshot.Statuses)
	return Result{
		Ref: read.Ref, Case: gather.Case{Snapshot: &read.Snapshot, Pull: read}, Skipped: why,
		Status: pull.Status{State: status.State, Description: status.Description},
	}
}

// postpone leaves a pull request to the next sweep. It withdraws a green status whose facts have changed, even past the budget.
func (j *job) postpone(ctx context.Context, read *github.Pull, staleGreen bool) Result {
	result := skipped(read, SkippedBudget)
	if staleGreen {
		status := plan.Unjudged(pull.Pending, "Something has changed: waiting to be judged again", own.Link{Page: j.page(read.Ref)}, read.Snapshot.Statuses)
		result.Err = j.post(ctx, &result, read.Snapshot.PullRequest.Head.SHA, status)
	}
	return result
}
