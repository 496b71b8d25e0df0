package gate

import (
	"cmp"
	"context"
	"slices"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
)

// Handle runs the gate on the pull requests that an event is about.
func (g *Gate) Handle(ctx context.Context, repo github.Repo, event actions.Event) ([]Result, error) {
	if event.Group != nil {
		return g.judgeGroup(ctx, repo, event)
	}
	// Report files come from the job's own checkout, and the head may have moved since.
	for i := range g.Reports {
		g.Reports[i].SHA = event.SHA
	}
	numbers, err := g.find(ctx, repo, event)
	var results []Result
	for _, number := range numbers {
		results = append(results, g.Run(ctx, github.PullRef{Repo: repo, Number: number}, event.SHA))
	}
	if err != nil && len(numbers) == 0 && !g.DryRun {
		// The commit may be some pull request's head, with a status that this event outdates.
		g.postError(ctx, &Result{Ref: github.PullRef{Repo: repo}, Err: err}, event.SHA, true)
	}
	// CI's news of a staging commit is an event about no pull request.
	if err == nil && !event.ReadOnly && (len(numbers) > 0 || event.ByCommit) {
		g.reportsFor = numbers
		return g.advanceQueues(ctx, repo, results, false, func() int { return runCost })
	}
	return results, err
}

// find asks GitHub where the payload may not tell: it names no pull request from a fork.
func (g *Gate) find(ctx context.Context, repo github.Repo, event actions.Event) ([]int, error) {
	numbers := slices.Clone(event.Numbers)
	if !event.ByCommit {
		return numbers, nil
	}
	heads, err := g.Client.FindBySHA(ctx, repo, event.SHA)
	if err == nil && len(heads)+len(numbers) == 0 && event.Branch != "" {
		heads, err = g.Client.FindByBranch(ctx, repo, event.Owner, event.Branch)
	}
	for _, head := range heads {
		numbers = append(numbers, head.Number)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers), err
}

// judgeGroup decides the pull requests of a merge group again, and posts the
// worst of their statuses on the group's commit, where GitHub's queue waits for it.
func (g *Gate) judgeGroup(ctx context.Context, repo github.Repo, event actions.Event) ([]Result, error) {
	results, err := g.decideGroup(ctx, repo, *event.Group)
	group := Result{Ref: github.PullRef{Repo: repo, Number: event.Group.Number}, Err: err}
	if err != nil && !g.DryRun {
		g.postError(ctx, &group, event.SHA, false)
	}
	if err != nil || len(results) == 0 {
		return nil, err
	}
	last, status := &results[len(results)-1], worstStatus(results)
	// No event of the group's commit would follow when a pending hold ends.
	if status.State == statePending {
		status.State = stateFailure
	}
	last.Status = status
	if shown, err := g.Client.Statuses(ctx, repo, event.SHA); err != nil || !sameStatus(ownStatus(shown), status) {
		last.Err = g.post(ctx, last, event.SHA, status)
	}
	return results, nil
}

func (g *Gate) decideGroup(ctx context.Context, repo github.Repo, group actions.Group) (results []Result, err error) {
	numbers, err := g.Client.MergeGroup(ctx, repo, group.Base, group.Number)
	if err = cmp.Or(g.Fault, err); err != nil {
		return nil, err
	}
	if len(numbers) == 0 {
		numbers = []int{group.Number} // the queue may list it later than the event arrives
	}
	if results, err = g.decideAll(ctx, repo, numbers); err != nil || g.Store == nil || g.DryRun {
		return results, err
	}
	for _, r := range results {
		if _, _, err := g.Store.Record(ctx, audit.Entry{Snapshot: r.Snapshot, Input: r.Input, Engine: r.Engine, Decision: r.Decision}); err != nil {
			return nil, err
		}
	}
	return results, nil
}
