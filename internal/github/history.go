package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/pull"
)

// HistoryCommit is a commit that a branch contains.
type HistoryCommit struct {
	SHA, Headline string
	Parents       []string
	// Author is a login, or the address of an author who has no account.
	Author string
	// Date is what the commit claims. Whoever makes a commit chooses it.
	Date time.Time
	// Pulls are the repository's merged pull requests that GitHub says introduced it.
	Pulls []MergedPull
}

// MergedPull is a pull request as it was merged.
type MergedPull struct {
	Number                   int
	Title, URL, Author, Base string
	Head                     string
	// MergeCommit is the merge or squash commit, or the last commit of a rebase.
	MergeCommit, MergedBy string
	MergedAt              time.Time
	// Approvers are those whose last word before the merge was an approval.
	Approvers []string
}

const historyFields = `oid messageHeadline committedDate author { email user { login } } parents(first: 100) { nodes { oid } }
associatedPullRequests(first: 3) { nodes {
	number title url state baseRefName headRefOid mergedAt mergeCommit { oid } repository { nameWithOwner }
	author { __typename login } mergedBy { __typename login }
	reviews(last: 50, states: [APPROVED, CHANGES_REQUESTED, DISMISSED]) { nodes { state submittedAt author { __typename login } } }
} }`

type historyNode struct {
	Oid, MessageHeadline string
	CommittedDate        time.Time
	Author               struct {
		Email string
		User  struct{ Login string }
	}
	Parents                *page[oid]
	AssociatedPullRequests *page[mergedNode]
}

type mergedNode struct {
	Number                                     int
	Title, URL, State, BaseRefName, HeadRefOid string
	MergedAt                                   time.Time
	MergeCommit                                oid
	Repository                                 struct{ NameWithOwner string }
	Author, MergedBy                           actor
	Reviews                                    page[struct {
		State       string
		SubmittedAt time.Time
		Author      actor
	}]
}

func (n historyNode) commit(repository string) HistoryCommit {
	commit := HistoryCommit{
		SHA: n.Oid, Headline: n.MessageHeadline, Author: cmp.Or(n.Author.User.Login, n.Author.Email), Date: n.CommittedDate,
		Parents: convert(n.Parents, func(parent oid) string { return parent.Oid }),
	}
	for _, pull := range n.AssociatedPullRequests.Nodes {
		// A fork's commits are also associated with the pull requests of its parent.
		if pull.State == "MERGED" && pull.Repository.NameWithOwner == repository {
			commit.Pulls = append(commit.Pulls, pull.merged())
		}
	}
	return commit
}

func (n mergedNode) merged() MergedPull {
	var approvers []string
	for _, review := range n.Reviews.Nodes {
		login := review.Author.raw().Login
		if review.SubmittedAt.After(n.MergedAt) || review.State == "COMMENTED" || login == "" {
			continue
		}
		approvers = slices.DeleteFunc(approvers, func(other string) bool { return other == login })
		if review.State == "APPROVED" {
			approvers = append(approvers, login)
		}
	}
	return MergedPull{
		Number: n.Number, Title: n.Title, URL: n.URL, Author: n.Author.raw().Login, Base: n.BaseRefName, Head: n.HeadRefOid,
		MergeCommit: n.MergeCommit.Oid, MergedBy: n.MergedBy.raw().Login, MergedAt: n.MergedAt, Approvers: approvers,
	}
}

// BranchTip is a branch and its commit.
type BranchTip struct {
	// Repo is spelt as GitHub spells it today.
	Repo           pull.Repo
	Branch, Commit string
}

