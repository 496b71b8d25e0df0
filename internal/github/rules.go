package github

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/subset"
)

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
	// TeamReviews are the approvals that rulesets want from teams, for some files.
	TeamReviews []TeamReview
	// UpToDate is false for classic protection, unless an administrator reads it.
	UpToDate bool
	// Methods are the merge methods that the repository and the rules both allow.
	Methods []string

	forbiddenMethods []string
}

var mergeMethods = []string{"squash", "merge", "rebase"}

// with returns the rules that bind where both r and other do.
func (r BranchRules) with(other BranchRules) BranchRules {
	both := BranchRules{
		Types:            slices.Concat(r.Types, other.Types),
		Checks:           append(append([]string{}, r.Checks...), other.Checks...),
		Apps:             map[string]int64{},
		Approvals:        max(r.Approvals, other.Approvals),
		CodeOwners:       r.CodeOwners || other.CodeOwners,
		TeamReviews:      slices.Concat(r.TeamReviews, other.TeamReviews),
		UpToDate:         r.UpToDate || other.UpToDate,
		forbiddenMethods: slices.Concat(r.forbiddenMethods, other.forbiddenMethods),
	}
	slices.Sort(both.Checks)
	both.Checks = slices.Compact(both.Checks)
	maps.Copy(both.Apps, r.Apps)
	maps.Copy(both.Apps, other.Apps)
	return both
}

func (r BranchRules) allowedMethods(repo *repoNode) []string {
	allowed := map[string]bool{"squash": repo.SquashMergeAllowed, "merge": repo.MergeCommitAllowed, "rebase": repo.RebaseMergeAllowed}
	return subset.Where(mergeMethods, func(method string) bool {
		return allowed[method] && !slices.Contains(r.forbiddenMethods, method)
	})
}

// ReadBranchRules reads the rules of a branch, which need not exist. With an
// error it returns the part that it could read.
func (c *Client) ReadBranchRules(ctx context.Context, repo pull.Repo, setup *Setup, branch string) (BranchRules, error) {
	var answer struct{ Repository struct{ Ref refNode } }
	var classic BranchRules
	fields := fmt.Sprintf("ref(qualifiedName: %s) { name %s }", literal("refs/heads/"+branch), classicFields)
	ps, classicErr := c.post(ctx, asRead, repoQuery("Protection", fields), repoVars(repo), &answer)
	if classicErr == nil {
		classicErr = ps.without("refUpdateRule").err()
	}
	if classicErr == nil {
		classic, classicErr = c.classicRules(ctx, repo, answer.Repository.Ref, setup.node.ViewerPermission, ps)
	}
	rulesets, err := c.rulesets(ctx, repo, branch)
	rules := classic.with(rulesets)
	rules.Methods = rules.allowedMethods(setup.node)
	return rules, failed(cmp.Or(err, classicErr), "read the rules of "+branch, "contents: read")
}

// classicFields is the view of classic branch protection that needs no admin rights.
const classicFields = "refUpdateRule { requiredStatusCheckContexts requiresLinearHistory requiredApprovingReviewCount requiresCodeOwnerReviews }"

type refNode struct {
	Name          string
	RefUpdateRule struct {
		RequiredStatusCheckContexts                     []string
		RequiredApprovingReviewCount                    int
		RequiresLinearHistory, RequiresCodeOwnerReviews bool
	}
}

// classicRules returns the classic protection of ref, from the answer whose
// problems are ps. That shows only what binds the viewer, so for an
// administrator, and where it failed, REST is asked.
func (c *Client) classicRules(ctx context.Context, repo pull.Repo, ref refNode, viewerRole string, ps problems) (BranchRules, error) {
	rule := ref.RefUpdateRule
	rules := BranchRules{Checks: rule.RequiredStatusCheckContexts, Approvals: rule.RequiredApprovingReviewCount, CodeOwners: rule.RequiresCodeOwnerReviews}
	if rule.RequiresLinearHistory {
		rules.forbiddenMethods = []string{"merge"}
	}
	if ref.Name == "" || viewerRole != "ADMIN" && len(ps.within("refUpdateRule")) == 0 {
		return rules, nil
	}
	if viewerRole == "ADMIN" {
		// An administrator's fine-grained token may still be refused this.
		if whole, err := c.protection(ctx, repo, ref.Name); !IsPermanentRefusal(err) {
			return rules.with(whole), err
		}
	}
	checks, err := c.protectedChecks(ctx, repo, ref.Name)
	return rules.with(BranchRules{Checks: checks}), err
}

