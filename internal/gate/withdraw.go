package gate

import (
	"cmp"
	"context"
	"errors"

	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/shown"
)

// withdraw posts the error status after a run has failed, so that a green one
// does not stand on facts that may have changed.
func (j *job) withdraw(ctx context.Context, t *task) {
	t.Retry = pull.Retry{}
	_, merged := t.Did(plan.Merge)
	_, closed := t.Did(plan.Close)
	if merged || closed || t.Skipped != "" {
		return
	}
	// A cancelled run may have made way for a newer one, whose hold says more than an error.
	onlyGreen := errors.Is(ctx.Err(), context.Canceled)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	head, link := t.eventHead, own.Link{Page: j.page(t.Ref)}
	if t.Input != nil {
		head = t.Input.PR.HeadSHA
	}
	if current, err := j.Client.OpenHead(ctx, t.Ref); err == nil {
		head = current
	}
	if t.held.HeadSHA == head && len(t.held.Names) > 0 {
		link = own.Link{Page: cmp.Or(link.Page, t.Input.PR.URL), HeldReports: t.held.Names}
	}
	if head != "" {
		j.postError(ctx, &t.Result, head, onlyGreen, link)
	}
}

// postError posts a result's error on a commit. With onlyGreen it replaces only a success.
func (j *job) postError(ctx context.Context, result *Result, sha string, onlyGreen bool, link own.Link) {
	statuses, err := j.Client.Statuses(ctx, result.Ref.Repo, sha)
	status := plan.Unjudged(pull.Error, "regate failed: "+result.Err.Error(), link, statuses)
	switch {
	case plan.ShowsError(statuses, status):
		result.Status = status
	case !onlyGreen || err != nil || shown.Status(statuses).State == pull.Success:
		_ = j.post(ctx, result, sha, status) // the result lists a failure among its actions
	}
}

// post sets a status that follows from no plan of the pull request's own.
func (j *job) post(ctx context.Context, result *Result, sha string, status pull.Status) error {
	t := &task{Result: Result{Ref: result.Ref}, eventHead: sha}
	err := j.apply(ctx, t, plan.PostStatus(status))
	result.Status, result.Actions = status, append(result.Actions, t.Actions...)
	return err
}
