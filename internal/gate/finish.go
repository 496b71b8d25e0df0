package gate

import (
	"context"
	"errors"
	"strconv"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/report"
)

func (p *pass) review(ctx context.Context) error {
	for _, id := range p.dismiss {
		err := p.try(actDismiss, "its own approval", func() error {
			return p.Client.DismissReview(ctx, p.Ref, id, "No rule allows this pull request any more.")
		})
		if err != nil {
			return err
		}
	}
	if !p.approve {
		return nil
	}
	return p.try(actApprove, "", func() error {
		return p.Client.Approve(ctx, p.Ref, p.Input.PR.HeadSHA, own.Marker+"\n"+report.Approval(p.Decision.Findings))
	})
}

// finish takes the final action, and reports whether another pass must follow.
func (p *pass) finish(ctx context.Context) (again bool, err error) {
	switch p.final {
	case "":
		return false, nil
	case actClose:
		err = p.close(ctx)
	case actUpdateBranch:
		err = p.write(actUpdateBranch, "", noCommit(func() error { return p.Client.UpdateBranch(ctx, p.Ref, p.Input.PR.HeadSHA) }))
	case actEnqueue:
		err = p.write(actEnqueue, "", noCommit(func() error { return p.Client.Enqueue(ctx, p.Pull) }))
		again = err == nil && !p.DryRun // to say so in the status
	case actMerge:
		err = p.merge(ctx)
	}
	if errors.Is(err, github.ErrMoved) {
		return true, nil
	}
	p.ended = p.ended || (err == nil && p.final == actClose)
	if err := p.bear(err); err != nil {
		return false, err
	}
	return again, p.reportRefusal(ctx)
}

func (p *pass) merge(ctx context.Context) error {
	pr, settings := p.Input.PR, p.Settings.Merge
	values := map[string]string{
		"title": pr.Title, "number": strconv.Itoa(pr.Number), "body": pr.Body, "author": pr.Author,
		"head_sha": pr.HeadSHA, "record": p.record.ID,
	}
	if notes := p.Input.ReleaseNotes; len(notes) > 0 && !notes[0].None {
		values["release_note"] = notes[0].Text
	}
	request := github.Merge{SHA: pr.HeadSHA, Method: p.method(), Title: settings.CommitTitle.Fill(values), Message: settings.CommitMessage.Fill(values)}
	if err := p.prepareLanding(ctx, &request, values); err != nil {
		return err
	}
	send := p.Client.Merge
	if p.Pull.Stacked {
		send = p.Client.MergeAsync
	}
	if err := p.write(actMerge, request.Method, func() (string, error) { return send(ctx, p.Ref, request) }); err != nil {
		return err
	}
	p.ended = true
	return p.deleteBranch(ctx)
}

// deleteBranch leaves a branch that has moved on, or that other pull requests
// use: deleting it would lose commits, or close them.
func (p *pass) deleteBranch(ctx context.Context) error {
	pr, repo := p.Input.PR, p.Ref.Repo
	if !p.Settings.Merge.DeleteBranch || p.Pull.DeletesBranch || pr.Fork || pr.HeadRef == pr.DefaultBranch || len(p.Pull.SharesHead) > 0 {
		return nil
	}
	above, err := p.Client.FindByBase(ctx, repo, pr.HeadRef)
	if err != nil || len(above) > 0 {
		return err
	}
	if tip, err := p.Client.Tip(ctx, repo, pr.HeadRef); err != nil || tip != pr.HeadSHA {
		return err
	}
	err = p.write(actDeleteBranch, pr.HeadRef, noCommit(func() error { return p.Client.DeleteBranch(ctx, repo, pr.HeadRef) }))
	if errors.Is(err, github.ErrRefused) {
		p.Log.Warn(err) // it is merged, so there is nobody left to tell
		return nil
	}
	return err
}
