package github

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// TeamReview is a ruleset's demand for approvals from one team.
type TeamReview struct {
	Patterns  []string `json:"file_patterns"`
	Approvals int      `json:"minimum_approvals"`
}

// covers reports whether the demand is for a file. The last pattern that matches
// decides, and one that starts with ! excludes.
func (t TeamReview) covers(file inputs.RawFile) (covered bool) {
	for _, pattern := range t.Patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		if doublestar.MatchUnvalidated(strings.TrimPrefix(pattern, "/"), file.Filename) {
			covered = !excludes
		}
	}
	return covered
}

// reviewDecision stands in for GitHub's own, which can be null although a ruleset
// wants a review. It says only what is certain to block. Whether enough approvals
// come from the right people is left to GitHub, so it never says APPROVED.
func (r BranchRules) reviewDecision(s inputs.Snapshot) string {
	fromTeam := 0
	for _, team := range r.TeamReviews {
		if slices.ContainsFunc(s.Files, team.covers) {
			fromTeam = max(fromTeam, team.Approvals)
		}
	}
	if s.PullRequest.State != "open" || r.Approvals+fromTeam == 0 {
		return ""
	}
	opinions := map[inputs.RawUser]string{}
	for _, review := range s.Reviews {
		counts := review.User.Type == "Bot" || pull.CanWrite(s.Permissions[review.User.Login])
		if counts && review.State != "COMMENTED" && review.State != "PENDING" {
			opinions[review.User] = review.State
		}
	}
	approvals, byPeople := 0, 0
	for user, state := range opinions {
		switch {
		case state == "CHANGES_REQUESTED":
			return state
		case state == "APPROVED" && user.Type == "Bot": // an App is in no team
			approvals++
		case state == "APPROVED":
			approvals, byPeople = approvals+1, byPeople+1
		}
	}
	if approvals < r.Approvals || byPeople < fromTeam {
		return "REVIEW_REQUIRED"
	}
	return ""
}
