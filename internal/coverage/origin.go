package coverage

import (
	"maps"
	"slices"
	"time"

	"github.com/regate-dev/regate/internal/github"
)

// clockSlack is how far apart GitHub may put a merge and the push that made it.
const clockSlack = time.Minute

// tracer finds the pull request that brought each commit to the branch.
//
// GitHub's association of commits with pull requests is not enough. A commit on
// a merge's second parent may belong to a pull request into another branch, and
// a merge commit that somebody pushed is associated like one that GitHub made.
type tracer struct {
	*history
	moveOf map[string]*github.Activity
	// origin has no entry for a direct commit.
	origin map[string]*github.MergedPull
	// traced are the commits whose origin is settled.
	traced map[string]bool
}

// trace follows the commits, which are in the order of history.recent.
func (h *history) trace(order []string) *tracer {
	t := &tracer{history: h, moveOf: h.firstMoves(), origin: map[string]*github.MergedPull{}, traced: map[string]bool{}}
	mainline := map[string]bool{}
	for c, ok := h.commits[h.tip.Commit]; ok; c, ok = h.commits[firstParent(c)] {
		mainline[c.SHA] = true
	}
	pulls := map[int]*github.MergedPull{}
	for _, sha := range order {
		for _, pull := range h.commits[sha].Pulls {
			// The base differs after the branch was renamed, or cut from another.
			if pull.Base == h.tip.Branch || mainline[pull.MergeCommit] {
				pulls[pull.Number] = &pull
			}
		}
	}
	byMerge, byHead := map[string]*github.MergedPull{}, map[string]*github.MergedPull{}
	for _, number := range slices.Sorted(maps.Keys(pulls)) {
		if pull := pulls[number]; t.mergedByGitHub(pull) {
			byMerge[pull.MergeCommit] = pull
		} else if pull.Base == h.tip.Branch {
			byHead[pull.Head] = pull
		}
	}
	for _, sha := range order {
		if pull := byMerge[sha]; pull != nil {
			t.traceMerge(pull)
		} else if pull := byHead[sha]; pull != nil {
			t.traceHead(pull)
		}
	}
	return t
}

func firstParent(c github.HistoryCommit) string {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}

// mergedByGitHub is false for a pull request that counts as merged only because
// its head reached the base in another way.
func (t *tracer) mergedByGitHub(pull *github.MergedPull) bool {
	merge, ok := t.commits[pull.MergeCommit]
	if !ok || merge.SHA == pull.Head || len(merge.Parents) > 1 && !slices.Equal(merge.Parents[1:], []string{pull.Head}) {
		return false
	}
	switch move := t.moveOf[merge.SHA]; {
	case move == nil || move.Kind == github.ActivityBranchCreation:
		return true
	case move.Kind == github.ActivityPush || move.Kind == github.ActivityForcePush:
		// A later force push seems to bring in all that came before the moves that are known.
		return pull.Base == t.tip.Branch && mergedBefore(pull, move)
	default:
		// A pull request into another branch arrives inside the merge of a later one.
		return pull.Base == t.tip.Branch || move.After == merge.SHA
	}
}

// mergedBefore reports whether a pull request was merged too early for the move to be its merge.
func mergedBefore(pull *github.MergedPull, move *github.Activity) bool {
	return pull.MergedAt.Before(move.Timestamp.Add(-clockSlack))
}

// traceMerge gives a pull request its squash commit, its rebased commits, or
// its merge commit with all that only the second parent has.
func (t *tracer) traceMerge(pull *github.MergedPull) {
	merge := t.commits[pull.MergeCommit]
	before := firstParent(merge)
	for len(merge.Parents) == 1 && t.introducedBy(before, pull) && t.moveOf[before] == t.moveOf[merge.SHA] {
		before = firstParent(t.commits[before])
	}
	t.ancestors(before, t.traced)
	for _, sha := range t.ancestors(merge.SHA, t.traced) {
		// A commit that the branch had before is not the merge's, even if a force push took it away in between.
		if move := t.moveOf[merge.SHA]; move == nil || t.moveOf[sha] == move {
			t.origin[sha] = pull
		}
	}
}

// traceHead gives a pull request its own commits, which arrived with its head.
// A merge commit that somebody made around them was never judged.
func (t *tracer) traceHead(pull *github.MergedPull) {
	move := t.moveOf[pull.Head]
	if move != nil && mergedBefore(pull, move) {
		return // it was squashed or rebased earlier, and its own commits came by another way
	}
	for _, sha := range t.ancestors(pull.Head, t.traced) {
		if move != nil && t.moveOf[sha] == move || move == nil && t.introducedBy(sha, pull) {
			t.origin[sha] = pull
		}
	}
}

func (t *tracer) introducedBy(sha string, pull *github.MergedPull) bool {
	return slices.ContainsFunc(t.commits[sha].Pulls, func(p github.MergedPull) bool { return p.Number == pull.Number })
}
