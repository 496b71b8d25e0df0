package coverage

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/github"
)

func day(n int) time.Time { return time.Date(2026, time.March, n, 0, 0, 0, 0, time.UTC) }

func commit(sha, parents string, pulls ...github.MergedPull) github.HistoryCommit {
	return github.HistoryCommit{SHA: sha, Parents: strings.Fields(parents), Pulls: pulls}
}

// historyOf takes the moves of main newest first.
func historyOf(moves []github.Activity, commits ...github.HistoryCommit) *history {
	h := &history{tip: github.BranchTip{Branch: "main", Commit: moves[0].After}, moves: moves, commits: map[string]github.HistoryCommit{}}
	for _, c := range commits {
		h.commits[c.SHA] = c
	}
	return h
}

func wantNumbers(t *testing.T, h *history, want map[string]int) {
	t.Helper()
	got := map[string]int{}
	for _, row := range h.rows() {
		got[row.Commit] = row.Number
	}
	if !maps.Equal(got, want) {
		t.Errorf("the commits belong to %v, want %v", got, want)
	}
}

func TestASquashedPullRequestDoesNotCoverItsCommitsWhenTheyArePushedLater(t *testing.T) {
	squashed := github.MergedPull{Number: 1, Base: "main", Head: "head", MergeCommit: "squash", MergedAt: day(1)}
	h := historyOf([]github.Activity{{Kind: github.ActivityForcePush, Before: "squash", After: "head", Timestamp: day(5)}},
		commit("root", ""), commit("head", "root", squashed))
	h.boundary = []string{"root"}
	wantNumbers(t, h, map[string]int{"head": 0})
}

func TestAPullRequestIntoAnotherBranchDoesNotCoverThisOne(t *testing.T) {
	inner := github.MergedPull{Number: 1, Base: "develop", Head: "topic", MergeCommit: "squash", MergedAt: day(2)}
	outer := github.MergedPull{Number: 2, Base: "main", Head: "squash", MergeCommit: "merge", MergedAt: day(3)}
	// The last push makes develop the first parent.
	h := historyOf([]github.Activity{
		{Kind: github.ActivityPush, Before: "merge", After: "pulled", Timestamp: day(4)},
		{Kind: "pr_merge", Before: "root", After: "merge", Timestamp: day(3)},
	}, commit("root", ""), commit("squash", "root", inner), commit("merge", "root squash", outer), commit("pulled", "squash merge"))
	wantNumbers(t, h, map[string]int{"root": 0, "squash": 2, "merge": 2, "pulled": 0})
}

func TestAMergeCommitFromBeforeTheBranchWasCreatedIsUnconfirmed(t *testing.T) {
	merged := github.MergedPull{Number: 1, Base: "master", Head: "head", MergeCommit: "merge", MergedAt: day(1)}
	for kind, want := range map[string]int{github.ActivityBranchCreation: 1, "pr_merge": 0} {
		h := historyOf([]github.Activity{{Kind: kind, After: "merge", Timestamp: day(1)}},
			commit("root", ""), commit("head", "root", merged), commit("merge", "root head", merged))
		rows := h.rows()
		rows[len(rows)-1].Class = Gated
		if got := h.unconfirmedMerges(rows); got != want {
			t.Errorf("after a %s: %d unconfirmed", kind, got)
		}
	}
}
