package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

// Tip returns the commit that a branch is at, or "" if the repository has no such branch.
func (c *Client) Tip(ctx context.Context, repo pull.Repo, branch string) (string, error) {
	// REST answers 404 alike for an absent branch and a hidden repository.
	var answer struct{ Ref struct{ Target oid } }
	err := c.queryRepo(ctx, repo, "Tip", fmt.Sprintf("ref(qualifiedName: %s) { target { oid } }", literal("refs/heads/"+branch)), &answer)
	return answer.Ref.Target.Oid, failed(err, "read the branch "+branch+" of "+repo.String(), "contents: read")
}

// Commit is a commit's place in the history.
type Commit struct {
	SHA, Tree, Message string
	Parents            []string
}

// Commit reads a commit by its SHA.
func (c *Client) Commit(ctx context.Context, repo pull.Repo, sha string) (Commit, error) {
	answer, err := result(c.api.Git.GetCommit(ctx, repo.Owner, repo.Name, url.PathEscape(sha)))
	if err == nil && answer.GetSHA() == "" {
		err = missing(nil, "the commit")
	}
	if err != nil {
		return Commit{}, failed(err, "read the commit "+sha, "contents: read")
	}
	commit := Commit{SHA: answer.GetSHA(), Tree: answer.GetTree().GetSHA(), Message: answer.GetMessage()}
	for _, parent := range answer.Parents {
		commit.Parents = append(commit.Parents, parent.GetSHA())
	}
	return commit, nil
}

// createCommit makes a commit that is on no branch yet.
func (c *Client) createCommit(ctx context.Context, repo pull.Repo, message, tree string, parents ...string) (string, error) {
	commit := &gh.Commit{Message: &message, Tree: &gh.Tree{SHA: &tree}}
	for _, parent := range parents {
		commit.Parents = append(commit.Parents, &gh.Commit{SHA: &parent})
	}
	made, err := result(c.api.Git.CreateCommit(ctx, repo.Owner, repo.Name, commit, nil))
	if err == nil && made.GetSHA() == "" {
		err = missing(nil, "the commit")
	}
	return made.GetSHA(), err
}

func branchRef(branch, sha string) *gh.Reference {
	return &gh.Reference{Ref: new("refs/heads/" + branch), Object: &gh.GitObject{SHA: &sha}}
}

// CreateBranch creates a branch at sha. It fails with ErrMoved if the branch
// exists, and with ErrWorkflowPermission if the token may not write the
// commit's workflow files.
func (c *Client) CreateBranch(ctx context.Context, repo pull.Repo, branch, sha string) error {
	err := errorOf(c.api.Git.CreateRef(ctx, repo.Owner, repo.Name, branchRef(branch, sha)))
	if e := answerOf(err); e.says("already exists") {
		e.Kind = pull.ErrMoved
	} else if e.Status == http.StatusUnprocessableEntity && e.says("reference update failed") {
		e.Remedy = "git cannot keep a branch beside one whose name is a folder of it: rename the other, or check the rules on creating branches"
	}
	return failed(refFailure(err), "create the branch "+branch, writeContents)
}

// refFailure recognises GitHub's refusal to point a branch at workflow files that
// no branch has. The message is that of any missing permission: only a header
// tells the two apart.
func refFailure(err error) error {
	if e := answerOf(err); e.Status == http.StatusForbidden && e.says("not accessible") && strings.Contains(e.Accepted, "workflows=write") {
		e.Kind = pull.ErrWorkflowPermission
		e.Remedy = "the commit's workflow files differ from those of every branch, so besides `contents: write` this needs " + workflowToken
	}
	return err
}

// DeleteBranch deletes a branch. One that is already gone is no error.
func (c *Client) DeleteBranch(ctx context.Context, repo pull.Repo, branch string) error {
	_, err := c.api.Git.DeleteRef(ctx, repo.Owner, repo.Name, "heads/"+branch)
	if err = restError(err); answerOf(err).says("reference does not exist") {
		return nil
	}
	return failed(err, "delete the branch "+branch, writeContents)
}

// ResetBranch points a branch at sha by force, and creates it if need be.
func (c *Client) ResetBranch(ctx context.Context, repo pull.Repo, branch, sha string) error {
	err := errorOf(c.api.Git.UpdateRef(ctx, repo.Owner, repo.Name, branchRef(branch, sha), true))
	if answerOf(err).says("reference does not exist") || errors.Is(err, pull.ErrNotFound) {
		return c.CreateBranch(ctx, repo, branch, sha)
	}
	return failed(refFailure(err), "reset the branch "+branch, writeContents)
}

// DeleteUnusedBranch deletes a branch, unless it has moved on from head or other
// pull requests are based on it: that would lose commits, or close them.
func (c *Client) DeleteUnusedBranch(ctx context.Context, repo pull.Repo, branch, head string) (inUse bool, err error) {
	above, err := c.FindByBase(ctx, repo, branch)
	if err != nil || len(above) > 0 {
		return err == nil, err
	}
	if tip, err := c.Tip(ctx, repo, branch); err != nil || tip != head {
		return err == nil, err
	}
	return false, c.DeleteBranch(ctx, repo, branch)
}
