package github

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/regate-dev/regate/internal/pull"
)

// Enqueue adds a pull request to GitHub's own merge queue, if its head is still
// the snapshot's. One that is queued already is no error.
func (c *Client) Enqueue(ctx context.Context, p *Pull) error {
	const document = "mutation Enqueue($input: EnqueuePullRequestInput!) { enqueuePullRequest(input: $input) { mergeQueueEntry { position } } }"
	sha := p.Snapshot.PullRequest.Head.SHA
	if sha == "" {
		return errUnpinned
	}
	err := c.mutate(ctx, document, vars{"pullRequestId": p.NodeID, "expectedHeadOid": sha}, &struct{}{})
	if e := answerOf(err); err != nil && !isFatal(err) && !errors.Is(err, pull.ErrMoved) && !e.says("not accessible") {
		// GitHub documents no wording for these refusals, so the state tells.
		var now struct {
			Node struct {
				HeadRefOid     string
				IsInMergeQueue bool
			}
		}
		const document = "query Queued($id: ID!) { node(id: $id) { ... on PullRequest { headRefOid isInMergeQueue } } }"
		switch {
		case c.query(ctx, document, vars{"id": p.NodeID}, &now) != nil:
			e.Kind = pull.ErrTransient
		case now.Node.HeadRefOid != sha:
			e.Kind = pull.ErrMoved
		case now.Node.IsInMergeQueue:
			return nil
		case !errors.Is(e, pull.ErrTransient):
			e.Kind = pull.ErrBlocked
		}
	}
	return failed(err, "add "+p.Ref.String()+" to the merge queue", writeContents)
}

// Dequeue takes a pull request out of GitHub's own merge queue.
func (c *Client) Dequeue(ctx context.Context, p *Pull) error {
	const document = "mutation Dequeue($input: DequeuePullRequestInput!) { dequeuePullRequest(input: $input) { clientMutationId } }"
	return failed(c.mutate(ctx, document, vars{"id": p.NodeID}, &struct{}{}), "take "+p.Ref.String()+" out of the merge queue", writeContents)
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
		err = readRemaining(ctx, c, entries, answer.MergeQueue.ID, "", answer.MergeQueue.Entries)
	}
	if err != nil || answer.MergeQueue == nil {
		return nil, failed(err, "read the merge queue of "+base, "contents: read")
	}
	slices.SortFunc(answer.MergeQueue.Entries.Nodes, func(a, b entry) int { return a.Position - b.Position })
	numbers := convert(answer.MergeQueue.Entries, func(e entry) int { return e.PullRequest.Number })
	return numbers[:slices.Index(numbers, number)+1], nil
}
