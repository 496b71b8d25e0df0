package github

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// GitHub lists no more of a pull request than this.
const (
	maxFiles   = 3000
	maxCommits = 250
)

// pullFields asks for a pull request. Each commit and each check suite has a
// list of its own, which GitHub charges for whether or not it is there, so
// the caller says how many of them the first page has room for.
func (c *Client) pullFields(commits, suites int) string {
	fields := []string{
		`id number state isDraft title body url createdAt changedFiles mergeable mergeStateStatus reviewDecision
		isMergeQueueEnabled isInMergeQueue closedAt mergeCommit { oid } mergedBy ` + actorFields + ` author ` + actorFields + `
		headRefName headRefOid headRepository { nameWithOwner } baseRefName baseRefOid baseRef { target { oid } } locked milestone { title }`,
		"head: commits(last: 1) { totalCount nodes { commit { " + checkFields(suites) + " } } }",
		commitList.first(commits), labelList.first(100), fileList.first(100), reviewList.first(100),
		commentList.first(100), threadList.first(100), eventList.first(100), requestList.first(100),
	}
	if !c.noStacks.Load() {
		fields = append(fields, "stackEntry { position } stack { baseRefName "+stackList.first(100)+" id }")
	}
	return strings.Join(fields, "\n")
}

var stackList = connection{"PullRequestStack", "entries", "", "position pullRequest { number state headRefOid }"}

type stackEntry struct {
	Position    int
	PullRequest headNode
}

// postPulls sends a query built on pullFields, and again without stacks to a
// server that does not know them.
func (c *Client) postPulls(ctx context.Context, kind requestKind, repo pull.Repo, document func() string, out any) (problems, error) {
	ps, err := c.post(ctx, kind, document(), repoVars(repo), out)
	if answerOf(err).says("field 'stack") {
		c.noStacks.Store(true)
		return c.post(ctx, kind, document(), repoVars(repo), out)
	}
	return ps, err
}

type pullNode struct {
	ID, State, Title, Body, URL                      string
	Mergeable, MergeStateStatus, ReviewDecision      string
	HeadRefName, HeadRefOid, BaseRefName, BaseRefOid string
	Number, ChangedFiles                             int
	IsDraft, IsMergeQueueEnabled, IsInMergeQueue     bool

	CreatedAt      time.Time
	ClosedAt       time.Time
	UpdatedAt      time.Time
	LastEditedAt   time.Time
	Locked         bool
	Milestone      inputs.RawMilestone
	Assignees      *page[actor]
	Author         actor
	MergedBy       actor
	MergeCommit    oid
	HeadRepository struct{ NameWithOwner string }
	BaseRef        struct{ Target oid }
	Head           struct {
		TotalCount int
		Nodes      []struct{ Commit checksNode }
	}
	StackEntry struct{ Position int }
	Stack      *struct {
		ID, BaseRefName string
		Entries         *page[stackEntry]
	}

	Labels         *page[inputs.RawLabel]
	Files          *page[fileNode]
	Commits        *page[commitNode]
	Reviews        *page[reviewNode]
	Comments       *page[commentNode]
	ReviewThreads  *page[threadNode]
	TimelineItems  *page[eventNode]
	ReviewRequests *page[requestNode]
	Changes        page[Change]

	checks checksNode
	gaps   gaps
}

// snapshotKeys maps the fields of a pull request to the facts that they give.
var snapshotKeys = map[any]string{
	"labels": "labels", "files": "files", "commits": "commits", "reviews": "reviews", "comments": "comments",
	"reviewThreads": "threads", "timelineItems": "timeline", "stack": "stack", "stackEntry": "stack",
}

// noteProblems turns the failed fields of a partial answer into gaps.
func (n *pullNode) noteProblems(ps problems) {
	for _, p := range ps {
		facts, permission := []string{"pull_request"}, "pull-requests: read"
		switch {
		case len(p.Path) == 0:
		case p.Path[0] == "reviewRequests", p.Path[0] == "headRepository", p.Path[0] == "mergeStateStatus":
			// These only improve a message, or spare a request that GitHub would refuse.
			continue
		case p.Path[0] == "head":
			facts, permission = checkListsOf(p)
		case snapshotKeys[p.Path[0]] != "":
			facts = []string{snapshotKeys[p.Path[0]]}
		}
		_ = n.gaps.note(failed(p.failure(), "read "+factName(facts[0]), permission), facts...)
	}
}

// factName returns a snapshot key as an error names it.
func factName(key string) string { return "the " + strings.ReplaceAll(key, "_", " ") }

