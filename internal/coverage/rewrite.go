package coverage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
)

// rewrites returns the force pushes and deletions since the period began, and
// the period's recorded merges that the branch has lost. A force push after the
// period counts, since it can change what the period seems to hold.
func (h *history) rewrites(steps map[int][]audit.Step, period audit.Period) (found []Rewrite) {
	repository := h.tip.Repo.String()
	for _, move := range h.moves {
		who := cmp.Or(move.Actor.Login, "somebody")
		switch {
		case move.Timestamp.Before(period.Since):
		case move.Kind == github.ActivityForcePush:
			what := fmt.Sprintf("%s force-pushed %s from %s to %s", who, h.tip.Branch, audit.ShortID(move.Before), audit.ShortID(move.After))
			found = append(found, Rewrite{repository, move.Timestamp, what})
		case move.Kind == github.ActivityBranchDeletion:
			found = append(found, Rewrite{repository, move.Timestamp, fmt.Sprintf("%s deleted %s at %s", who, h.tip.Branch, audit.ShortID(move.Before))})
		}
	}
	// The tip was read before the records, which may therefore have newer merges.
	pending := h.movesAfterTip()
	for _, history := range steps {
		for _, s := range history {
			merge, ok := s.Merge()
			if !ok || s.Trial || merge.Commit == "" || s.Pull.Base != h.tip.Branch || !period.Contains(merge.Time) || !strings.EqualFold(s.Pull.Repository, repository) {
				continue
			}
			if _, has := h.commits[merge.Commit]; !has && !slices.Contains(h.boundary, merge.Commit) && !pending[merge.Commit] {
				what := fmt.Sprintf("#%d was merged as %s, which %s no longer has", s.Pull.Number, audit.ShortID(merge.Commit), h.tip.Branch)
				found = append(found, Rewrite{repository, merge.Time, what})
			}
			break
		}
	}
	slices.SortFunc(found, func(x, y Rewrite) int { return cmp.Or(x.Time.Compare(y.Time), strings.Compare(x.What, y.What)) })
	return found
}

// movesAfterTip returns the commits that the branch moved to after its tip was read.
func (h *history) movesAfterTip() map[string]bool {
	later := map[string]bool{}
	if tip := slices.IndexFunc(h.moves, func(m github.Activity) bool { return m.After == h.tip.Commit }); tip > 0 {
		for _, move := range h.moves[:tip] {
			later[move.After] = true
		}
	}
	return later
}
