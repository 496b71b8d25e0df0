package plan

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/shown"
)

// A merged or closed pull request keeps its stamp until all is done that follows
// from its end. That is how a sweep finds the run that was killed after its
// merge, and the merge that somebody else made.

// HasWorkLeft reports whether a pull request with these statuses has ended with
// something still to do. recording says whether there is a store.
func HasWorkLeft(merged bool, statuses []inputs.RawStatus, recording bool) bool {
	stamp := shown.Link(statuses).Stamp
	return strings.HasSuffix(stamp, retryMark) || (stamp != "" && merged && recording)
}

// Ended plans for a pull request that is merged or closed.
type Ended struct {
	Facts
	// Recording says whether there is a store.
	Recording bool
	// MergedOn is the recorded Decision on which it was merged, if there is one.
	MergedOn *engine.Decision
}

// HasWorkLeft is false for a head that an open pull request has too: its status is that one's.
func (e Ended) HasWorkLeft() bool {
	return HasWorkLeft(e.Input.PR.State == "merged", e.Snapshot.Statuses, e.Recording) && len(e.Input.Merging.SharedHead) == 0
}

// Plan finishes what a killed run left, and then takes the stamp off.
func (e Ended) Plan() Plan {
	p := Plan{Skipped: "it is " + e.Input.PR.State, Actions: DropDuplicates(shown.Comments(e.Snapshot))}
	if !e.HasWorkLeft() {
		return p
	}
	status := shown.Status(e.Snapshot.Statuses)
	p.Status = report.NewStatus(status.State, status.Description)
	if e.MergedOn != nil {
		p.Status = report.Status(*e.MergedOn) // a slower run may have posted its older status over that one's
	}
	p.Status.TargetURL = status.TargetURL
	if e.Input.PR.State == "merged" && strings.HasSuffix(shown.Link(e.Snapshot.Statuses).Stamp, retryMark) {
		p.Actions = slices.Concat(p.Actions, e.deleteBranch())
	}
	p.Actions = slices.Concat(p.Actions, removeStamp(p.Status))
	return p
}

// FollowUp has nothing to add.
func (Ended) FollowUp([]Tried) Plan { return Plan{} }

// Refused plans for a pull request that regate does not judge, and never lets merge.
type Refused struct {
	Facts
	Why, Page string
}

// Plan posts a failure that says why.
func (r Refused) Plan() Plan {
	p := Plan{Skipped: r.Why, Status: Unjudged(pull.Failure, "Not judged: "+r.Why, r.Page, nil, nil)}
	if !SameStatus(shown.Status(r.Snapshot.Statuses), p.Status) {
		p.Actions = []Action{PostStatus(p.Status)}
	}
	return p
}

// FollowUp has nothing to add.
func (Refused) FollowUp([]Tried) Plan { return Plan{} }
