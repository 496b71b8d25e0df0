package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// Tip returns the commit that a branch is at, or "" if the repository has no such branch.
func (c *Client) Tip(ctx context.Context, repo Repo, branch string) (string, error) {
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
func (c *Client) Commit(ctx context.Context, repo Repo, sha string) (Commit, error) {
	var answer struct {
		SHA, Message string
		Tree         shaField
		Parents      []shaField
	}
	if err := c.get(ctx, repo.path("git/commits/%s", escapeRef(sha)), &answer); err != nil {
		return Commit{}, failed(err, "read the commit "+sha, "contents: read")
	}
	commit := Commit{SHA: answer.SHA, Tree: answer.Tree.SHA, Message: answer.Message}
	for _, parent := range answer.Parents {
		commit.Parents = append(commit.Parents, parent.SHA)
	}
	return commit, nil
}

// CreateBranch creates a branch at sha. It fails with ErrMoved if the branch
// exists, and with ErrWorkflowPermission if the token may not write the
// commit's workflow files.
func (c *Client) CreateBranch(ctx context.Context, repo Repo, branch, sha string) error {
	err := c.rest(ctx, http.MethodPost, repo.path("git/refs"), vars{"ref": "refs/heads/" + branch, "sha": sha}, nil)
	if e := answerOf(err); e.says("already exists") {
		e.Kind = ErrMoved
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
		e.Kind = ErrWorkflowPermission
		e.Remedy = "the commit's workflow files differ from those of every branch, so besides `contents: write` this needs " + workflowToken
	}
	return err
}

// DeleteBranch deletes a branch. One that is already gone is no error.
func (c *Client) DeleteBranch(ctx context.Context, repo Repo, branch string) error {
	err := c.rest(ctx, http.MethodDelete, repo.path("git/refs/heads/%s", escapeRef(branch)), nil, nil)
	if answerOf(err).says("reference does not exist") {
		return nil
	}
	return failed(err, "delete the branch "+branch, writeContents)
}

// ResetBranch points a branch at sha by force, and creates it if need be.
func (c *Client) ResetBranch(ctx context.Context, repo Repo, branch, sha string) error {
	err := c.rest(ctx, http.MethodPatch, repo.path("git/refs/heads/%s", escapeRef(branch)), vars{"sha": sha, "force": true}, nil)
	if answerOf(err).says("reference does not exist") || errors.Is(err, ErrNotFound) {
		return c.CreateBranch(ctx, repo, branch, sha)
	}
	return failed(refFailure(err), "reset the branch "+branch, writeContents)
}
