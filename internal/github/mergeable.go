package github

import (
	"context"
	"slices"
	"time"

	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/subset"
)

// awaitMergeable asks REST, which starts the computation that GraphQL only reports on.
func (c *Client) awaitMergeable(ctx context.Context, ref pull.Ref, n *pullNode) error {
	for attempt := 0; n.State == "OPEN" && n.Mergeable == "UNKNOWN" && attempt < readAttempts; attempt++ {
		if pause := time.Duration(attempt) * time.Second; pause > c.transport.opts.MaxWait {
			break
		} else if pause > 0 {
			if err := c.sleep(ctx, pause); err != nil {
				return err
			}
		}
		switch pr, err := c.readPull(ctx, ref); {
		case isFatal(err):
			return err
		case pr == nil:
			return nil // the read failed, so it stays unknown, which holds
		case pr.GetHead().GetSHA() != n.HeadRefOid:
			return headMoved()
		case pr.GetMergeable():
			n.Mergeable, n.MergeStateStatus = "MERGEABLE", pr.GetMergeableState()
		case pr.Mergeable != nil:
			n.Mergeable, n.MergeStateStatus = "CONFLICTING", pr.GetMergeableState()
		}
	}
	return nil
}

// refreshMergeable asks once more, in bulk, where GitHub was still computing.
// Each push to a base resets that for all of its pull requests.
func (c *Client) refreshMergeable(ctx context.Context, nodes []*pullNode) error {
	waiting := subset.Where(nodes, func(n *pullNode) bool { return n.State == "OPEN" && n.Mergeable == "UNKNOWN" })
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
