package plan

import (
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/shown"
)

// A merged or closed pull request keeps its stamp until all is done that follows
// from its end. That is how a sweep finds the run that was killed after its
// merge, and the merge that somebody else made.

// HasWorkLeft reports whether a pull request with these statuses has ended with something
// still to do. mergedAt is zero if it was closed. The rest is as in [Ended].
func HasWorkLeft(mergedAt, gatedSince time.Time, statuses []inputs.RawStatus, recording bool) bool {
	stamp := shown.Link(statuses).Stamp
	return strings.HasSuffix(stamp, retryMark) || (stamp != "" && !mergedAt.IsZero() && recording) || mayBeBypass(mergedAt, gatedSince, statuses)
}

// mayBeBypass reports whether a pull request was merged without a green status, and has had no status since.
func mayBeBypass(mergedAt, gatedSince time.Time, statuses []inputs.RawStatus) bool {
	status := shown.Status(statuses)
	if status.State == "" {
		return statuses != nil && !gatedSince.IsZero() && mergedAt.After(gatedSince)
	}
	return status.State != pull.Success && status.CreatedAt.Before(mergedAt)
}

// Ended plans for a pull request that is merged or closed.
type Ended struct {
	Facts
	// Recording says whether there is a store.
	Recording bool
	// GatedSince is a time by which regate was at work in the repository, or zero if none is known.
	GatedSince time.Time
	// MergedOn is the recorded Decision on which it was merged, if there is one.
	MergedOn *engine.Decision
}

// HasWorkLeft is false if an open pull request has the same head, since the status then belongs to that one.
func (e Ended) HasWorkLeft() bool {
	return HasWorkLeft(e.Snapshot.PullRequest.MergedAt, e.GatedSince, e.Snapshot.Statuses, e.Recording) && len(e.Input.Merging.SharedHead) == 0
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
	if p.Status.State == "" {
		p.Status = report.NewStatus(pull.Failure, "Merged with no decision on this commit")
	}
	p.Status.TargetURL = status.TargetURL
	if shown.Link(e.Snapshot.Statuses).Stamp == "" {
		// With no stamp to take off, a status that is later than the merge shows that it was seen.
		mark := PostStatus(p.Status)
		mark.Unrecorded, mark.Unlisted = true, true
		p.Actions = append(p.Actions, mark)
	}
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
	p := Plan{Skipped: r.Why, Status: Unjudged(pull.Failure, "Not judged: "+r.Why, own.Link{Page: r.Page}, nil)}
	if !SameStatus(shown.Status(r.Snapshot.Statuses), p.Status) {
		p.Actions = []Action{PostStatus(p.Status)}
	}
	return p
}

// FollowUp has nothing to add.
func (Refused) FollowUp([]Tried) Plan { return Plan{} }
