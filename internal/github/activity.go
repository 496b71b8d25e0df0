package github

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// The kinds of [Activity] that are not the merge of a pull request.
const (
	ActivityPush           = "push"
	ActivityForcePush      = "force_push"
	ActivityBranchCreation = "branch_creation"
	ActivityBranchDeletion = "branch_deletion"
)

// Activity is one move of a branch, as GitHub saw it.
type Activity struct {
	Kind          string `json:"activity_type"`
	Before, After string
	Timestamp     time.Time
	Actor         struct{ Login string }
}

// BranchActivity returns a branch's moves, newest first, back to at least one
// before since if there is any. It is ErrNotFound on a server that keeps none.
func (c *Client) BranchActivity(ctx context.Context, tip BranchTip, since time.Time) (all []Activity, err error) {
	query := url.Values{"per_page": {"100"}, "ref": {"refs/heads/" + tip.Branch}}
	for {
		var moves []Activity
		resp, err := c.request(ctx, http.MethodGet, repoPath(tip.Repo, "activity?%s", query.Encode()), nil, &moves)
		if err != nil {
			return nil, failed(err, "read the pushes to "+tip.Repo.String(), "contents: read")
		}
		all = append(all, moves...)
		if len(moves) == 0 || resp.After == "" || all[len(all)-1].Timestamp.Before(since) {
			return all, nil
		}
		query.Set("after", resp.After)
	}
}

// AddPushes adds the last hundred updates of the head branch. It adds none for a
// fork that is gone or private.
func (c *Client) AddPushes(ctx context.Context, p *Pull) error {
	head := p.Snapshot.PullRequest.Head
	repo, err := pull.ParseRepo(head.Repo.FullName)
	if err != nil {
		return nil //nolint:nilerr // a fork that is gone has no name
	}
	var pushes []inputs.RawPush
	_, err = c.request(ctx, http.MethodGet, repoPath(repo, "activity?per_page=100&ref=%s", url.QueryEscape("refs/heads/"+head.Ref)), nil, &pushes)
	switch {
	case err == nil && len(pushes) > 0 && pushes[0].After == head.SHA:
		// A list that does not end at the head lags, and may lack other pushes too.
		p.Snapshot.Pushes = pushes
	case err != nil && !IsPermanentRefusal(err):
		return noteUnknown(&p.Snapshot, failed(err, "read the pushes to "+repo.String(), ""), "pushes")
	}
	return nil
}

// PushedAt returns when a branch last moved to the commit sha, or zero if its
// latest activity is another.
func (c *Client) PushedAt(ctx context.Context, repo pull.Repo, branch, sha string) (time.Time, error) {
	var activity []Activity
	_, err := c.request(ctx, http.MethodGet, repoPath(repo, "activity?per_page=1&ref=%s", url.QueryEscape("refs/heads/"+branch)), nil, &activity)
	if err != nil || len(activity) == 0 || activity[0].After != sha {
		return time.Time{}, failed(err, "read the pushes to "+repo.String(), "contents: read")
	}
	return activity[0].Timestamp, nil
}