// complete reads whatever the first answer had no room for.
func (c *Client) complete(ctx context.Context, repo pull.Repo, n *pullNode) error {
	if n.ChangedFiles > maxFiles {
		_ = n.gaps.note(fmt.Errorf("%d files changed, and GitHub lists only %d", n.ChangedFiles, maxFiles), "files")
	}
	if n.Head.TotalCount > maxCommits {
		_ = n.gaps.note(fmt.Errorf("there are %d commits, and GitHub lists only %d", n.Head.TotalCount, maxCommits), "commits")
	}
	id, head := n.ID, n.HeadRefOid
	for _, list := range []struct {
		key  string
		read func() error
	}{
		{"labels", func() error { return readRemaining(ctx, c, labelList, id, head, n.Labels) }},
		{"files", func() error { return readRemaining(ctx, c, fileList, id, head, n.Files) }},
		{"commits", func() error { return readRemaining(ctx, c, commitList, id, head, n.Commits) }},
		{"reviews", func() error { return readRemaining(ctx, c, reviewList, id, head, n.Reviews) }},
		{"comments", func() error { return readRemaining(ctx, c, commentList, id, head, n.Comments) }},
		{"threads", func() error { return readRemaining(ctx, c, threadList, id, head, n.ReviewThreads) }},
		{"timeline", func() error { return readRemaining(ctx, c, eventList, id, head, n.TimelineItems) }},
		{"stack", func() error {
			if n.Stack == nil {
				return nil
			}
			return readRemaining(ctx, c, stackList, n.Stack.ID, "", n.Stack.Entries)
		}},
	} {
		if n.gaps.has(list.key) {
			continue
		}
		if err := n.gaps.note(failed(list.read(), "read "+factName(list.key), "pull-requests: read"), list.key); err != nil {
			return err
		}
	}
	if err := readRemaining(ctx, c, requestList, id, head, n.ReviewRequests); isFatal(err) {
		return err
	}
	return c.completeChecks(ctx, repo, n)
}

func (c *Client) completeChecks(ctx context.Context, repo pull.Repo, n *pullNode) error {
	if len(n.Head.Nodes) > 0 {
		n.checks = n.Head.Nodes[0].Commit
	}
	// The last commit listed is not the head if the list is cut off.
	if n.checks.Oid != n.HeadRefOid {
		checks, ps, err := c.readChecks(ctx, repo, n.HeadRefOid)
		n.checks = checks
		if err != nil {
			return n.gaps.note(failed(err, "read the checks", "contents: read"), "check_runs", "workflow_runs", "statuses")
		}
		for i := range ps {
			ps[i].Path[0] = "head"
		}
		n.noteProblems(ps)
	}
	if n.gaps.has("check_runs") {
		return nil
	}
	return n.gaps.note(failed(c.readRemainingChecks(ctx, &n.checks), "read the check runs", "checks: read"), "check_runs", "workflow_runs")
}

// rulesBranch is the branch whose rules and CODEOWNERS apply.
func (n *pullNode) rulesBranch() string {
	if n.Stack != nil {
		return n.Stack.BaseRefName
	}
	return n.BaseRefName
}

// snapshot converts what GraphQL gave. Its gaps are not applied yet.
func (n *pullNode) snapshot() inputs.Snapshot {
	pr := inputs.RawPull{
		Number: n.Number, State: "closed", Draft: n.IsDraft, Merged: n.State == "MERGED",
		Title: n.Title, Body: n.Body, User: n.Author.raw(), HTMLURL: n.URL, CreatedAt: n.CreatedAt,
		Labels:       n.Labels.items(),
		Head:         inputs.RawBranch{SHA: n.HeadRefOid, Ref: n.HeadRefName, Repo: inputs.RawRepo{FullName: n.HeadRepository.NameWithOwner}},
		Base:         inputs.RawBranch{SHA: n.BaseRefOid, Ref: n.BaseRefName},
		ChangedFiles: new(n.ChangedFiles), Commits: new(n.Head.TotalCount),
		Milestone: n.Milestone, Locked: n.Locked,
	}
	if pr.Merged {
		pr.MergeCommitSHA, pr.MergedBy, pr.MergedAt = n.MergeCommit.Oid, n.MergedBy.raw(), n.ClosedAt
	}
	if n.State == "OPEN" {
		pr.State = "open"
	}
	if n.Mergeable == "MERGEABLE" || n.Mergeable == "CONFLICTING" {
		pr.Mergeable = new(n.Mergeable == "MERGEABLE")
	}
	for _, who := range convert(n.ReviewRequests, func(r requestNode) actor { return r.RequestedReviewer }) {
		if who.Slug != "" {
			pr.RequestedTeams = append(pr.RequestedTeams, inputs.RawTeam{Slug: who.Slug})
		} else if who.Login != "" {
			pr.RequestedReviewers = append(pr.RequestedReviewers, who.raw())
		}
	}
	checks := n.checks.checks()
	seenAt, _ := n.checks.firstSuite()
	return inputs.Snapshot{
		Version: 1, PullRequest: pr, ReviewDecision: n.ReviewDecision, HeadSeenAt: seenAt,
		Files: convert(n.Files, fileNode.raw), Commits: convert(n.Commits, commitNode.raw),
		Reviews: convert(n.Reviews, reviewNode.raw), Comments: convert(n.Comments, commentNode.raw),
		Timeline: convert(n.TimelineItems, eventNode.raw), Threads: convert(n.ReviewThreads, threadNode.raw),
		CheckRuns: checks.CheckRuns, Statuses: checks.Statuses, WorkflowRuns: checks.WorkflowRuns,
	}
}
