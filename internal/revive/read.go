package revive

import (
	"context"
	"fmt"
	"slices"

	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
)

// Read returns the planner for a pull request that has ended: a [Closed] if it
// may be waiting for upstream, and else ended itself.
func Read(ctx context.Context, client *github.Client, c *gather.Case, ended plan.Ended) (_ plan.Planner, err error) {
	if c.Input.PR.State != "closed" || !ended.HasLabel(own.ClosedLabel) && !ended.HasLabel(own.HeldLabel) {
		return ended, nil
	}
	if len(c.Snapshot.Unknown) > 0 && ended.Uncertainty() != "" {
		return nil, fmt.Errorf("cannot tell whether %s still waits: %s", c.Pull.Ref, ended.Uncertainty())
	}
	closed := Closed{Ended: ended, Update: gather.CloseOf(c.Pull, c.Input).Update, ClosedAt: c.Pull.ClosedAt}
	if !closed.mayReopen() {
		return closed, nil
	}
	if closed.Superseded, closed.Successor, err = (search{client, c}).superseded(ctx, *closed.Update); err != nil || closed.Superseded != "" {
		return closed, err
	}
	tip, err := client.Tip(ctx, c.Pull.Ref.Repo, c.Input.PR.HeadRef)
	closed.BranchExists = tip != ""
	return closed, err
}

// Due returns the closed pull requests whose outlines show that a run may have
// something to do. With an error it returns those that it could read.
func Due(ctx context.Context, s *gather.Session, repo pull.Repo, listing github.Listing) ([]*github.Pull, error) {
	closes, err := s.Closes(ctx, repo, listing.Closed)
	var due, dropped []*github.Pull
	for _, closed := range closes {
		switch {
		case closed.Update == nil:
			due = append(due, closed.Pull)
		case hasSuccessor(closed, listing.Open) || stillWaits(ctx, s, closed):
		case closed.Update.Dropped:
			dropped = append(dropped, closed.Pull)
		default:
			due = append(due, closed.Pull)
		}
	}
	// The dropped ones come last, so that their successors can still name the release.
	return append(due, dropped...), err
}

func stillWaits(ctx context.Context, s *gather.Session, closed gather.Close) bool {
	outline, err := s.Outline(ctx, closed.Pull)
	return err == nil && (outline.Broken != nil || staysClosed(closed.Update, outline.Decision))
}

// hasSuccessor reports whether a closed pull request has made way for one that is still open.
func hasSuccessor(closed gather.Close, open []*github.Pull) bool {
	return slices.ContainsFunc(open, func(p *github.Pull) bool { return p.Ref.Number == closed.Successor })
}
