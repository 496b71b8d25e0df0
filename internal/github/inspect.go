package github

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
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
func (c *Client) ReadSetup(ctx context.Context, repo Repo) (*Setup, error) {
	var answer struct {
		Viewer     struct{ Login string }
		Repository struct {
			repoNode
			ViewerPermission      string
			IsArchived, IsPrivate bool
		}
	}
	node := &answer.Repository
	fields := `viewerPermission isArchived isPrivate squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed
		defaultBranchRef { name } ` + configFields("HEAD", configDir)
	err := c.query(ctx, "query Setup($owner: String!, $name: String!) { viewer { login } repository(owner: $owner, name: $name) { "+fields+" } }", repo.vars(), &answer)
	if err == nil && node.Commit.Oid == "" {
		err = &Error{Kind: ErrNotFound, Message: "it has no commit", Remedy: "push one first"}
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

// BranchRules are a branch's rulesets and classic protection together. Who may
// bypass them is hidden from all but administrators.
type BranchRules struct {
	// Types are those of the rulesets' rules, such as merge_queue.
	Types  []string
	Checks []string
	// Apps maps a required check to the id of the only App that may report it.
	Apps       map[string]int64
	Approvals  int
	CodeOwners bool
	// UpToDate is false for classic protection, which does not show it.
	UpToDate bool
	// Methods are the merge methods that the repository and the rules both allow.
	Methods []string
}

// ReadBranchRules reads the rules of a branch, which need not exist. With an
// error it returns the part that it could read.
func (c *Client) ReadBranchRules(ctx context.Context, repo Repo, setup *Setup, branch string) (BranchRules, error) {
	var answer struct {
		Ref struct {
			RefUpdateRule struct {
				classicRule
				RequiredApprovingReviewCount int
				RequiresCodeOwnerReviews     bool
			}
		}
	}
	classicErr := c.queryRepo(ctx, repo, "Protection", "ref(qualifiedName: "+literal("refs/heads/"+branch)+`) { refUpdateRule {
		requiredStatusCheckContexts requiresLinearHistory requiredApprovingReviewCount requiresCodeOwnerReviews } }`, &answer)
	classic := answer.Ref.RefUpdateRule
	b := base{classic: classic.classicRule}
	rules := BranchRules{Apps: map[string]int64{}, Approvals: classic.RequiredApprovingReviewCount, CodeOwners: classic.RequiresCodeOwnerReviews}
	all, err := getAll[json.RawMessage](ctx, c, repo.path("rules/branches/%s", url.PathEscape(branch)), 10000)
	for _, raw := range all {
		var one rule
		var more struct {
			Parameters struct {
				Approvals  int  `json:"required_approving_review_count"`
				CodeOwners bool `json:"require_code_owner_review"`
				UpToDate   bool `json:"strict_required_status_checks_policy"`
				Checks     []struct {
					Context string
					App     int64 `json:"integration_id"`
				} `json:"required_status_checks"`
			}
		}
		if json.Unmarshal(raw, &one) != nil || json.Unmarshal(raw, &more) != nil {
			continue // a newer type of rule that uses these names otherwise
		}
		p := more.Parameters
		b.rules, rules.Types = append(b.rules, one), append(rules.Types, one.Type)
		rules.Approvals, rules.CodeOwners, rules.UpToDate = max(rules.Approvals, p.Approvals), rules.CodeOwners || p.CodeOwners, rules.UpToDate || p.UpToDate
		for _, check := range p.Checks {
			if check.App != 0 {
				rules.Apps[check.Context] = check.App
			}
		}
	}
	rules.Checks, rules.Methods = b.requiredChecks(), b.methods(setup.node)
	if err == nil {
		err = classicErr
	}
	return rules, failed(err, "read the rules of "+branch, "contents: read")
}

// RecentPull is an open or merged pull request, with what CI reported on its head.
type RecentPull struct {
	Author, Branch string
	Checks
}

// RecentPulls returns up to n of the newest pull requests into a branch.
func (c *Client) RecentPulls(ctx context.Context, repo Repo, branch string, n int) ([]RecentPull, error) {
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
func (c *Client) DisabledWorkflows(ctx context.Context, repo Repo) (map[string]string, error) {
	disabled := map[string]string{}
	for number := 1; number != 0 && number <= maxPages; {
		var answer struct {
			Workflows []struct{ Path, State string }
		}
		resp, err := c.getPage(ctx, repo.path("actions/workflows"), number, &answer)
		if err != nil {
			return nil, failed(err, "list the workflows", "actions: read")
		}
		for _, w := range answer.Workflows {
			if !slices.Contains([]string{"active", "deleted"}, w.State) {
				disabled[w.Path] = w.State
			}
		}
		number = resp.NextPage
	}
	return disabled, nil
}

// ActionsSettings are those under Settings > Actions > General.
type ActionsSettings struct {
	Enabled bool
	// Allowed is all, local_only or selected.
	Allowed    string `json:"allowed_actions"`
	MustPin    bool   `json:"sha_pinning_required"`
	CanApprove bool   `json:"can_approve_pull_request_reviews"`
}

// ReadActionsSettings needs an administrator's token.
func (c *Client) ReadActionsSettings(ctx context.Context, repo Repo) (settings ActionsSettings, err error) {
	if err = c.get(ctx, repo.path("actions/permissions"), &settings); err == nil {
		err = c.get(ctx, repo.path("actions/permissions/workflow"), &settings)
	}
	return settings, failed(err, "read the Actions settings", "")
}
