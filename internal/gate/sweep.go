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

// Generous counts of requests.
const (
	// runCost is for one run that records and merges, and extraCost for each more pull request in it.
	runCost, extraCost = 30, 10
	// reviveCost is for a revival and the pass that follows it.
	reviveCost = 2 * runCost
	// MinBudget is the least with which a sweep gets to judge anything.
	MinBudget = runCost + 10
)

// maxTogether bounds the pull requests of one run, and so the age of their facts when the last is written to.
const maxTogether = 25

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
		if plan.HasWorkLeft(ended.MergedAt, j.request.GatedSince, ended.Statuses, j.Store != nil) && j.requestsLeft() >= runCost && !j.listed(ended.Number) {
			j.Add(j.runOne(ctx, j.newTask(ended.Number, "")))
		}
	}
	if listErr != nil {
		return errors.Join(listErr, j.advanceQueues(ctx, nil))
	}
	return errors.Join(reviveErr, j.advanceQueues(ctx, &listing))
}

// sweepOpen takes first the green statuses that may be wrong, and last the actions that have failed before.
func (j *job) sweepOpen(ctx context.Context, open []*github.Pull, progress func(done, total int)) error {
	var green, others, retries []*github.Pull
	for _, read := range open {
		freshness := plan.Changed // if the outline cannot be judged, the run reports why
		if outline, err := j.session.Outline(ctx, read); err == nil {
			freshness = plan.FreshnessOf(&read.Snapshot, read.Viewer, outline.Digest())
		}
		switch {
		case freshness == plan.Settled:
			j.Add(skipped(read, SkippedUnchanged))
		case freshness == plan.Outstanding:
			retries = append(retries, read)
		case shown.Status(read.Snapshot.Statuses).State == pull.Success:
			green = append(green, read)
		default:
			others = append(others, read)
		}
	}
	work := slices.Concat(green, others, retries)
	for next := 0; next < len(work) && ctx.Err() == nil; {
		progress(next, len(work))
		// One request for each remaining green status is kept back, to withdraw it.
		spare := j.requestsLeft() - max(len(green)-next-1, 0) - runCost
		if spare < 0 {
			j.Add(j.postpone(ctx, work[next], next < len(green)))
			next++
			continue
		}
		together := work[next:min(len(work), next+maxTogether, next+1+spare/extraCost)]
		next += len(together)
		j.runTogether(ctx, together, green, max(len(green)-next, 0))
	}
	progress(len(work), len(work))
	return ctx.Err()
}

// runTogether leaves reserve requests in the budget, and one for each of its own green statuses.
func (j *job) runTogether(ctx context.Context, pulls, green []*github.Pull, reserve int) {
	var tasks []*task
	for _, read := range pulls {
		tasks = append(tasks, j.newTask(read.Ref.Number, read.Snapshot.PullRequest.Head.SHA))
	}
	reserve += len(j.run(ctx, tasks...))
	for i, t := range tasks {
		if t.alone {
			reserve--
		}
		switch {
		case !t.alone:
			j.latest[t.Ref.Number] = t.Result
			j.Add(t.Result)
		case j.requestsLeft()-reserve >= runCost && ctx.Err() == nil:
			j.Add(j.runOne(ctx, t))
		default:
			j.Add(j.postpone(ctx, pulls[i], slices.Contains(green, pulls[i])))
		}
	}
}

// sweepClosed runs the gate on those that were closed for a blocker and may be due.
func (j *job) sweepClosed(ctx context.Context, listing github.Listing) error {
	if j.requestsLeft() < runCost {
		return nil
	}
	due, err := revive.Due(ctx, j.session, j.request.Repo, listing)
	for _, read := range due {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case j.requestsLeft() >= reviveCost:
			j.Add(j.runOne(ctx, j.newTask(read.Ref.Number, "")))
		default:
			j.Add(skipped(read, SkippedBudget))
		}
	}
	return err
}

// withdrawAll follows a listing that failed, after which no green status can be trusted.
func (j *job) withdrawAll(ctx context.Context, cause error) {
	heads, _ := j.Client.OpenHeads(ctx, j.request.Repo) // the caller reports cause
	for _, head := range heads[:min(len(heads), j.request.Budget/2)] {
		result := Result{Ref: j.ref(head.Number), Err: cause}
		j.postError(ctx, &result, head.SHA, true, own.Link{Page: j.RunURL})
		if result.Err = nil; len(result.Actions) > 0 {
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
