//go:build !noserver

package server

import (
	"testing"

	"github.com/regate-dev/regate/internal/audit"
)

func TestAPullRequestGoesFromOpenedToMerged(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		repo := w.repo("app", merges)
		early := open(repo)
		w.app.Webhooks() // it was opened before the server was there
		w.start()
		w.shows(early, "pending", "approval")

		pr := open(repo)
		w.shows(pr, "pending", "approval")
		pr.Approve("reviewer")
		w.settle()
		if state := pr.State(); state.MergedBy != "gate[bot]" || early.Merged() {
			t.Errorf("merged by %q", state.MergedBy)
		}
		if problems := w.problems(); problems != "" {
			t.Error(problems)
		}
		w.verify(audit.Trust{})
	})
}
