package coverage

import (
	"context"
	"errors"
	"time"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
)

// history is the part of a branch that landed from some time on, and a little more.
//
// A commit's own date says nothing of when it landed, so the part is bounded by
// commits that GitHub saw on the branch before that time.
type history struct {
	tip     github.BranchTip
	commits map[string]github.HistoryCommit
	// moves are the pushes and merges that moved the branch, newest first. Some servers keep none.
	moves []github.Activity
	// boundary has the commits that were on the branch before that time.
	boundary []string
}

func readHistory(ctx context.Context, client *github.Client, tip github.BranchTip, since time.Time, progress func(commits int)) (*history, error) {
	moves, err := client.BranchActivity(ctx, tip, since)
	if err != nil && !errors.Is(err, pull.ErrNotFound) {
		return nil, err
	}
	h := &history{tip: tip, commits: map[string]github.HistoryCommit{}, moves: moves}
	for _, move := range moves {
		if move.Timestamp.Before(since) {
			h.boundary = append(h.boundary, move.After)
		}
	}
	err = client.WalkHistory(ctx, tip, func(page []github.HistoryCommit) bool {
		for _, c := range page {
			h.commits[c.SHA] = c
			for _, pull := range c.Pulls {
				if pull.MergeCommit == c.SHA && pull.Base == tip.Branch && pull.MergedAt.Before(since) {
					h.boundary = append(h.boundary, c.SHA)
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

// recent returns the commits that landed after the boundary, parents
// first, and whether all of them have been read.
func (h *history) recent() (order []string, complete bool) {
	seen := map[string]bool{}
	for _, sha := range h.boundary {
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

// rows returns a row for each recent commit, parents first. Those of pull requests are yet to be classified.
func (h *history) rows() []Row {
	order, _ := h.recent()
	t := h.trace(order)
	rows, landed := make([]Row, len(order)), map[string]time.Time{}
	for i, sha := range order {
		c := h.commits[sha]
		row := Row{Repository: h.tip.Repo.String(), Branch: h.tip.Branch, Commit: sha, Change: sha, Class: Direct, Title: c.Headline, Author: c.Author}
		if pull := t.origin[sha]; pull != nil {
			row.Class, row.Change, row.Title, row.Author = Unjudged, pull.MergeCommit, pull.Title, pull.Author
			row.MergedAt, row.MergedBy, row.Approvers = pull.MergedAt, pull.MergedBy, pull.Approvers
			row.Number, row.URL, row.Base, row.HeadSHA = pull.Number, pull.URL, pull.Base, pull.Head
		} else if move := t.moveOf[sha]; move != nil {
			row.Change, row.MergedAt, row.MergedBy = move.After, move.Timestamp, move.Actor.Login
		} else {
			// Whatever a commit claims, it did not land before its parents.
			row.MergedAt = c.Date
			for _, parent := range c.Parents {
				if landed[parent].After(row.MergedAt) {
					row.MergedAt = landed[parent]
				}
			}
		}
		rows[i], landed[sha] = row, row.MergedAt
	}
	return rows
}

// unconfirmedMerges counts the rows' merge commits that pass as gated or waived though
// the branch's moves do not show that GitHub made them.
func (h *history) unconfirmedMerges(rows []Row) (count int) {
	moveOf := h.firstMoves()
	for _, row := range rows {
		isMerge := row.Commit == row.Change && row.Commit != row.HeadSHA && len(h.commits[row.Commit].Parents) > 1
		if move := moveOf[row.Commit]; isMerge && !row.Class.IsBypass() && (move == nil || move.Kind == github.ActivityBranchCreation) {
			count++
		}
	}
	return count
}
