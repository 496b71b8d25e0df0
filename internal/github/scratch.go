package github

import (
	"context"
	"errors"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

// Scratch merges commits on a branch that starts no CI. If another run moves the
// branch meanwhile, Merge fails with ErrMoved.
type Scratch struct {
	client       *Client
	repo         pull.Repo
	branch, base string
	tip, tree    string
}

const scratchMessage = "Put a batch together [skip ci]"

// NewScratch starts the branch anew with the files of base.
func (c *Client) NewScratch(ctx context.Context, repo pull.Repo, branch string, base Commit) (*Scratch, error) {
	s := &Scratch{client: c, repo: repo, branch: branch, base: base.SHA, tree: base.Tree}
	// To push base itself would run its CI once more.
	var err error
	if s.tip, err = s.Squash(ctx, scratchMessage); err != nil {
		return nil, err
	}
	return s, c.ResetBranch(ctx, repo, branch, s.tip)
}

// Merge adds a commit and returns the tree so far. After ErrConflict, others can still be added.
func (s *Scratch) Merge(ctx context.Context, sha string) (string, error) {
	request := &gh.RepositoryMergeRequest{Base: &s.branch, Head: &sha, CommitMessage: new(scratchMessage)}
	merge, err := result(s.client.api.Repositories.Merge(ctx, s.repo.Owner, s.repo.Name, request))
	if e := answerOf(err); e.Status == http.StatusConflict && e.says("conflict") {
		e.Kind = pull.ErrConflict
	}
	err = failed(err, "merge "+sha+" into "+s.branch, writeContents)
	moved := &Error{Kind: pull.ErrMoved, Message: "another run is using " + s.branch}
	switch {
	case err == nil && merge.GetSHA() != "" && (len(merge.Parents) == 0 || merge.Parents[0].GetSHA() != s.tip):
		return "", moved
	case err == nil && merge.GetSHA() != "":
		s.tip, s.tree = merge.GetSHA(), merge.GetCommit().GetTree().GetSHA()
		return s.tree, nil
	case err != nil && !errors.Is(err, pull.ErrConflict) && !errors.Is(err, pull.ErrNotFound):
		return "", err
	}
	// A conflict, a 404 and "already merged" do not say what the branch was at.
	if tip, err := s.client.Tip(ctx, s.repo, s.branch); err != nil {
		return "", err
	} else if tip != s.tip {
		return "", moved
	}
	return s.tree, err
}

// Squash returns a new commit, on no branch, with the tree so far and base as
// its one parent. So a [skip ci] in a merged commit is not pushed with it.
func (s *Scratch) Squash(ctx context.Context, message string) (string, error) {
	commit, err := s.client.createCommit(ctx, s.repo, message, s.tree, s.base)
	return commit, failed(err, "make a staging commit", writeContents)
}
