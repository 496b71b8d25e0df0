package coverage

import (
	"context"
	"errors"
	"time"

	"github.com/regate-dev/regate/internal/pull"

	"github.com/regate-dev/regate/internal/github"
)

// history is the part of a branch that landed from some time on, and a little more.
//
// A commit's own date says nothing of when it landed, so the part is bounded by
// commits that GitHub saw on the branch before that time.
type history struct {
	tip     github.BranchTip
	commits map[string]github.HistoryCommit
	// moves are newest first. hasMoves is false if the server keeps none.
	moves    []github.Activity
	hasMoves bool
	// earlier are the bounding commits.
	earlier []string
}

func readHistory(ctx context.Context, client *github.Client, tip github.BranchTip, since time.Time, progress func(commits int)) (*history, error) {
	moves, err := client.BranchActivity(ctx, tip, since)
	if err != nil && !errors.Is(err, pull.ErrNotFound) {
		return nil, err
	}
	h := &history{tip: tip, commits: map[string]github.HistoryCommit{}, moves: moves, hasMoves: len(moves) > 0}
	for _, move := range moves {
		if move.Timestamp.Before(since) {
			h.earlier = append(h.earlier, move.After)
		}
	}
	err = client.WalkHistory(ctx, tip, func(page []github.HistoryCommit) bool {
		for _, c := range page {
			h.commits[c.SHA] = c
			for _, pull := range c.Pulls {
				if pull.MergeCommit == c.SHA && pull.Base == tip.Branch && pull.MergedAt.Before(since) {
					h.earlier = append(h.earlier, c.SHA)
				}
			}
		}
		progress(len(h.commits))
		_, complete := h.recent()
		return !complete
	})
	if _, complete := h.recent(); err == nil && !complete {
		err = errors.New("GitHub's history of " + tip.Repo.String() + " ended before its first commit; try again")
	}
	return h, err
}

// recent returns the commits that landed after the bounding ones, parents
// first, and whether all of them have been read.
func (h *history) recent() (order []string, complete bool) {
	seen := map[string]bool{}
	for _, sha := range h.earlier {
		h.ancestors(sha, seen)
	}
	order = h.ancestors(h.tip.Commit, seen)
	for _, sha := range order {
		if _, read := h.commits[sha]; !read {
			return nil, false
		}
	}
	return order, true
}

// ancestors returns sha and its ancestors, parents first and first parents
// before the others. It stops at those in seen, and adds the rest to it.
func (h *history) ancestors(sha string, seen map[string]bool) (order []string) {
	var visit func(string)
	visit = func(sha string) {
		if seen[sha] {
			return
		}
		seen[sha] = true
		for _, parent := range h.commits[sha].Parents {
			visit(parent)
		}
		order = append(order, sha)
	}
	visit(sha)
	return order
}

// firstMoves returns the move that first brought each commit to the branch, where that is known.
func (h *history) firstMoves() map[string]*github.Activity {
	first, seen := map[string]*github.Activity{}, map[string]bool{}
	for i := len(h.moves) - 1; i >= 0; i-- {
		h.ancestors(h.moves[i].Before, seen)
		for _, sha := range h.ancestors(h.moves[i].After, seen) {
			first[sha] = &h.moves[i]
		}
	}
	return first
}
