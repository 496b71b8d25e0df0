// Package writes sends the planned actions that need nothing of the run but the
// pull request. The gate's executor sends those that make something: a status, a new comment, a merge.
package writes

import (
	"context"
	"errors"
	"fmt"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
)

// ErrNotNeeded is the error of a write that was left out.
var ErrNotNeeded = errors.New("a last look shows that the write must not be made")

// Send makes one write to a pull request, as that was read.
func Send(ctx context.Context, c *github.Client, read *github.Pull, a plan.Action) error {
	ref, pr := read.Ref, read.Snapshot.PullRequest
	switch a.Kind {
	case plan.Comment:
		if a.Text == "" {
			return c.DeleteComment(ctx, ref.Repo, a.ID)
		}
		return c.EditComment(ctx, ref.Repo, a.ID, a.Text)
	case plan.Label:
		return c.AddLabel(ctx, ref, a.Name)
	case plan.Unlabel:
		return c.RemoveLabel(ctx, ref, a.Name)
	case plan.AskRebase:
		if a.Name != "" {
			return c.AddLabel(ctx, ref, a.Name)
		}
		_, err := c.CreateComment(ctx, ref, a.Text)
		return err
	case plan.RequestReview:
		return c.RequestReview(ctx, ref, a.Name)
	case plan.Assign:
		return c.Assign(ctx, ref, a.Name)
	case plan.Approve:
		return c.Approve(ctx, ref, pr.Head.SHA, a.Text)
	case plan.Dismiss:
		return c.DismissReview(ctx, ref, a.ID, a.Text)
	case plan.Enqueue:
		return c.Enqueue(ctx, read)
	case plan.Dequeue:
		return c.Dequeue(ctx, read)
	case plan.UpdateBranch:
		return c.UpdateBranch(ctx, ref, pr.Head.SHA)
	case plan.DeleteBranch:
		inUse, err := c.DeleteUnusedBranch(ctx, ref.Repo, a.Name, pr.Head.SHA)
		if inUse {
			return ErrNotNeeded
		}
		return err
	case plan.RestoreBranch:
		if err := c.CreateBranch(ctx, ref.Repo, a.Name, pr.Head.SHA); !errors.Is(err, pull.ErrMoved) {
			return err
		}
		return ErrNotNeeded
	case plan.Close:
		return c.Close(ctx, ref)
	case plan.Reopen:
		return c.Reopen(ctx, ref)
	case plan.Rename:
		return c.AppendToTitle(ctx, ref, pr.Title, a.Text)
	}
	return fmt.Errorf("there is no action %q", a.Kind)
}
