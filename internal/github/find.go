package github

import (
	"context"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

// Head is a pull request and the commit that it is at.
type Head struct {
	Number int
	SHA    string
}

var headList = connection{"Repository", "pullRequests", openPulls, "number headRefOid"}

type headNode struct {
	Number              int
	State, HeadRefOid   string
	HeadRepositoryOwner struct{ Login string }
}

// FindBySHA returns the open pull requests whose head is sha, oldest first. It
// goes through all open ones, since GitHub's nodeProblems look-up by commit misses forks.
func (c *Client) FindBySHA(ctx context.Context, repo pull.Repo, sha string) ([]Head, error) {
	return c.find(ctx, repo, headList, func(h headNode) bool { return h.HeadRefOid == sha })
}

// FindByBranch returns the open pull requests from a branch of owner's
// repository or fork, oldest first.
func (c *Client) FindByBranch(ctx context.Context, repo pull.Repo, owner, branch string) ([]Head, error) {
	list := headList
	list.arguments += ", headRefName: " + literal(branch)
	list.nodes += " headRepositoryOwner { login }"
	return c.find(ctx, repo, list, func(h headNode) bool { return strings.EqualFold(h.HeadRepositoryOwner.Login, owner) })
}

// FindByBase returns the open pull requests into a branch, oldest first.
func (c *Client) FindByBase(ctx context.Context, repo pull.Repo, branch string) ([]Head, error) {
	list := headList
	list.arguments += ", baseRefName: " + literal(branch)
	return c.find(ctx, repo, list, func(headNode) bool { return true })
}

func (c *Client) find(ctx context.Context, repo pull.Repo, list connection, match func(headNode) bool) ([]Head, error) {
	var answer struct {
		ID           string
		PullRequests *page[headNode]
	}
	err := c.queryRepo(ctx, repo, "Heads", "id "+list.first(100), &answer)
	if err == nil {
		err = readRemaining(ctx, c, list, answer.ID, "", answer.PullRequests)
	}
	if err != nil {
		return nil, failed(err, "list the open pull requests of "+repo.String(), "pull-requests: read")
	}
	var heads []Head
	for _, h := range answer.PullRequests.Nodes {
		if match(h) {
			heads = append(heads, Head{h.Number, h.HeadRefOid})
		}
	}
	return heads, nil
}

// OpenHead returns the head of a pull request, or "" unless it is open. It is the
// smallest read there is, for when Gather has failed.
func (c *Client) OpenHead(ctx context.Context, ref pull.Ref) (string, error) {
	pull, err := c.readPull(ctx, ref)
	if err != nil || pull.GetState() != "open" {
		return "", failed(err, "read "+ref.String(), "pull-requests: read")
	}
	return pull.GetHead().GetSHA(), nil
}

// OpenHeads lists the open pull requests through REST, for when GraphQL has failed.
func (c *Client) OpenHeads(ctx context.Context, repo pull.Repo) (heads []Head, err error) {
	pulls, err := listAll(maxItems, func(page gh.ListOptions) ([]*gh.PullRequest, *gh.Response, error) {
		return c.api.PullRequests.List(ctx, repo.Owner, repo.Name, &gh.PullRequestListOptions{ListOptions: page})
	})
	for _, pull := range pulls {
		heads = append(heads, Head{pull.GetNumber(), pull.GetHead().GetSHA()})
	}
	return heads, failed(err, "list the open pull requests of "+repo.String(), "pull-requests: read")
}
