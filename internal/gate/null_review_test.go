package gate_test

import (
	"testing"

	"github.com/regate-dev/regate/internal/githubtest"
)

func TestItApprovesWhereGitHubGivesNoReviewDecision(t *testing.T) {
	w := newWorld(t, "merge: {approve: true}")
	w.repo.Configure(func(s *githubtest.Settings) { s.ActionsCanApprove = true })
	w.repo.Protect("main", githubtest.Rules{
		RequiredChecks: []string{"regate"}, Reviews: 1,
		TeamReviews: []githubtest.TeamReview{{Team: "acme/docs", Pattern: "docs/**"}},
	})
	safe := w.update("1.2.1")
	w.run(safe)
	if state := safe.State(); state.State != "merged" || len(state.Reviews) != 1 {
		t.Errorf("it is not approved and merged: %+v", state)
	}
}
