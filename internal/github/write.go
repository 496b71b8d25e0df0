package github

import (
	"context"
	"errors"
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
	status.Description = FitDescription(status.Description)
	return failed(c.rest(ctx, http.MethodPost, repo.path("statuses/%s", sha), status, nil), "post the status", "statuses: write")
}

// FitComment returns a comment's body as it is posted: cut to GitHub's limit.
func FitComment(body string) string { return text.Shorten(body, maxComment) }

// CreateComment comments on a pull request and returns the comment's id.
func (c *Client) CreateComment(ctx context.Context, ref PullRef, body string) (int64, error) {
	var comment gh.IssueComment
	err := c.rest(ctx, http.MethodPost, ref.Repo.path("issues/%d/comments", ref.Number), gh.IssueComment{Body: new(FitComment(body))}, &comment)
	return comment.GetID(), failed(err, "comment on "+ref.String(), writePulls)
}

// EditComment replaces a comment's body.
func (c *Client) EditComment(ctx context.Context, repo Repo, id int64, body string) error {
	err := c.rest(ctx, http.MethodPatch, repo.path("issues/comments/%d", id), gh.IssueComment{Body: new(FitComment(body))}, nil)
	return failed(err, "edit the comment", writePulls)
}

// DeleteComment deletes a comment. One that is already gone is no error.
func (c *Client) DeleteComment(ctx context.Context, repo Repo, id int64) error {
	return failed(unlessGone(c.rest(ctx, http.MethodDelete, repo.path("issues/comments/%d", id), nil, nil)), "delete the comment", writePulls)
}

// AddLabels adds labels to a pull request.
func (c *Client) AddLabels(ctx context.Context, ref PullRef, names ...string) error {
	if len(names) == 0 {
		return nil
	}
	err := c.rest(ctx, http.MethodPost, ref.Repo.path("issues/%d/labels", ref.Number), vars{"labels": names}, nil)
	return failed(err, "label "+ref.String(), writePulls)
}

// RemoveLabel removes a label. One that is already gone is no error.
func (c *Client) RemoveLabel(ctx context.Context, ref PullRef, name string) error {
	err := c.rest(ctx, http.MethodDelete, ref.Repo.path("issues/%d/labels/%s", ref.Number, url.PathEscape(name)), nil, nil)
	return failed(unlessGone(err), "remove a label from "+ref.String(), writePulls)
}

func unlessGone(err error) error {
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
	review := gh.PullRequestReviewRequest{CommitID: &sha, Event: new("APPROVE"), Body: new(FitComment(body))}
	return failed(c.rest(ctx, http.MethodPost, ref.path("/reviews"), review, nil), "approve "+ref.String(), writePulls)
}

// DismissReview dismisses a review, with a message that says why.
func (c *Client) DismissReview(ctx context.Context, ref PullRef, id int64, message string) error {
	path := ref.Repo.path("pulls/%d/reviews/%d/dismissals", ref.Number, id)
	err := c.rest(ctx, http.MethodPut, path, gh.PullRequestReviewDismissalRequest{Message: &message}, nil)
	return failed(err, "dismiss a review of "+ref.String(), writePulls)
}

// Close closes a pull request. GitHub cannot pin that to a head.
func (c *Client) Close(ctx context.Context, ref PullRef) error {
	return failed(c.rest(ctx, http.MethodPatch, ref.path(""), vars{"state": "closed"}, nil), "close "+ref.String(), writePulls)
}

// Reopen reopens a pull request. It fails with ErrRefused if the branch is gone
// or was rewritten after closing.
func (c *Client) Reopen(ctx context.Context, ref PullRef) error {
	return failed(c.rest(ctx, http.MethodPatch, ref.path(""), vars{"state": "open"}, nil), "reopen "+ref.String(), writePulls)
}
