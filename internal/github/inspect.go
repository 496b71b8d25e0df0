package github

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
)

// This file reads how a repository is set up, which judging a pull request never needs.

// Setup is a repository as a token sees it.
type Setup struct {
	// Viewer is the token's account, and Role its role, or "" for an App's.
	Viewer, Role      string
	DefaultBranch     string
	Archived, Private bool
	// Config is the default branch's. Its Commit is that branch's tip.
	Config Config

	node *repoNode
}

// ReadSetup reads a repository's settings, and regate's.
func (c *Client) ReadSetup(ctx context.Context, repo pull.Repo) (*Setup, error) {
	var answer struct {
		Viewer     struct{ Login string }
		Repository struct {
			repoNode
			IsArchived, IsPrivate bool
		}
	}
	node := &answer.Repository
	fields := `viewerPermission isArchived isPrivate squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed
		defaultBranchRef { name } ` + configFields("HEAD", configDir)
	err := c.query(ctx, viewerQuery("Setup", fields), repoVars(repo), &answer)
	if err == nil && node.Commit.Oid == "" {
		err = &Error{Kind: pull.ErrNotFound, Message: "it has no commit", Remedy: "push one first"}
	}
	if err != nil {
		return nil, failed(err, "read "+repo.String(), "contents: read")
	}
	config, err := c.resolveConfig(ctx, repo, configDir, node.configNode)
	return &Setup{
		Viewer: answer.Viewer.Login, Role: strings.ToLower(node.ViewerPermission), DefaultBranch: node.DefaultBranchRef.Name,
		Archived: node.IsArchived, Private: node.IsPrivate, Config: config, node: &node.repoNode,
	}, failed(err, "read the settings and policies", "contents: read")
}

// RecentPull is an open or merged pull request, with what CI reported on its head.
type RecentPull struct {
	Author, Branch string
	Checks
}

// RecentPulls returns up to n of the newest pull requests into a branch.
func (c *Client) RecentPulls(ctx context.Context, repo pull.Repo, branch string, n int) ([]RecentPull, error) {
	var answer struct {
		PullRequests page[struct {
			HeadRefName, HeadRefOid string
			Author                  actor
		}]
	}
	list := connection{
		"Repository", "pullRequests", "states: [OPEN, MERGED], orderBy: {field: CREATED_AT, direction: DESC}, baseRefName: " + literal(branch),
		"headRefName headRefOid author " + actorFields,
	}
	if err := c.queryRepo(ctx, repo, "Recent", list.first(n), &answer); err != nil {
		return nil, failed(err, "list the pull requests", "pull-requests: read")
	}
	var pulls []RecentPull
	for _, node := range answer.PullRequests.Nodes {
		checks, err := c.Checks(ctx, repo, node.HeadRefOid)
		if err != nil {
			return nil, err
		}
		pulls = append(pulls, RecentPull{node.Author.raw().Login, node.HeadRefName, checks})
	}
	return pulls, nil
}

// DisabledWorkflows maps the paths of the workflows that do not run to GitHub's
// word for why, such as disabled_inactivity.
func (c *Client) DisabledWorkflows(ctx context.Context, repo pull.Repo) (map[string]string, error) {
	workflows, err := listAll(maxItems, func(page gh.ListOptions) ([]*gh.Workflow, *gh.Response, error) {
		list, resp, err := c.api.Actions.ListWorkflows(ctx, repo.Owner, repo.Name, &page)
		return cmp.Or(list, &gh.Workflows{}).Workflows, resp, err
	})
	if err != nil {
		return nil, failed(err, "list the workflows", "actions: read")
	}
	disabled := map[string]string{}
	for _, w := range workflows {
		if state := w.GetState(); state != "active" && state != "deleted" {
			disabled[w.GetPath()] = state
		}
	}
	return disabled, nil
}

// ActionsSettings are those under Settings > Actions > General.
type ActionsSettings struct {
	Enabled bool
	// Allowed is all, local_only or selected.
	Allowed    string `json:"allowed_actions"`
	MustPin    bool   `json:"sha_pinning_required"`
	CanApprove bool
}

// ReadActionsSettings needs an administrator's token.
func (c *Client) ReadActionsSettings(ctx context.Context, repo pull.Repo) (settings ActionsSettings, err error) {
	// go-github's type lacks sha_pinning_required.
	if _, err = c.request(ctx, http.MethodGet, repoPath(repo, "actions/permissions"), nil, &settings); err == nil {
		var defaults *gh.DefaultWorkflowPermissionRepository
		defaults, err = result(c.api.Repositories.GetDefaultWorkflowPermissions(ctx, repo.Owner, repo.Name))
		settings.CanApprove = defaults.GetCanApprovePullRequestReviews()
	}
	return settings, failed(err, "read the Actions settings", "")
}