// ResolveBranch finds a branch, or the default one for "". Commit is empty if there is none.
func (c *Client) ResolveBranch(ctx context.Context, repo pull.Repo, branch string) (BranchTip, error) {
	ref := "defaultBranchRef"
	if branch != "" {
		ref = "ref(qualifiedName: " + literal("refs/heads/"+branch) + ")"
	}
	var answer struct {
		NameWithOwner string
		Branch        struct {
			Name   string
			Target oid
		}
	}
	if err := c.queryRepo(ctx, repo, "Branch", "nameWithOwner branch: "+ref+" { name target { oid } }", &answer); err != nil {
		return BranchTip{}, failed(err, "read the branches of "+repo.String(), "contents: read")
	}
	repo, err := pull.ParseRepo(answer.NameWithOwner)
	return BranchTip{Repo: repo, Branch: answer.Branch.Name, Commit: answer.Branch.Target.Oid}, err
}

// minHistoryPage is the smallest page that WalkHistory falls back to.
const minHistoryPage = 25

// WalkHistory gives visit the tip and all its ancestors in git log's order, a
// page at a time, for as long as visit returns true.
func (c *Client) WalkHistory(ctx context.Context, tip BranchTip, visit func([]HistoryCommit) bool) error {
	for size, after := 100, ""; ; {
		commits, err := c.historyPage(ctx, tip, size, after)
		if errors.Is(err, pull.ErrTransient) && size > minHistoryPage {
			size /= 2 // GitHub gives up on a query after ten seconds
			continue
		} else if err != nil {
			return failed(err, "read the history of "+tip.Repo.String(), "contents: read, pull-requests: read")
		}
		more := visit(convert(commits, func(n historyNode) HistoryCommit { return n.commit(tip.Repo.String()) }))
		if !more || !commits.PageInfo.HasNextPage {
			return nil
		}
		after = ", after: " + literal(commits.PageInfo.EndCursor)
	}
}

func (c *Client) historyPage(ctx context.Context, tip BranchTip, size int, after string) (*page[historyNode], error) {
	kind := asReadOnce
	if size <= minHistoryPage {
		kind = asRead
	}
	history := connection{"Commit", "history", "", historyFields}.selection(fmt.Sprintf("first: %d%s", size, after))
	fields := fmt.Sprintf("object(expression: %s) { ... on Commit { %s } }", literal(tip.Commit), history)
	var answer struct {
		Repository struct {
			Object struct{ History *page[historyNode] }
		}
	}
	ps, err := c.post(ctx, kind, repoQuery("History", fields), repoVars(tip.Repo), &answer)
	if err != nil {
		return nil, err
	}
	commits := answer.Repository.Object.History
	incomplete := func(n historyNode) bool { return n.Parents == nil || n.AssociatedPullRequests == nil }
	if len(ps) > 0 || commits == nil || slices.ContainsFunc(commits.Nodes, incomplete) {
		return nil, missing(ps, "the history")
	}
	return commits, nil
}

// Repositories returns those of an organisation or a user that the token can see, by name.
func (c *Client) Repositories(ctx context.Context, owner string) (repos []pull.Repo, err error) {
	list := connection{"RepositoryOwner", "repositories", "ownerAffiliations: [OWNER]", "nameWithOwner"}
	for cursor := ""; ; {
		var answer struct {
			RepositoryOwner *struct {
				Repositories page[struct{ NameWithOwner string }]
			}
		}
		document := "query Repositories($owner: String!) { repositoryOwner(login: $owner) { " + list.after(cursor) + " } }"
		if err = c.query(ctx, document, vars{"owner": owner}, &answer); err == nil && answer.RepositoryOwner == nil {
			err = &Error{Kind: pull.ErrNotFound, Message: "there is no such organisation or user"}
		}
		if err != nil {
			return nil, failed(err, "list the repositories of "+owner, "metadata: read")
		}
		found := answer.RepositoryOwner.Repositories
		for _, node := range found.Nodes {
			repo, err := pull.ParseRepo(node.NameWithOwner)
			if err != nil {
				return nil, err
			}
			repos = append(repos, repo)
		}
		if cursor = found.PageInfo.EndCursor; !found.PageInfo.HasNextPage {
			slices.SortFunc(repos, func(x, y pull.Repo) int { return strings.Compare(x.Name, y.Name) })
			return repos, nil
		}
	}
}
