package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/shown"
)

func (w *wanted) wantStatus() {
	w.status = report.Status(w.Decision)
	if others := w.Input.Merging.SharedHead; len(others) > 0 {
		self := inputs.SharedHead{Number: w.Input.PR.Number, State: w.status.State, Description: w.status.Description}
		w.status = worstStatus(append(slices.Clone(others), self))
	}
	obstacle, found := firstObstacle(w.Decision)
	if !found {
		return
	}
	w.describe("May merge, but " + obstacle.Message)
	if !obstacle.Quiet {
		w.obstacle, w.evidence = asSentences(obstacle), obstacle.URL
	}
}

// describe rewords the status, unless pull requests share it: each would overwrite the other's words.
func (w *wanted) describe(description string) {
	if len(w.Input.Merging.SharedHead) == 0 {
		w.status.Description = pull.FitDescription(description)
	}
}

// worstStatus picks the status for a commit that pull requests share. It does not depend on their order.
func worstStatus(statuses []inputs.SharedHead) pull.Status {
	order := []string{pull.Failure, pull.Pending, pull.Success}
	worst := slices.MinFunc(statuses, func(x, y inputs.SharedHead) int {
		return cmp.Or(slices.Index(order, x.State)-slices.Index(order, y.State), x.Number-y.Number)
	})
	return report.NewStatus(worst.State, fmt.Sprintf("#%d, at this commit: %s", worst.Number, worst.Description))
}

// wantLink stamps the status. The stamp covers the comment that is about to be
// written, so a run that is killed before that leaves one that does not fit.
func (w *wanted) wantLink() {
	link := own.Link{Page: cmp.Or(w.Page, w.Input.PR.URL), HeldReports: w.HeldReports, CleanReports: w.CleanReports, ReleasedAt: w.memory.Revived.At}
	switch {
	case len(w.Input.Merging.SharedHead) > 0: // one status cannot vouch for several pull requests
	case w.unfinished(), w.Volatile, w.Input.Merging.InMergeQueue, w.queueing.Due:
		link.Stamp = retryStamp(w.Digest, w.status.State)
	default:
		link.Stamp = settledStamp(w.Digest, w.status.State, w.commentBody(shown.Comments(w.Snapshot)))
	}
	w.status.TargetURL = link.String()
}

// postStatus posts the wanted status unless it is shown. The status also claims the comments that next is to create.
func (w *wanted) postStatus(shown inputs.RawStatus, next []Action) []Action {
	status, same := w.status, SameStatus(shown, w.status) && !postedByAnother(shown, w.Snapshot.Account)
	claim := slices.ContainsFunc(next, func(a Action) bool { return a.Claimed })
	if same && (!claim || own.ParseLink(shown.TargetURL).Claim == w.Input.PR.Number) {
		return nil
	}
	if claim {
		link := own.ParseLink(status.TargetURL)
		link.Claim = w.Input.PR.Number
		status.TargetURL = link.String()
	}
	action := PostStatus(status)
	// CI's progress is not worth a record.
	action.Unrecorded, action.Unlisted = shown.State == status.State, same
	return []Action{action}
}

// postedByAnother reports whether another account posted the status. It is then
// posted again, because the branch rules can require the status of one App.
func postedByAnother(status inputs.RawStatus, account string) bool {
	return status.Creator.Login != "" && status.Creator.Login != account
}

// PostStatus is the action that posts a status.
func PostStatus(status pull.Status) Action {
	return Action{Kind: Status, Detail: status.State + ": " + status.Description, Status: status, OnRefusal: Fail}
}

// SameStatus ignores which page the link leads to, its claim and its clean reports.
func SameStatus(shown inputs.RawStatus, want pull.Status) bool {
	have, need := own.ParseLink(shown.TargetURL), own.ParseLink(want.TargetURL)
	return shown.State == want.State && shown.Description == want.Description &&
		have.Stamp == need.Stamp && slices.Equal(have.HeldReports, need.HeldReports) && have.ReleasedAt.Equal(need.ReleasedAt)
}

// GroupStatus is the status of a commit of GitHub's merge queue: the worst of its pull requests'.
func GroupStatus(members []Facts, page string) pull.Status {
	var statuses []inputs.SharedHead
	for _, f := range members {
		status := report.Status(f.Decision)
		statuses = append(statuses, inputs.SharedHead{Number: f.Input.PR.Number, State: status.State, Description: status.Description})
	}
	status := worstStatus(statuses)
	// No event of the group's commit would follow when a pending hold ends.
	if status.State == pull.Pending {
		status.State = pull.Failure
	}
	status.TargetURL = page
	return status
}

// Unjudged returns a status that follows from no decision, such as an error. It has
// no stamp. It keeps the held reports of link and of the status before it, and that one's release time.
func Unjudged(state, description string, link own.Link, statuses []inputs.RawStatus) pull.Status {
	earlier := shown.Link(statuses)
	link.HeldReports = slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier.HeldReports, link.HeldReports))))
	link.ReleasedAt = earlier.ReleasedAt
	if len(link.HeldReports) > 0 || !link.ReleasedAt.IsZero() {
		link.Page = cmp.Or(link.Page, earlier.Page)
	}
	status := report.NewStatus(state, description)
	status.TargetURL = link.String()
	return status
}

// ShowsError reports whether a commit's statuses have an error already, so that this one is not to be posted.
func ShowsError(statuses []inputs.RawStatus, status pull.Status) bool {
	last := shown.Status(statuses)
	// GitHub keeps only 1,000 statuses, and a lasting failure whose words change would use them up.
	return last.State == pull.Error && (SameStatus(last, status) || len(statuses) >= 100)
}
