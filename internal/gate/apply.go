package gate

import (
	"context"
	"errors"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/writes"
)

// apply makes the writes in order, and notes how each went.
func (j *job) apply(ctx context.Context, t *task, actions ...plan.Action) error {
	for _, action := range actions {
		if action.AfterRecord {
			j.recordOutcomes(ctx, []*task{t})
			if t.Err != nil {
				return t.Err
			}
		}
		result, err := j.executor.write(ctx, t, action)
		switch {
		case errors.Is(err, writes.ErrNotNeeded):
			continue
		case errors.Is(err, errClaimLost):
			t.done, t.Retry = true, pull.PollAfter(j.Client.Now())
			return nil
		}
		j.note(t, action, result, err)
		refused := github.IsPermanentRefusal(err) || errors.Is(err, pull.ErrBlocked) || errors.Is(err, pull.ErrConflict)
		if err != nil && (!refused || action.OnRefusal == plan.Fail) {
			return err
		}
		tried := plan.Tried{Action: action, CommentID: result.commentID}
		if refused {
			tried.Refusal, tried.Forbidden = err.Error(), github.IsForbidden(err)
		}
		t.tried = append(t.tried, tried)
		switch {
		case refused && action.OnRefusal == plan.Warn:
			j.log(t).WithField("action", action.Kind).Warn(err)
		case refused && action.OnRefusal == plan.Stop:
			t.stop(action.Kind)
			return nil
		}
	}
	return nil
}

// note lists a write in the result, and keeps it for the record.
func (j *job) note(t *task, action plan.Action, result written, err error) {
	done := audit.Action{Kind: action.Kind, Detail: action.Detail, Commit: result.commit}
	log := j.log(t).WithField("action", action.Kind).WithField("dry_run", j.DryRun)
	if err != nil {
		done.Error, log = err.Error(), log.WithError(err)
	}
	log.Debug(action.Kind + " " + action.Detail)
	if !action.Unlisted || err != nil {
		t.Actions = append(t.Actions, done)
	}
	if !action.Unrecorded || err != nil {
		t.keepForRecord(done)
	}
}

// stop drops the rest of the plan, and records its untried intents as failed.
func (t *task) stop(refused string) {
	t.stopped = true
	for _, kind := range t.plan.Intents {
		if _, tried := plan.Find(t.tried, kind); !tried {
			t.keepForRecord(audit.Action{Kind: kind, Error: "not tried, since GitHub refused the " + refused + " before it"})
		}
	}
}

func (t *task) hasFinal() bool { return t.plan.Final.Kind != "" && !t.stopped }

// applyActions applies all but the final action.
func (j *job) applyActions(ctx context.Context, t *task) error {
	if err := j.apply(ctx, t, t.plan.Actions...); err != nil || t.hasFinal() {
		return err
	}
	return j.followUp(ctx, t)
}

// applyFinal merges, closes or the like. If GitHub has it wait, it reads the pull request again first.
func (j *job) applyFinal(ctx context.Context, t *task) error {
	if !t.hasFinal() {
		return nil
	}
	rechecked := github.WithRecheck(ctx, func(ctx context.Context) (bool, error) { return j.isCurrent(ctx, t, j.Client.Outline) })
	switch err := j.apply(rechecked, t, t.plan.Final); {
	case errors.Is(err, pull.ErrMoved):
		t.done, t.again = true, true
	case errors.Is(err, pull.ErrNotReady):
		t.done, t.Retry = true, pull.PollAfter(j.Client.Now())
	case err != nil:
		return err
	}
	merge, _ := plan.Find(t.tried, plan.Merge)
	t.mergeRefusal = merge.Refusal
	return j.followUp(ctx, t)
}

// followUp applies what the outcomes call for, such as telling of a refusal, until nothing new does.
func (j *job) followUp(ctx context.Context, t *task) error {
	for len(t.tried) > 0 && !t.done {
		next := t.planner.FollowUp(t.tried)
		t.Obstacle = next.Obstacle
		before := len(t.tried)
		if err := j.apply(ctx, t, plan.Untried(next.Actions, t.tried)...); err != nil || len(t.tried) == before {
			return err
		}
	}
	return nil
}
