package gate

import (
	"context"
	"slices"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/revive"
)

// activeNumbers lists the pull requests of the tasks that are still active.
func activeNumbers(tasks []*task) (numbers []int) {
	for _, t := range tasks {
		if t.active() {
			numbers = append(numbers, t.Ref.Number)
		}
	}
	return numbers
}

func (j *job) decide(ctx context.Context, t *task, read gather.Reader) error {
	fresh, err := read(ctx, t.Ref)
	if err != nil {
		return err
	}
	fresh.Snapshot.Memory.Reports = t.held
	c, err := j.session.DecideRead(ctx, fresh, j.request.reports[t.Ref.Number])
	if c != nil {
		// Should the head move, the report files still describe the commit that was read first.
		t.Case, j.request.reports[t.Ref.Number] = *c, c.Reports()
	}
	return err
}

func (r Result) facts() plan.Facts {
	if r.Input == nil {
		return plan.Facts{}
	}
	return plan.Facts{Snapshot: r.Snapshot, Input: r.Input, Decision: r.Decision, Settings: r.Settings}
}

// plannerFor reads what planning needs beside the Snapshot.
func (j *job) plannerFor(ctx context.Context, t *task) (_ plan.Planner, err error) {
	switch facts := t.facts(); {
	case t.Input.PR.State != "open":
		ended := plan.Ended{Facts: facts, Recording: j.Store != nil, GatedSince: j.request.GatedSince}
		t.Skipped = ended.Plan().Skipped // an ended pull request keeps its status, whatever fails
		if ended.HasWorkLeft() {
			if ended.MergedOn, err = j.recordEnd(ctx, t); err != nil {
				return nil, err
			}
		}
		return revive.Read(ctx, j.Client, &t.Case, ended)
	case t.Input.PR.BaseRef == audit.Branch:
		// Its merge would damage the records, and each record of it would move its base.
		return plan.Refused{Facts: facts, Page: j.page(t.Ref), Why: "its base, " + audit.Branch + ", holds regate's records and takes no pull requests"}, nil
	}
	t.Skipped = ""
	open := plan.Open{Facts: t.facts(), Page: j.page(t.Ref), Landing: t.landing}
	if open.HeldReports, open.CleanReports, err = t.ClassifyReports(ctx); err != nil {
		return nil, err
	}
	t.held = inputs.RawHeldReports{HeadSHA: t.Input.PR.HeadSHA, Names: open.HeldReports}
	outline, err := j.session.Outline(ctx, t.Pull)
	if err != nil {
		return nil, err
	}
	open.Digest, open.Volatile = outline.Digest(), t.Volatile(outline)
	return open, j.recordReopening(ctx, t)
}

// findForgottenReports checks a green status against the head's earlier ones. A faster
// run may have found a report that holds, and this run has then overwritten its status.
func (j *job) findForgottenReports(ctx context.Context, t *task) (found bool, err error) {
	if t.Status.State != pull.Success {
		return false, nil
	}
	statuses, err := j.Client.Statuses(ctx, t.Ref.Repo, t.Input.PR.HeadSHA)
	forgotten := t.planner.(plan.Open).ForgottenReports(statuses)
	t.held.Names = slices.Concat(t.held.Names, forgotten)
	return len(forgotten) > 0, err
}

// isCurrent reads the pull request once more, and compares it with what was judged and written.
func (j *job) isCurrent(ctx context.Context, t *task, read gather.Reader) (bool, error) {
	fresh, err := read(ctx, t.Ref)
	if err != nil {
		return false, err
	}
	outline, err := j.session.Outline(ctx, fresh)
	if err != nil {
		return false, err
	}
	current := t.planner.(plan.Open).IsCurrent(outline.Digest(), &fresh.Snapshot, t.Status, t.tried)
	if !current || t.landing == nil || t.plan.Final.Kind != plan.Merge {
		return current, nil
	}
	// GitHub can pin a merge's head, but not its base.
	tip, err := j.Client.Tip(ctx, t.Ref.Repo, t.landing.Base)
	return tip == t.landing.Tip, err
}
