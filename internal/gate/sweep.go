package gate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/judge"
	"github.com/regate-dev/regate/internal/report"
)

// Sweep says how to go through a repository.
type Sweep struct {
	Repo github.Repo
	// Budget is the most requests to make.
	Budget int
	// Log, unless nil, shows the progress.
	Log io.Writer
}

// What a Result says of a pull request that a sweep did not judge.
const (
	SkippedUnchanged = "unchanged"
	SkippedBudget    = "left for the next sweep: the request budget is spent"
)

// runCost is a generous count of the requests of one Run that records and merges.
const runCost = 30

// MinBudget is the least with which a sweep gets to judge anything.
const MinBudget = runCost + 10

// Sweep runs the gate on each open pull request that has changed since its
// status was posted, or for which the time or the policy has. The results are
// in the order of the pull requests' numbers. The error is that of listing them,
// or of advancing the merge queues, which comes last.
func (g *Gate) Sweep(ctx context.Context, s Sweep) ([]Result, error) {
	log := cmp.Or(s.Log, io.Discard)
	judged := report.Progress(log, "judged")
	start := g.Client.Usage().Requests
	left := func() int {
		usage := g.Client.Usage()
		left := s.Budget - (usage.Requests - start)
		for _, quota := range []int{usage.RESTLeft, usage.GraphQLLeft} {
			if quota >= 0 {
				left = min(left, quota)
			}
		}
		return left
	}
	pulls, listErr := g.Client.Outlines(ctx, s.Repo, report.Progress(log, "read"))
	if listErr != nil && len(pulls) == 0 {
		return g.withdrawAll(ctx, s, listErr), listErr
	}

	// Green statuses that may be wrong come first, and actions that have failed before last.
	var results []Result
	var green, others, retries []*github.Pull
	for _, pull := range pulls {
		switch fresh := g.freshness(ctx, pull); {
		case fresh == settled:
			results = append(results, skipped(pull, SkippedUnchanged))
		case fresh == outstanding:
			retries = append(retries, pull)
		case ownStatus(pull.Snapshot.Statuses).State == stateSuccess:
			green = append(green, pull)
		default:
			others = append(others, pull)
		}
	}
	work := slices.Concat(green, others, retries)
	for i, pull := range work {
		judged(i, len(work))
		// One request for each remaining green status is kept back, to withdraw it.
		switch reserve := max(len(green)-i-1, 0); {
		case ctx.Err() != nil:
			return results, ctx.Err()
		case left()-reserve >= runCost:
			results = append(results, g.run(ctx, pull.Ref, pull.Snapshot.PullRequest.Head.SHA, false))
		case i < len(green):
			results = append(results, g.postpone(ctx, pull))
		default:
			results = append(results, skipped(pull, SkippedBudget))
		}
	}
	judged(len(work), len(work))
	revived, reviveErr := g.reviveAll(ctx, s.Repo, pulls, left)
	results = append(results, revived...)
	for _, ref := range g.endedWithLooseEnds(ctx, s.Repo) {
		if left() >= runCost && !slices.ContainsFunc(results, func(r Result) bool { return r.Ref == ref }) {
			results = append(results, g.run(ctx, ref, "", false))
		}
	}
	results, queueErr := g.advanceQueues(ctx, s.Repo, results, listErr == nil, left)
	slices.SortFunc(results, func(x, y Result) int { return x.Ref.Number - y.Ref.Number })
	return results, errors.Join(cmp.Or(listErr, reviveErr), queueErr)
}

// withdrawAll follows a listing that failed: no green status can be vouched for.
func (g *Gate) withdrawAll(ctx context.Context, s Sweep, cause error) (results []Result) {
	heads, _ := g.Client.OpenHeads(ctx, s.Repo) // cause is the news
	for _, head := range heads[:min(len(heads), s.Budget/2)] {
		result := Result{Ref: github.PullRef{Repo: s.Repo, Number: head.Number}, Err: cause}
		if !g.DryRun {
			g.postError(ctx, &result, head.SHA, true)
		}
		if result.Err = nil; len(result.Actions) > 0 {
			results = append(results, result)
		}
	}
	return results
}

func skipped(pull *github.Pull, why string) Result {
	shown := ownStatus(pull.Snapshot.Statuses)
	return Result{
		Ref: pull.Ref, Subject: judge.Subject{Snapshot: &pull.Snapshot, Pull: pull}, Skipped: why,
		Status: github.Status{State: shown.State, Description: shown.Description},
	}
}

// postpone withdraws a green status whose facts have changed, even past the budget.
func (g *Gate) postpone(ctx context.Context, pull *github.Pull) Result {
	result := skipped(pull, SkippedBudget)
	result.Err = g.post(ctx, &result, pull.Snapshot.PullRequest.Head.SHA, newStatus(statePending, "Something has changed: waiting to be judged again"))
	return result
}
