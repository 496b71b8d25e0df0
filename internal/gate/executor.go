package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/writes"
)

// executor is the only part of the gate that changes anything.
type executor interface {
	// records returns the store to write to, or nil for none.
	records() audit.Log
	write(ctx context.Context, t *task, action plan.Action) (written, error)
	// confirm ends the pass of each task whose pull request has changed since it was read, and asks for another.
	confirm(ctx context.Context, j *job, tasks []*task)
}

// written is what a write has made.
type written struct {
	commit    string
	commentID int64
}

var errClaimLost = errors.New("another run is creating the comment")

// dry is the executor of a dry run. Every write succeeds, and changes nothing.
type dry struct{ store audit.Log }

func (x dry) records() audit.Log                                       { return x.store }
func (dry) write(context.Context, *task, plan.Action) (written, error) { return written{}, nil }
func (dry) confirm(context.Context, *job, []*task)                     {}

// live is the executor that writes to GitHub and to the store.
type live struct {
	client *github.Client
	store  audit.Log
}

func (x live) records() audit.Log { return x.store }

func (x live) confirm(ctx context.Context, j *job, tasks []*task) {
	tasks = subset.Where(tasks, func(t *task) bool {
		wrote := plan.CountRefused(t.tried) < len(t.tried)
		_, open := t.planner.(plan.Open)
		return open && (wrote || t.hasFinal())
	})
	read := j.session.ReadOutlines(ctx, j.request.Repo, activeNumbers(tasks))
	each(tasks, func(t *task) error {
		if found, err := j.findForgottenReports(ctx, t); err != nil || found {
			t.done, t.again = true, true
			return err
		}
		// The wait for a turn to write comes first, so that nothing lies between the read and the write.
		if t.hasFinal() {
			if err := x.client.AwaitWrite(ctx); err != nil {
				return err
			}
		}
		current, err := j.isCurrent(ctx, t, read)
		t.done, t.again = !current, !current || t.plan.Provisional && plan.CountRefused(t.tried) == 0
		return err
	})
}

func (x live) write(ctx context.Context, t *task, a plan.Action) (w written, err error) {
	c, repo, head := x.client, t.Ref.Repo, t.eventHead
	if t.Input != nil {
		head = t.Input.PR.HeadSHA
	}
	switch a.Kind {
	case plan.Status:
		t.claim, err = c.PostStatus(ctx, repo, head, a.Status)
	case plan.Comment:
		w.commentID, err = x.comment(ctx, t, a)
	case plan.Merge:
		w.commit, err = x.merge(ctx, t, a.Name)
	case plan.Enqueue, plan.Reopen:
		err = writes.Send(ctx, c, t.Pull, a)
		t.again = err == nil // to say so in the status, or to judge it as an open one
	default:
		err = writes.Send(ctx, c, t.Pull, a)
	}
	return w, err
}

func (x live) comment(ctx context.Context, t *task, a plan.Action) (id int64, err error) {
	if a.Text == "" || a.ID != 0 {
		return 0, writes.Send(ctx, x.client, t.Pull, a)
	}
	if a.Claimed && !slices.ContainsFunc(t.tried, func(tried plan.Tried) bool { return tried.Claimed }) {
		statuses, err := x.client.Statuses(ctx, t.Ref.Repo, t.Input.PR.HeadSHA)
		if err != nil {
			return 0, err
		}
		if t.facts().LostClaim(statuses, t.claim) {
			return 0, errClaimLost
		}
	}
	return x.client.CreateComment(ctx, t.Ref, a.Text)
}

func (x live) merge(ctx context.Context, t *task, method string) (commit string, err error) {
	request := github.Merge{SHA: t.Input.PR.HeadSHA, Method: method}
	request.Title, request.Message = t.facts().MergeText(t.record.ID, t.landing)
	if t.Pull.Stacked {
		return x.client.MergeAsync(ctx, t.Ref, request)
	}
	return x.client.Merge(ctx, t.Ref, request)
}
