package trial

import (
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/subset"
)

// rewind returns an ended pull request with the facts of the moment when it
// ended. Its state stays merged or closed, and read is left unchanged.
func rewind(read *github.Pull) *github.Pull {
	p, end := new(*read), read.ClosedAt
	s := &p.Snapshot
	s.Now = end
	if s.HeadSeenAt.IsZero() || s.HeadSeenAt.After(end) {
		s.HeadSeenAt = time.Time{} // the commit's own date then counts
	}
	rewindTexts(s, p.Past)
	undoChanges(s, p.Past.Changes)
	rewindTimeline(s)
	rewindChecks(s, p.Past)
	s.PullRequest.UpdatedAt = lastActivity(s)
	// GitHub forgets whether an ended pull request merged cleanly.
	if s.PullRequest.Merged || s.PullRequest.Mergeable == nil {
		s.PullRequest.Mergeable = new(true)
	}
	if !slices.Equal(reviewVerdicts(s.Reviews), reviewVerdicts(read.Snapshot.Reviews)) {
		s.ReviewDecision = "" // it rests on reviews that came later
	}
	p.BaseTip, p.MergeState, p.Queued, p.Below, p.SharesHead = s.PullRequest.Base.SHA, "", false, nil, nil
	return p
}

// reopen makes a rewound snapshot that of the moment before its end.
func reopen(s *inputs.Snapshot) {
	pr := &s.PullRequest
	pr.State, pr.Merged, pr.MergeCommitSHA, pr.MergedBy, pr.MergedAt = "open", false, "", inputs.RawUser{}, time.Time{}
	for i, event := range slices.Backward(s.Timeline) {
		if event.Event == "closed" && event.CreatedAt.Equal(s.Now) {
			s.Timeline = slices.Delete(slices.Clone(s.Timeline), i, i+1)
			return
		}
	}
}

// reviewVerdicts returns the states of the reviews that are more than a comment.
func reviewVerdicts(reviews []inputs.RawReview) (states []string) {
	for _, review := range reviews {
		if review.State != "COMMENTED" && review.State != "PENDING" {
			states = append(states, review.State)
		}
	}
	return states
}

// rewindTexts drops later comments and reviews, and undoes later edits.
func rewindTexts(s *inputs.Snapshot, past *github.Past) {
	s.Comments = subset.Without(s.Comments, func(c inputs.RawComment) bool { return c.CreatedAt.After(s.Now) })
	s.Reviews = subset.Without(s.Reviews, func(r inputs.RawReview) bool { return r.SubmittedAt.After(s.Now) })
	if then, _, ok := revisionAt(past.Description, s.Now); ok {
		s.PullRequest.Body = then.Text
	}
	for i, comment := range s.Comments {
		if then, editor, ok := revisionAt(past.Comments[comment.ID], s.Now); ok {
			s.Comments[i].Body, s.Comments[i].EditedBy, s.Comments[i].UpdatedAt = then.Text, editor, then.At
		}
	}
	for i, review := range s.Reviews {
		if then, editor, ok := revisionAt(past.Reviews[review.ID], s.Now); ok {
			s.Reviews[i].Body, s.Reviews[i].EditedBy = then.Text, editor
		}
	}
}

// revisionAt returns the revision that stood at a time, if its text is still
// known. editor is empty for the text as it was first posted.
func revisionAt(revisions []github.Revision, at time.Time) (then github.Revision, editor string, ok bool) {
	earlier := subset.Without(revisions, func(r github.Revision) bool { return r.At.After(at) })
	if len(earlier) == 0 {
		return then, "", false
	}
	then = slices.MaxFunc(earlier, func(x, y github.Revision) int { return x.At.Compare(y.At) })
	if len(earlier) > 1 {
		editor = then.Editor
	}
	return then, editor, !then.Deleted
}

// undoChanges restores the labels, the title and the reviews that were dismissed later.
func undoChanges(s *inputs.Snapshot, changes []github.Change) {
	pr := &s.PullRequest
	for _, change := range slices.Backward(changes) {
		// Renovate closes and appends "autoclosed" to the title in one request.
		if change.Kind == github.Renamed && !change.CreatedAt.Before(s.Now) {
			pr.Title = change.PreviousTitle
		}
		if !change.CreatedAt.After(s.Now) {
			continue
		}
		switch change.Kind {
		case github.Labeled, github.Unlabeled:
			pr.Labels = subset.Without(pr.Labels, func(l inputs.RawLabel) bool { return strings.EqualFold(l.Name, change.Label.Name) })
			if change.Kind == github.Unlabeled && pr.Labels != nil {
				pr.Labels = append(pr.Labels, change.Label)
			}
		case github.Dismissed:
			if i := slices.IndexFunc(s.Reviews, func(r inputs.RawReview) bool { return r.ID == change.Review.ID }); i >= 0 {
				s.Reviews[i].State = change.PreviousReviewState
			}
		}
	}
}

// rewindTimeline drops later events, and undoes the requests and assignments among them.
func rewindTimeline(s *inputs.Snapshot) {
	pr := &s.PullRequest
	for _, event := range slices.Backward(s.Timeline) {
		if !event.CreatedAt.After(s.Now) {
			continue
		}
		switch event.Event {
		case "assigned", "unassigned":
			pr.Assignees = withMember(pr.Assignees, event.Assignee, event.Event == "unassigned")
		case "review_requested", "review_request_removed":
			pr.RequestedReviewers = withMember(pr.RequestedReviewers, event.RequestedReviewer, event.Event == "review_request_removed")
			pr.RequestedTeams = withMember(pr.RequestedTeams, event.RequestedTeam, event.Event == "review_request_removed")
		}
	}
	s.Timeline = subset.Without(s.Timeline, func(event inputs.RawEvent) bool {
		// GitHub's queue also lists as removed what it has merged.
		return event.CreatedAt.After(s.Now) || pr.Merged && event.Event == "removed_from_merge_queue"
	})
}

// withMember returns the list with or without an item. It never adds a zero one.
func withMember[T comparable](list []T, item T, member bool) []T {
	var zero T
	if list = subset.Without(list, func(other T) bool { return other == item }); member && item != zero {
		return append(list, item)
	}
	return list
}

// lastActivity stands in for GitHub's time of the last change, which the end itself has moved.
func lastActivity(s *inputs.Snapshot) time.Time {
	times := []time.Time{s.PullRequest.CreatedAt, s.HeadSeenAt}
	for _, comment := range s.Comments {
		times = append(times, comment.CreatedAt)
	}
	for _, review := range s.Reviews {
		times = append(times, review.SubmittedAt)
	}
	for _, event := range s.Timeline {
		if event.CreatedAt.Before(s.Now) {
			times = append(times, event.CreatedAt)
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}
