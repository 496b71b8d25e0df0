package github

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/pull"

	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/inputs"
)

const (
	// outlinePage is how many pull requests one query asks for, until one times out.
	outlinePage = 25
	// These keep 200 outlines every five minutes within GITHUB_TOKEN's points.
	outlineCommits, outlineSuites = 10, 16

	openPulls = "states: [OPEN], orderBy: {field: CREATED_AT, direction: ASC}"
)

// Listing is what a sweep starts from.
type Listing struct {
	// Open has the outline (see Pull.Outline) of every open pull request, oldest first.
	Open []*Pull
	// Ended are the 50 merged or closed pull requests that changed last. It is empty if they could not be read.
	Ended []Ended
	// Closed is as in a Pull.
	Closed []int
}

// Ended is a pull request that is merged or closed, with its head's statuses.
type Ended struct {
	Number int
	Merged bool
	// MergedAt is zero unless Merged.
	MergedAt time.Time
	Statuses []inputs.RawStatus
}

var endedList = connection{"Repository", "pullRequests", "states: [MERGED, CLOSED], orderBy: {field: UPDATED_AT, direction: DESC}",
	"number state mergedAt head: commits(last: 1) { nodes { commit { status { contexts { context state targetUrl createdAt } } } } }"}

type endedNode struct {
	Number   int
	State    string
	MergedAt time.Time
	Head     page[struct{ Commit checksNode }]
}

func (n endedNode) ended() Ended {
	ended := Ended{Number: n.Number, Merged: n.State == "MERGED", MergedAt: n.MergedAt}
	for _, head := range n.Head.Nodes {
		ended.Statuses = head.Commit.checks().Statuses
	}
	return ended
}

// List reads a repository for a sweep, and calls progress, unless nil, after each page.
//
// If it cannot list all open pull requests, it returns those that it has with
// the error. Their snapshots then say that a shared head is unknown.
func (c *Client) List(ctx context.Context, repo pull.Repo, progress func(done, total int)) (listing Listing, err error) {
	r := c.newReading(repo)
	// GitHub charges for the room that a page has, so the first is small enough to cost one point.
	listing.Open, err = r.outlines(ctx, listQuery{state: "open", filter: openPulls, firstPage: 2, more: " ended: " + endedList.first(50), progress: progress})
	if r.node != nil {
		listing.Ended, listing.Closed = convert(r.node.Ended, endedNode.ended), r.node.closed()
	}
	return listing, err
}

// listQuery says which pull requests to list.
type listQuery struct {
	state, filter string
	// firstPage is that page's size, and more are fields of the repository to ask for with it.
	firstPage int
	more      string
	progress  func(done, total int)
}

