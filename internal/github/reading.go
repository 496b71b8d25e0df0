package github

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// repoFields asks for what all pull requests of a repository share. In an
// expression, HEAD is the default branch.
var repoFields = `id nameWithOwner isInOrganization viewerPermission squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed deleteBranchOnMerge
	defaultBranchRef { name ` + classicFields + ` } ` + configFields("HEAD", configDir) + codeOwnersFields("HEAD") + closedField

type repoNode struct {
	configNode
	codeOwnersNode
	IsInOrganization                                           bool
	ViewerPermission                                           string
	ID, NameWithOwner                                          string
	SquashMergeAllowed, MergeCommitAllowed, RebaseMergeAllowed bool
	DeleteBranchOnMerge                                        bool
	DefaultBranchRef                                           refNode
	Closed                                                     *page[headNode]
	Ended                                                      *page[endedNode]
}

// reading holds what is read once for any number of pull requests.
type reading struct {
	client *Client
	repo   pull.Repo
	now    time.Time
	viewer string
	// past is set for GatherEnded.
	past bool
	node *repoNode
	// problems are the failed fields of node that only make a fact of the default branch unknown.
	problems problems

	config      Config
	bases       map[string]*base
	permissions map[string]permission
	gaps        gaps
}

func (c *Client) newReading(repo pull.Repo) *reading {
	return &reading{client: c, repo: repo, now: c.now().UTC().Truncate(time.Second), bases: map[string]*base{}}
}

// start takes the repository's part of the first answer. A failed field in it is
// an error, since absent settings would mean the default ones.
func (r *reading) start(viewer string, node *repoNode, ps problems) error {
	r.viewer, r.node = viewer, node
	if len(ps.under("repository", "closed")) > 0 {
		node.Closed = nil // a list that was read in part is unknown
	}
	ps = ps.without("pullRequest", "pullRequests", "open", "closed", "ended")
	r.problems = ps
	ps = ps.without("refUpdateRule").without(codeOwnersAliases...)
	if len(ps) > 0 || viewer == "" || node.Commit.Oid == "" {
		return failed(missing(ps, "the default branch"), "read the settings and policies", "contents: read")
	}
	return nil
}

// startSharedReads starts the reads that the pull requests have in common.
func (r *reading) startSharedReads(ctx context.Context, group *errgroup.Group, nodes []*pullNode) {
	var logins []string
	for _, n := range nodes {
		if !r.past {
			logins = append(logins, people(n.snapshot())...)
		}
	}
	group.Go(func() (err error) {
		r.config, err = r.client.resolveConfig(ctx, r.repo, configDir, r.node.configNode)
		if errors.Is(err, errNotFolder) {
			// Only a pull request can repair this, so they must still be judged.
			return r.gaps.note(err, "policy")
		}
		return failed(err, "read the settings and policies", "contents: read")
	})
	group.Go(func() (err error) {
		r.permissions, err = r.client.permissions(ctx, r.repo, r.node.IsInOrganization, logins)
		return err
	})
	for _, n := range nodes {
		if branch := n.rulesBranch(); r.bases[branch] == nil {
			b := &base{}
			r.bases[branch] = b
			group.Go(func() error { return r.readRulesets(ctx, branch, b) })
			group.Go(func() error { return r.readBranch(ctx, branch, b) })
		}
	}
}

// assemble makes the outline of a pull request, once the shared reads are done.
func (r *reading) assemble(n *pullNode, open []headNode) *Pull {
	b := r.bases[n.rulesBranch()]
	rules := b.rules()
	build := func() inputs.Snapshot {
		s := n.snapshot()
		s.Now, s.CodeOwners, s.RequiredChecks = r.now, b.codeOwners, slices.Clone(rules.Checks)
		s.PullRequest.Base.Repo = inputs.RawRepo{FullName: r.node.NameWithOwner, DefaultBranch: r.node.DefaultBranchRef.Name}
		s.Permissions = map[string]string{}
		for _, login := range people(s) {
			s.Permissions[login] = r.permissions[login].role
			_ = n.gaps.note(r.permissions[login].err, "permissions")
		}
		s.ReviewDecision = cmp.Or(s.ReviewDecision, rules.reviewDecision(s))
		n.gaps.apply(&s)
		b.gaps.apply(&s)
		r.gaps.apply(&s)
		return s
	}
	p := &Pull{
		Ref: pull.Ref{Repo: r.repo, Number: n.Number}, Config: r.config, Viewer: r.viewer, NodeID: n.ID, Closed: r.node.closed(),
		// Built twice, so that a change to the snapshot cannot reach the outline.
		Snapshot: build(), outline: build(),
		Methods: rules.allowedMethods(r.node), DeletesBranch: r.node.DeleteBranchOnMerge,
		HasQueue: n.IsMergeQueueEnabled, Queued: n.IsInMergeQueue, Stacked: n.Stack != nil,
		MergeState: strings.ToLower(n.MergeStateStatus), BaseTip: n.BaseRef.Target.Oid, MergeCommit: n.MergeCommit.Oid,
		ClosedAt: n.ClosedAt,
	}
	if n.Stack != nil && n.Stack.Entries != nil {
		entries := n.Stack.Entries.Nodes
		slices.SortFunc(entries, func(a, b stackEntry) int { return cmp.Compare(a.Position, b.Position) })
		for _, entry := range entries {
			if entry.Position < n.StackEntry.Position && entry.PullRequest.State == "OPEN" {
				p.Below = append(p.Below, Head{Number: entry.PullRequest.Number, SHA: entry.PullRequest.HeadRefOid})
			}
		}
	}
	for _, other := range open {
		if other.HeadRefOid == n.HeadRefOid && other.Number != n.Number {
			p.SharesHead = append(p.SharesHead, other.Number)
		}
	}
	return p
}
