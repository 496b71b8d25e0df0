package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/text"
)

const (
	maxDescription = 140
	maxComment     = 65536
	writePulls     = "pull-requests: write"
)

// Status is a commit status to post.
type Status struct {
	Context string `json:"context"`
	// State is success, pending, failure or error.
	State       string `json:"state"`
	Description string `json:"description,omitempty"`
	TargetURL   string `json:"target_url,omitempty"`
}

// FitDescription returns a status's description as SetStatus posts it: one line
// of at most 140 characters, none of four bytes, which GitHub refuses.
func FitDescription(description string) string {
	return text.Shorten(text.Line(strings.Map(func(r rune) rune {
		if r > 0xffff {
			return -1
		}
		return r
	}, description)), maxDescription)
}

// SetStatus posts a status on a commit. GitHub accepts only 1,000 for one commit
// and context, so callers post only what changed.
func (c *Client) SetStatus(ctx context.Context, repo Repo, sha string, status Status) error {
	err := errorOf(c.api.Repositories.CreateStatus(ctx, repo.Owner, repo.Name, sha, &gh.RepoStatus{
		Context: &status.Context, State: &status.State,
		Description: optional(FitDescription(status.Description)), TargetURL: optional(status.TargetURL),
	}))
	return failed(err, "post the status", "statuses: write")
}

// optional leaves an empty text out of a request.
func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

// FitComment returns a comment's body as it is posted: cut to GitHub's limit.
func FitComment(body string) string { return text.Shorten(body, maxComment) }

// CreateComment comments on a pull request and returns the comment's id.
func (c *Client) CreateComment(ctx context.Context, ref PullRef, body string) (int64, error) {
	comment, err := result(c.api.Issues.CreateComment(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, &gh.IssueComment{Body: new(FitComment(body))}))
	return comment.GetID(), failed(err, "comment on "+ref.String(), writePulls)
}

// EditComment replaces a comment's body.
func (c *Client) EditComment(ctx context.Context, repo Repo, id int64, body string) error {
	err := errorOf(c.api.Issues.EditComment(ctx, repo.Owner, repo.Name, id, &gh.IssueComment{Body: new(FitComment(body))}))
	return failed(err, "edit the comment", writePulls)
}

// DeleteComment deletes a comment. One that is already gone is no error.
func (c *Client) DeleteComment(ctx context.Context, repo Repo, id int64) error {
	_, err := c.api.Issues.DeleteComment(ctx, repo.Owner, repo.Name, id)
	return failed(ignoreNotFound(restError(err)), "delete the comment", writePulls)
}

// AddLabels adds labels to a pull request. To add one that the repository lacks
// takes `issues: write`; without that it adds the others, and fails with ErrRefused.
func (c *Client) AddLabels(ctx context.Context, ref PullRef, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	// go-github's method sends a bare list, which GitHub's API description no longer has.
	_, err := c.request(ctx, http.MethodPost, ref.Repo.path("issues/%d/labels", ref.Number), vars{"labels": names}, nil)
	if !answerOf(err).says("permission to create labels") {
		return failed(err, "label "+ref.String(), writePulls)
	}
	if len(names) == 1 {
		answerOf(err).Remedy = "under `permissions:` in .github/workflows/regate.yml change `issues: read` to `issues: write`, " +
			"or give regate's App that permission, or create the label by hand"
		return failed(err, fmt.Sprintf("create the label %q for %s", names[0], ref), "")
	}
	var first error
	for _, name := range names {
		if err = c.AddLabels(ctx, ref, name); err != nil && !RefusedForGood(err) {
			return err
		}
		first = cmp.Or(first, err)
	}
	return first
}

// RemoveLabel removes a label. One that is already gone is no error.
func (c *Client) RemoveLabel(ctx context.Context, ref PullRef, name string) error {
	// go-github puts the name in the path as it is.
	_, err := c.api.Issues.RemoveLabelForIssue(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, url.PathEscape(name))
	return failed(ignoreNotFound(restError(err)), "remove a label from "+ref.String(), writePulls)
}

func ignoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// Approve approves the commit sha of a pull request, whatever its head is by now.
func (c *Client) Approve(ctx context.Context, ref PullRef, sha, body string) error {
	if sha == "" {
		return errUnpinned
	}
	review := &gh.PullRequestReviewRequest{CommitID: &sha, Event: new("APPROVE"), Body: new(FitComment(body))}
	return failed(errorOf(c.api.PullRequests.CreateReview(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, review)), "approve "+ref.String(), writePulls)
}

// DismissReview dismisses a review, with a message that says why.
func (c *Client) DismissReview(ctx context.Context, ref PullRef, id int64, message string) error {
	err := errorOf(c.api.PullRequests.DismissReview(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, id, &gh.PullRequestReviewDismissalRequest{Message: &message}))
	return failed(err, "dismiss a review of "+ref.String(), writePulls)
}

// Close closes a pull request. GitHub cannot pin that to a head.
func (c *Client) Close(ctx context.Context, ref PullRef) error {
	return failed(c.editPull(ctx, ref, &gh.PullRequest{State: new("closed")}), "close "+ref.String(), writePulls)
}

// Reopen reopens a pull request. It fails with ErrRefused if the branch is gone
// or was rewritten after closing.
func (c *Client) Reopen(ctx context.Context, ref PullRef) error {
	return failed(c.editPull(ctx, ref, &gh.PullRequest{State: new("open")}), "reopen "+ref.String(), writePulls)
}

func (c *Client) editPull(ctx context.Context, ref PullRef, change *gh.PullRequest) error {
	return errorOf(c.api.PullRequests.Edit(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, change))
}
