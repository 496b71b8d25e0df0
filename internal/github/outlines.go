package github

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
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
	// MergedAt is zero unless it was merged.
	MergedAt time.Time
	Statuses []inputs.RawStatus
}

var endedList = connection{"Repository", "pullRequests", "states: [MERGED, CLOSED], orderBy: {field: UPDATED_AT, direction: DESC}",
	"number mergedAt head: commits(last: 1) { nodes { commit { status { contexts { context state targetUrl createdAt } } } } }"}

type endedNode struct {
	Number   int
	MergedAt time.Time
	Head     page[struct{ Commit checksNode }]
}

func (n endedNode) ended() Ended {
	ended := Ended{Number: n.Number, MergedAt: n.MergedAt}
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
	nodes, listErr := r.list(ctx, q)
	listErr = failed(listErr, "list the "+q.state+" pull requests of "+repo.String(), "pull-requests: read")
	if len(nodes) == 0 || isFatal(listErr) {
		return nil, listErr
	}
	var heads []headNode
	for _, n := range nodes {
		heads = append(heads, headNode{Number: n.Number, HeadRefOid: n.HeadRefOid})
		_ = n.gaps.note(listErr, "shared_head")
		err := c.complete(ctx, repo, n)
		if isFatal(err) {
			return nil, failed(err, "read "+pull.Ref{Repo: repo, Number: n.Number}.String(), "")
		}
		// A head that moved leaves later lists unread.
		_ = n.gaps.note(err, "pull_request")
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	r.startSharedReads(groupCtx, group, nodes)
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
	return pulls, listErr
}

// list reads all pages, and halves their size after a timeout. With an error it returns the pull requests that it has.
func (r *reading) list(ctx context.Context, q listQuery) (nodes []*pullNode, nodeErr error) {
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
		kind, shared := asRead, ""
		if size > 1 {
			kind = asReadOnce
		}
		if r.node == nil {
			shared = repoFields + q.more
		}
		ps, err := r.client.postPulls(ctx, kind, r.repo, func() string {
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
			nodeProblems := ps.under("repository", "pullRequests", "nodes", i)
			if n == nil {
				nodeErr = missing(nodeProblems, "a pull request")
				continue
			}
			n.noteProblems(nodeProblems)
			nodes = append(nodes, n)
		}
		if q.progress != nil {
			q.progress(len(nodes), list.TotalCount)
		}
		if !list.PageInfo.HasNextPage {
			return nodes, nodeErr
		}
		cursor, size = literal(list.PageInfo.EndCursor), min(largest, max(list.TotalCount-len(nodes), 1))
	}
}
