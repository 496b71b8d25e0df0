package github

import (
	"context"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// PostStatus posts a status on a commit, and returns its id. GitHub accepts only
// 1,000 for one commit and context, so callers post only what changed.
func (c *Client) PostStatus(ctx context.Context, repo pull.Repo, sha string, status pull.Status) (int64, error) {
	posted, err := result(c.api.Repositories.CreateStatus(ctx, repo.Owner, repo.Name, sha, &gh.RepoStatus{
		Context: &status.Context, State: &status.State,
		Description: optional(pull.FitDescription(status.Description)), TargetURL: optional(status.TargetURL),
	}))
	return posted.GetID(), failed(err, "post the status", "statuses: write")
}

// optional leaves an empty text out of a request.
func optional(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

// Statuses returns a commit's newest hundred statuses, newest first. Like OpenHead
// it is REST, which has a rate limit and outages of its own.
func (c *Client) Statuses(ctx context.Context, repo pull.Repo, sha string) ([]inputs.RawStatus, error) {
	newest, _, err := c.statusPages(ctx, repo, sha).page(1)
	return rawStatuses(newest), failed(err, "read the statuses of "+sha, "statuses: read")
}

func rawStatuses(listed []*gh.RepoStatus) (statuses []inputs.RawStatus) {
	for _, s := range listed {
		statuses = append(statuses, inputs.RawStatus{
			ID: s.GetID(), Context: s.GetContext(), State: s.GetState(), Description: s.GetDescription(), TargetURL: s.GetTargetURL(),
			Creator: inputs.RawUser{Login: s.GetCreator().GetLogin(), Type: s.GetCreator().GetType()}, CreatedAt: s.GetCreatedAt().Time,
		})
	}
	return statuses
}

func (c *Client) statusPages(ctx context.Context, repo pull.Repo, sha string) listPage[*gh.RepoStatus] {
	return func(page gh.ListOptions) ([]*gh.RepoStatus, *gh.Response, error) {
		return c.api.Repositories.ListStatuses(ctx, repo.Owner, repo.Name, sha, &page)
	}
}