// protection reads all of a branch's classic protection, which takes admin rights.
func (c *Client) protection(ctx context.Context, repo pull.Repo, branch string) (BranchRules, error) {
	var rules BranchRules
	p, err := result(c.api.Repositories.GetBranchProtection(ctx, repo.Owner, repo.Name, branch))
	if answerOf(err).says("branch not protected", planRefusal) {
		return rules, nil
	}
	if checks := p.GetRequiredStatusChecks(); checks != nil {
		rules.Checks, rules.UpToDate = checks.GetContexts(), checks.Strict
	}
	if reviews := p.GetRequiredPullRequestReviews(); reviews != nil {
		rules.Approvals, rules.CodeOwners = reviews.RequiredApprovingReviewCount, reviews.RequireCodeOwnerReviews
	}
	if linear := p.GetRequireLinearHistory(); linear != nil && linear.Enabled {
		rules.forbiddenMethods = []string{"merge"}
	}
	return rules, err
}

// protectedChecks reads the part of classic protection that REST shows to any reader.
func (c *Client) protectedChecks(ctx context.Context, repo pull.Repo, branch string) ([]string, error) {
	// go-github's Branch lacks the field protection.
	var answer struct {
		Protection *struct {
			Required struct{ Contexts []string } `json:"required_status_checks"`
		}
	}
	if _, err := c.request(ctx, http.MethodGet, repoPath(repo, "branches/%s", url.PathEscape(branch)), nil, &answer); err != nil {
		return nil, err
	}
	if answer.Protection == nil {
		return nil, missing(nil, "the branch's protection")
	}
	return answer.Protection.Required.Contexts, nil
}

// rulesetRule is one rule of a ruleset.
type rulesetRule struct {
	Type       string
	Parameters json.RawMessage
}

// rulesets reads the rules that rulesets put on a branch. go-github's method
// reads only their first page, and fails on a type that it does not know.
func (c *Client) rulesets(ctx context.Context, repo pull.Repo, branch string) (BranchRules, error) {
	list, err := listAll(maxItems, func(page gh.ListOptions) (items []rulesetRule, resp *gh.Response, err error) {
		path := repoPath(repo, "rules/branches/%s?per_page=%d&page=%d", url.PathEscape(branch), page.PerPage, page.Page)
		resp, err = c.request(ctx, http.MethodGet, path, nil, &items)
		return items, resp, err
	})
	var rules BranchRules
	for _, rule := range list {
		one, err := rule.decode()
		if err != nil {
			return rules, &Error{Kind: pull.ErrRefused, Message: "a rule of the type " + rule.Type + " cannot be read: " + err.Error(), Remedy: "upgrade regate"}
		}
		rules = rules.with(one)
	}
	return rules, err
}

// decode reads the parameters of the types that regate acts on. A newer type may
// use the same names otherwise.
func (r rulesetRule) decode() (BranchRules, error) {
	rules := BranchRules{Types: []string{r.Type}, Apps: map[string]int64{}}
	switch r.Type {
	case "required_linear_history":
		rules.forbiddenMethods = []string{"merge"}
	case "required_status_checks":
		var p gh.RequiredStatusChecksRuleParameters
		if err := json.Unmarshal(r.Parameters, &p); err != nil {
			return rules, err
		}
		rules.UpToDate = p.StrictRequiredStatusChecksPolicy
		for _, check := range p.RequiredStatusChecks {
			rules.Checks = append(rules.Checks, check.Context)
			if check.GetIntegrationID() != 0 {
				rules.Apps[check.Context] = check.GetIntegrationID()
			}
		}
	case "pull_request":
		var p struct {
			gh.PullRequestRuleParameters
			Methods []string     `json:"allowed_merge_methods"`
			Teams   []TeamReview `json:"required_reviewers"`
		}
		if err := json.Unmarshal(r.Parameters, &p); err != nil {
			return rules, err
		}
		rules.Approvals, rules.CodeOwners = p.RequiredApprovingReviewCount, p.RequireCodeOwnerReview
		rules.TeamReviews = slices.DeleteFunc(p.Teams, func(t TeamReview) bool { return t.Approvals == 0 })
		for _, method := range mergeMethods {
			if len(p.Methods) > 0 && !slices.Contains(p.Methods, method) {
				rules.forbiddenMethods = append(rules.forbiddenMethods, method)
			}
		}
	}
	return rules, nil
}
