package plan

import (
	"slices"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/subset"
)

func (w *wanted) ownReviews() []inputs.RawReview {
	return subset.Where(w.Snapshot.Reviews, func(r inputs.RawReview) bool { return r.User.Login == w.Snapshot.Account && own.Text(r.Body) })
}

// holdsDespiteApproval reports whether a finding would still hold after regate's own approval.
func holdsDespiteApproval(f engine.Finding) bool { return f.Blocks() && !f.Approve }

// wantApproval approves when only that is missing. After a dismissal it waits for /regate retry.
func (w *wanted) wantApproval() {
	w.approve = w.Decision.Verdict == engine.VerdictHold && !slices.ContainsFunc(w.Decision.Findings, holdsDespiteApproval)
	for _, review := range w.ownReviews() {
		switch {
		case !w.approve || review.CommitID != w.Input.PR.HeadSHA:
		case review.State == "APPROVED":
			w.approve = false
		case review.State == "DISMISSED" && !w.lastRetry().After(review.SubmittedAt):
			w.approve, w.obstacle = false, "Its approval of this commit was dismissed. Approve it yourself, or comment `/regate retry`."
		}
	}
}

func (w *wanted) giveApproval() []Action {
	if !w.approve {
		return nil
	}
	return []Action{{Kind: Approve, Text: own.Marker + "\n" + report.Approval(w.Decision.Findings)}}
}

// dismissReviews dismisses the stale reviews that the Decision names, and regate's
// own approval once no rule allows the pull request.
func (w *wanted) dismissReviews() (actions []Action) {
	allowed := slices.ContainsFunc(w.Decision.Findings, func(f engine.Finding) bool { return f.Effect == engine.EffectAllow })
	for _, review := range w.ownReviews() {
		if review.State == "APPROVED" && !allowed && len(w.Input.Unknown) == 0 {
			actions = append(actions, Action{Kind: Dismiss, Detail: "its own approval", ID: review.ID, Text: "No rule allows this pull request any more."})
		}
	}
	for _, stale := range w.Decision.DismissReviews {
		if !slices.ContainsFunc(actions, func(a Action) bool { return a.ID == stale.ID }) {
			actions = append(actions, Action{Kind: Dismiss, Detail: "the review of " + stale.Author, ID: stale.ID, Text: stale.Message})
		}
	}
	return actions
}

// requestReviews asks one by one, since GitHub refuses a whole request for one name that it cannot ask.
func (w *wanted) requestReviews() (actions []Action) {
	for _, name := range w.Decision.Reviewers {
		actions = append(actions, Action{Kind: RequestReview, Detail: name, Name: name})
	}
	return actions
}

func (w *wanted) assign() (actions []Action) {
	for _, login := range w.Decision.Assignees {
		actions = append(actions, Action{Kind: Assign, Detail: login, Name: login})
	}
	return actions
}
