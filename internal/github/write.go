package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

const writePulls = "pull-requests: write"

// CreateComment comments on a pull request and returns the comment's id.
func (c *Client) CreateComment(ctx context.Context, ref pull.Ref, body string) (int64, error) {
	comment, err := result(c.api.Issues.CreateComment(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, &gh.IssueComment{Body: new(pull.FitComment(body))}))
	return comment.GetID(), failed(err, "comment on "+ref.String(), writePulls)
}

// EditComment replaces a comment's body.
func (c *Client) EditComment(ctx context.Context, repo pull.Repo, id int64, body string) error {
	err := errorOf(c.api.Issues.EditComment(ctx, repo.Owner, repo.Name, id, &gh.IssueComment{Body: new(pull.FitComment(body))}))
	return failed(err, "edit the comment", writePulls)
}

// DeleteComment deletes a comment. One that is already gone is no error.
func (c *Client) DeleteComment(ctx context.Context, repo pull.Repo, id int64) error {
	_, err := c.api.Issues.DeleteComment(ctx, repo.Owner, repo.Name, id)
	return failed(ignoreNotFound(restError(err)), "delete the comment", writePulls)
}

// AddLabel adds a label to a pull request. To add one that the repository lacks takes `issues: write`.
func (c *Client) AddLabel(ctx context.Context, ref pull.Ref, name string) error {
	// go-github's method sends a bare list, which GitHub's API description no longer has.
	_, err := c.request(ctx, http.MethodPost, repoPath(ref.Repo, "issues/%d/labels", ref.Number), vars{"labels": []string{name}}, nil)
	if e := answerOf(err); e.says("permission to create labels") {
		e.Remedy = "under `permissions:` in .github/workflows/regate.yml change `issues: read` to `issues: write`, " +
			"or give regate's App that permission, or create the label by hand"
		return failed(err, fmt.Sprintf("create the label %q for %s", name, ref), "")
	}
	return failed(err, "label "+ref.String(), writePulls)
}

// RemoveLabel removes a label. One that is already gone is no error.
func (c *Client) RemoveLabel(ctx context.Context, ref pull.Ref, name string) error {
	// go-github puts the name in the path as it is.
	_, err := c.api.Issues.RemoveLabelForIssue(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, url.PathEscape(name))
	return failed(ignoreNotFound(restError(err)), "remove a label from "+ref.String(), writePulls)
}

func ignoreNotFound(err error) error {
	if errors.Is(err, pull.ErrNotFound) {
		return nil
	}
	return err
}

// Approve approves the commit sha of a pull request, whatever its head is by now.
func (c *Client) Approve(ctx context.Context, ref pull.Ref, sha, body string) error {
	if sha == "" {
		return errUnpinned
	}
	review := &gh.PullRequestReviewRequest{CommitID: &sha, Event: new("APPROVE"), Body: new(pull.FitComment(body))}
	return failed(errorOf(c.api.PullRequests.CreateReview(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, review)), "approve "+ref.String(), writePulls)
}

// DismissReview dismisses a review, with a message that says why.
func (c *Client) DismissReview(ctx context.Context, ref pull.Ref, id int64, message string) error {
	err := errorOf(c.api.PullRequests.DismissReview(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, id, &gh.PullRequestReviewDismissalRequest{Message: &message}))
	return failed(err, "dismiss a review of "+ref.String(), writePulls)
}

// RequestReview asks a login, or a team as org/team, for a review.
func (c *Client) RequestReview(ctx context.Context, ref pull.Ref, name string) error {
	request := gh.ReviewersRequest{Reviewers: []string{name}}
	org, team, isTeam := strings.Cut(name, "/")
	if isTeam {
		request = gh.ReviewersRequest{TeamReviewers: []string{team}}
	}
	var err error
	if isTeam && !strings.EqualFold(org, ref.Repo.Owner) {
		// GitHub takes only a team's slug, and would ask the owner's team of that name.
		err = &Error{Kind: pull.ErrRefused, Message: "only a team of " + ref.Repo.Owner + " can be asked"}
	} else {
		err = errorOf(c.api.PullRequests.RequestReviewers(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, request))
	}
	if e := answerOf(err); isTeam && e.Status == http.StatusUnprocessableEntity {
		e.Remedy = "the team needs access to the repository, and regate an App's token with the organisation permission `members: read`"
	}
	return failed(err, "request a review of "+ref.String()+" from "+name, writePulls)
}

// Assign adds an assignee to a pull request.
func (c *Client) Assign(ctx context.Context, ref pull.Ref, login string) error {
	issue, err := result(c.api.Issues.AddAssignees(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, []string{login}))
	// GitHub leaves out somebody who cannot be assigned, and reports success.
	if err == nil && !slices.ContainsFunc(issue.Assignees, func(u *gh.User) bool { return strings.EqualFold(u.GetLogin(), login) }) {
		err = &Error{Kind: pull.ErrRefused, Message: "GitHub left them out", Remedy: "name somebody who has access to the repository"}
	}
	return failed(err, "assign "+login+" to "+ref.String(), writePulls)
}

// Close closes a pull request. GitHub cannot pin that to a head.
func (c *Client) Close(ctx context.Context, ref pull.Ref) error {
	return failed(c.editPull(ctx, ref, &gh.PullRequest{State: new("closed")}), "close "+ref.String(), writePulls)
}

// Reopen reopens a pull request. It fails with ErrRefused if the branch is gone
// or was rewritten after closing.
func (c *Client) Reopen(ctx context.Context, ref pull.Ref) error {
	return failed(c.editPull(ctx, ref, &gh.PullRequest{State: new("open")}), "reopen "+ref.String(), writePulls)
}

func (c *Client) editPull(ctx context.Context, ref pull.Ref, change *gh.PullRequest) error {
	return errorOf(c.api.PullRequests.Edit(ctx, ref.Repo.Owner, ref.Repo.Name, ref.Number, change))
}
