package advance

import (
	"context"
	"errors"
	"slices"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue"
)

// Result is what the queue needs to know of a run of the gate on one pull request.
type Result struct {
	Number int
	// Facts have no Input if the pull request could not be read.
	plan.Facts
	Pull *github.Pull
	plan.Queueing
	// Description is that of its status.
	Description string
	// MergeCommit is set if it is merged, and MergeRefusal if GitHub would not merge it.
	MergeCommit, MergeRefusal string
	Err                       error
}

// unsure reports whether the run does not show if the pull request belongs in the queue.
func (r Result) unsure() bool { return r.Err != nil || r.Input == nil || r.Unsure() }

func (r Result) open() bool {
	return r.Input != nil && r.Input.PR.State == "open" && r.MergeCommit == ""
}

// readEntry reports whether the run looked the pull request up in the stored queues.
func (r Result) readEntry() bool { return r.open() && r.Settings.Queue.Enabled }

// deleted is why a pull request leaves that GitHub has deleted or hidden, as it does a spammer's.
const deleted = "GitHub no longer has it"

// judge runs the gate on a pull request, and tells the queues of the result.
func (a *advance) judge(ctx context.Context, number int, landing *plan.Landing) (Result, error) {
	r := a.Runner.Run(ctx, number, landing)
	a.latest[number], a.unsaved = r, append(a.unsaved, r)
	if errors.Is(r.Err, pull.ErrRateLimited) || ctx.Err() != nil {
		return r, errors.Join(ctx.Err(), r.Err)
	}
	return r, a.apply(ctx, r)
}

// apply makes a pull request join, leave or count as merged.
func (a *advance) apply(ctx context.Context, r Result) error {
	if r.Input == nil {
		if errors.Is(r.Err, pull.ErrNotFound) {
			for _, q := range a.state {
				q.Leave(r.Number, deleted)
			}
		}
		return nil
	}
	member, pr := r.Member(), r.Input.PR
	for name, q := range a.state {
		switch listed := q.Member(pr.Number); {
		case listed == nil:
		case r.MergeCommit != "" && name == pr.BaseRef:
			merge, err := a.commit(ctx, r.MergeCommit)
			if err != nil {
				return err
			}
			q.Merged(member.Pull, merge.Tree)
		case pr.State != "open":
			q.Leave(pr.Number, "it is "+pr.State)
		case name != pr.BaseRef:
			q.Leave(pr.Number, "its base is now another")
		case listed.Head != member.Head:
			q.Leave(pr.Number, "its head has moved")
		case !r.Wanted && !r.unsure() && listed.Out.Cause == "" && !r.Input.Merging.Queue.Out:
			q.Leave(pr.Number, "it is no longer to be merged: "+r.Description)
		}
	}
	if r.Wanted && !r.unsure() && r.open() {
		if a.state[pr.BaseRef] == nil {
			a.state[pr.BaseRef] = &queue.Queue{}
		}
		a.state[pr.BaseRef].Join(member)
	}
	return nil
}

// showPlaces runs the gate on those whose status no longer says where they stand.
// The stamp tells a later sweep of any that the budget has no room for.
func (a *advance) showPlaces(ctx context.Context) error {
	numbers := slices.Concat(a.first.Members(), a.saved.Members())
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		stale := a.first.Entry(number) != a.saved.Entry(number)
		if r, judged := a.latest[number]; judged {
			stale = r.Err == nil && r.open() && (r.Due || r.Input.Merging.Queue != a.saved.Entry(number))
		}
		if stale && a.Runner.CanAffordRun() {
			if _, err := a.judge(ctx, number, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
