// Package bypass completes the records of a pull request that has ended, and
// tells whether it was merged around the gate. Start at [RecordEnd].
package bypass

import (
	"context"
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/shown"
	"github.com/regate-dev/regate/internal/subset"
)

// actionKind is that of the recorded action whose detail is a bypass's class.
const actionKind = "bypass"

// GatedSince returns the time of regate's oldest status in a listing, or zero
// if it has none. What was merged before that may be from before the set-up.
func GatedSince(listing github.Listing) (since time.Time) {
	see := func(statuses []inputs.RawStatus) {
		if at := shown.Status(statuses).CreatedAt; !at.IsZero() && (since.IsZero() || at.Before(since)) {
			since = at
		}
	}
	for _, open := range listing.Open {
		see(open.Snapshot.Statuses)
	}
	for _, ended := range listing.Ended {
		see(ended.Statuses)
	}
	return since
}

// End is what the records say of a pull request's end.
type End struct {
	// Record is the decision to which the end belongs, if there is one.
	Record audit.Record
	// MergedOn is the decision on which it was merged, if the records had that already.
	MergedOn *engine.Decision
	// Bypass is overridden or unjudged, for a bypass that the records did not have yet.
	Bypass string
}

// RecordEnd adds the merge, close or bypass that a pull request's steps lack.
// With a nil store it only names a bypass, by the status.
func RecordEnd(ctx context.Context, store audit.Log, steps []audit.Step, c *gather.Case) (end End, err error) {
	if store == nil {
		return End{Bypass: string(classByStatus(c))}, nil
	}
	pr := c.Input.PR
	class, _ := coverage.Classify(steps, pr.HeadSHA, pr.BaseRef)
	steps = subset.Where(steps, func(s audit.Step) bool { return !s.Trial && s.Pull.HeadSHA == pr.HeadSHA })
	var step audit.Step
	for _, s := range steps {
		if _, merged := s.Merge(); merged && s.Pull.State == "open" {
			step, end.MergedOn = s, &s.Decision
		} else if end.MergedOn == nil {
			step = s
		}
	}
	var actions []audit.Action
	switch {
	case pr.State == "merged" && len(steps) == 0:
		// The store adds the merge to a decision on a merged pull request. Coverage does not count such a decision.
		records, err := store.RecordAll(ctx, []audit.Entry{{Snapshot: c.Snapshot, Input: c.Input, Engine: c.Engine, Decision: c.Decision}})
		if err != nil {
			return end, err
		}
		step.Record = records[0]
	case pr.State == "merged" && !hasDone(steps, audit.ActionMerge):
		actions = append(actions, audit.FoundMerge(c.Snapshot.PullRequest))
	case pr.State == "closed" && slices.Contains(step.Intents, plan.Close) && !hasDone([]audit.Step{step}, plan.Close):
		actions = append(actions, audit.Action{Kind: plan.Close, Time: c.Pull.ClosedAt, Detail: "found afterwards"})
	}
	if pr.State == "merged" && class.IsBypass() && !hasDone(steps, actionKind) {
		merged := c.Snapshot.PullRequest
		actions = append(actions, audit.Action{Kind: actionKind, Detail: string(class), By: merged.MergedBy.Login, Time: merged.MergedAt})
		end.Bypass = string(class)
	}
	end.Record = step.Record
	if len(actions) == 0 {
		return end, nil
	}
	if err := store.AppendAll(ctx, []audit.Outcome{{For: step.Record, Actions: actions}}); err != nil {
		return End{}, err
	}
	return end, nil
}

func hasDone(steps []audit.Step, kind string) bool {
	return slices.ContainsFunc(steps, func(s audit.Step) bool {
		return slices.ContainsFunc(s.Done, func(d audit.Done) bool { return d.Kind == kind && d.Error == "" })
	})
}

// classByStatus is empty unless the status shows a bypass.
func classByStatus(c *gather.Case) coverage.Class {
	pr, state := c.Snapshot.PullRequest, shown.Status(c.Snapshot.Statuses).State
	switch {
	case !pr.Merged, state == pull.Success:
		return ""
	case state == "", state == pull.Error:
		return coverage.Unjudged
	case pr.MergedBy.Type == "Bot" && pr.MergedBy.Login == c.Snapshot.Account:
		return "" // a slower run has posted its older status over that of regate's own merge
	}
	return coverage.Overridden
}