func (r *reading) outlines(ctx context.Context, q listQuery) ([]*Pull, error) {
	c, repo := r.client, r.repo
	nodes, cutOff := r.list(ctx, q)
	cutOff = failed(cutOff, "list the "+q.state+" pull requests of "+repo.String(), "pull-requests: read")
	if len(nodes) == 0 || isFatal(cutOff) {
		return nil, cutOff
	}
	var heads []headNode
	for _, n := range nodes {
		heads = append(heads, headNode{Number: n.Number, HeadRefOid: n.HeadRefOid})
		_ = n.gaps.note(cutOff, "shared_head")
		err := c.complete(ctx, repo, n)
		if isFatal(err) {
			return nil, failed(err, "read "+pull.Ref{Repo: repo, Number: n.Number}.String(), "")
		}
		// A head that moved leaves later lists unread.
		_ = n.gaps.note(err, "pull_request")
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	r.share(groupCtx, group, nodes)
	err := group.Wait()
	if err == nil {
		err = c.refreshMergeable(ctx, nodes)
	}
	if err != nil {
		return nil, failed(err, "read "+repo.String(), "")
	}
	pulls := make([]*Pull, len(nodes))
	for i, n := range nodes {
		pulls[i] = r.assemble(n, heads)
	}
	return pulls, cutOff
}

func (r *reading) list(ctx context.Context, q listQuery) (nodes []*pullNode, holes error) {
	for size, largest, cursor := q.firstPage, outlinePage, "null"; ; {
		var answer struct {
			Viewer     struct{ Login string }
			Repository struct {
				repoNode
				PullRequests *struct {
					page[*pullNode]
					TotalCount int
				}
			}
		}
		how, shared := asRead, ""
		if size > 1 {
			how = asReadOnce
		}
		if r.node == nil {
			shared = repoFields + q.more
		}
		ps, err := r.client.postPulls(ctx, how, r.repo, func() string {
			return viewerQuery("Pulls", fmt.Sprintf("%s pullRequests(first: %d, after: %s, %s) { totalCount pageInfo { hasNextPage endCursor } nodes { %s } }",
				shared, size, cursor, q.filter, r.client.pullFields(outlineCommits, outlineSuites)))
		}, &answer)
		if errors.Is(err, pull.ErrTransient) && size > 1 {
			largest /= 2
			size = min(size, largest)
			continue
		}
		list := answer.Repository.PullRequests
		if err == nil && list == nil {
			err = missing(ps, "the pull requests")
		}
		if err == nil && r.node == nil {
			err = r.start(answer.Viewer.Login, &answer.Repository.repoNode, ps)
		}
		if err != nil {
			return nodes, err
		}
		for i, n := range list.Nodes {
			own := ps.under("repository", "pullRequests", "nodes", i)
			if n == nil {
				holes = missing(own, "a pull request")
				continue
			}
			n.noteProblems(own)
			nodes = append(nodes, n)
		}
		if q.progress != nil {
			q.progress(len(nodes), list.TotalCount)
		}
		if !list.PageInfo.HasNextPage {
			return nodes, holes
		}
		cursor, size = literal(list.PageInfo.EndCursor), min(largest, max(list.TotalCount-len(nodes), 1))
	}
}

// refreshMergeable asks once more, in bulk, where GitHub was still computing.
// Each push to a base resets that for all of its pull requests.
func (c *Client) refreshMergeable(ctx context.Context, nodes []*pullNode) error {
	waiting := slices.DeleteFunc(slices.Clone(nodes), func(n *pullNode) bool { return n.State != "OPEN" || n.Mergeable != "UNKNOWN" })
	if len(waiting) == 0 {
		return nil
	}
	if err := c.sleep(ctx, min(2*time.Second, c.transport.opts.MaxWait)); err != nil {
		return err
	}
	for batch := range slices.Chunk(waiting, 50) {
		ids := make([]string, len(batch))
		for i, n := range batch {
			ids[i] = n.ID
		}
		var answer struct {
			Nodes []struct{ HeadRefOid, Mergeable, MergeStateStatus string }
		}
		const document = "query Mergeable($ids: [ID!]!) { nodes(ids: $ids) { ... on PullRequest { headRefOid mergeable mergeStateStatus } } }"
		if _, err := c.post(ctx, asRead, document, vars{"ids": ids}, &answer); isFatal(err) {
			return err
		}
		for i, fresh := range answer.Nodes[:min(len(answer.Nodes), len(batch))] {
			if n := batch[i]; fresh.HeadRefOid == n.HeadRefOid {
				n.Mergeable, n.MergeStateStatus = fresh.Mergeable, fresh.MergeStateStatus
			}
		}
	}
	return nil
}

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
// goes through all open ones, since GitHub's own look-up by commit misses forks.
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

func (c *Client) find(ctx context.Context, repo pull.Repo, list connection, match func(headNode) bool) ([]Head, error) {
	var answer struct {
		ID           string
		PullRequests *page[headNode]
	}
	err := c.queryRepo(ctx, repo, "Heads", "id "+list.first(100), &answer)
	if err == nil {
		err = finish(ctx, c, list, answer.ID, "", answer.PullRequests)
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
