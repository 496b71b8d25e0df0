package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/regate-dev/regate/internal/pull"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/inputs"
)

// OpenHead returns the head of a pull request, or "" unless it is open. It is the
// smallest read there is, for when Gather has failed.
func (c *Client) OpenHead(ctx context.Context, ref pull.Ref) (string, error) {
	pull, err := c.readPull(ctx, ref)
	if err != nil || pull.GetState() != "open" {
		return "", failed(err, "read "+ref.String(), "pull-requests: read")
	}
	return pull.GetHead().GetSHA(), nil
}

// PushedAt returns when a branch last moved to the commit sha, or zero if its
// latest activity is another.
func (c *Client) PushedAt(ctx context.Context, repo pull.Repo, branch, sha string) (time.Time, error) {
	var activity []struct {
		After     string
		Timestamp time.Time
	}
	_, err := c.request(ctx, http.MethodGet, repoPath(repo, "activity?per_page=1&ref=%s", url.QueryEscape("refs/heads/"+branch)), nil, &activity)
	if err != nil || len(activity) == 0 || activity[0].After != sha {
		return time.Time{}, failed(err, "read the pushes to "+repo.String(), "contents: read")
	}
	return activity[0].Timestamp, nil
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

// FindByBase returns the open pull requests into a branch, oldest first.
func (c *Client) FindByBase(ctx context.Context, repo pull.Repo, branch string) ([]Head, error) {
	list := headList
	list.arguments += ", baseRefName: " + literal(branch)
	return c.find(ctx, repo, list, func(headNode) bool { return true })
}

// MergeGroup returns the pull requests in the group of GitHub's own merge queue
// that ends with number: that one and all ahead of it. It returns none if that
// one has left the queue.
func (c *Client) MergeGroup(ctx context.Context, repo pull.Repo, base string, number int) ([]int, error) {
	type entry struct {
		Position    int
		PullRequest struct{ Number int }
	}
	entries := connection{"MergeQueue", "entries", "", "position pullRequest { number }"}
	var answer struct {
		MergeQueue *struct {
			ID      string
			Entries *page[entry]
		}
	}
	err := c.queryRepo(ctx, repo, "MergeGroup", fmt.Sprintf("mergeQueue(branch: %s) { id %s }", literal(base), entries.first(100)), &answer)
	if err == nil && answer.MergeQueue != nil {
		err = finish(ctx, c, entries, answer.MergeQueue.ID, "", answer.MergeQueue.Entries)
	}
	if err != nil || answer.MergeQueue == nil {
		return nil, failed(err, "read the merge queue of "+base, "contents: read")
	}
	slices.SortFunc(answer.MergeQueue.Entries.Nodes, func(a, b entry) int { return a.Position - b.Position })
	numbers := convert(answer.MergeQueue.Entries, func(e entry) int { return e.PullRequest.Number })
	return numbers[:slices.Index(numbers, number)+1], nil
}

// Now reads the client's clock.
func (c *Client) Now() time.Time {
	return c.now()
}

// Sleep waits on the client's clock.
func (c *Client) Sleep(ctx context.Context, d time.Duration) error {
	return c.sleep(ctx, d)
}
