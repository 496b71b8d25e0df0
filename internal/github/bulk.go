package github

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/internal/pull"
)

// GatherAll is Gather for up to 25 pull requests, by number. It costs about one
// request for each, and a few in all. It leaves out one that it cannot read.
func (c *Client) GatherAll(ctx context.Context, repo pull.Repo, numbers []int) (map[int]*Pull, error) {
	pulls, err := c.newReading(repo).readAll(ctx, numbers, true)
	return pulls, failed(err, "read pull requests of "+repo.String(), "pull-requests: read")
}

// OutlineAll is GatherAll for outlines, which cost no request of their own.
func (c *Client) OutlineAll(ctx context.Context, repo pull.Repo, numbers []int) (map[int]*Pull, error) {
	pulls, err := c.newReading(repo).readAll(ctx, numbers, false)
	return pulls, failed(err, "read pull requests of "+repo.String(), "pull-requests: read")
}

func (r *reading) readAll(ctx context.Context, numbers []int, whole bool) (map[int]*Pull, error) {
	c, repo, extra := r.client, r.repo, ""
	if whole {
		extra = wholePullFields
	}
	if r.past {
		extra += pastFields
	}
	nodes, open, err := r.readNodes(ctx, numbers, extra)
	if err != nil {
		return nil, err
	}
	more := make([]details, len(nodes))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	r.startSharedReads(groupCtx, group, nodes)
	for i, n := range nodes {
		more[i].skipSeenAt = r.past
		if whole {
			more[i].read(groupCtx, group, c, pull.Ref{Repo: repo, Number: n.Number}, n)
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if err := c.refreshMergeable(ctx, nodes); err != nil {
		return nil, err
	}
	pulls := map[int]*Pull{}
	for i, n := range nodes {
		p := r.assemble(n, open)
		if whole {
			if err := c.addDetails(ctx, p, n, &more[i]); err != nil {
				return nil, err
			}
		}
		pulls[n.Number] = p
	}
	if r.past {
		return pulls, r.addPast(ctx, nodes, pulls)
	}
	return pulls, nil
}

// readNodes reads the pull requests with all their lists and extraFields, and the heads of all that are open.
func (r *reading) readNodes(ctx context.Context, numbers []int, extraFields string) (nodes []*pullNode, open []headNode, err error) {
	c := r.client
	var answer struct {
		Viewer     struct{ Login string }
		Repository json.RawMessage
	}
	var aliases []string
	for _, number := range numbers {
		aliases = append(aliases, fmt.Sprint("pull", number))
	}
	ps, err := c.postPulls(ctx, asReadOnce, r.repo, func() string {
		var fields strings.Builder
		for i, number := range numbers {
			fmt.Fprintf(&fields, "%s: pullRequest(number: %d) { ...outline }\n", aliases[i], number)
		}
		return viewerQuery("Several", fmt.Sprintf("%s open: %s %s", repoFields, headList.first(100), fields.String())) +
			" fragment outline on PullRequest { " + c.pullFields(outlineCommits, outlineSuites) + extraFields + " }"
	}, &answer)
	if err != nil {
		return nil, nil, err
	}
	var shared struct {
		repoNode
		Open *page[headNode]
	}
	var byAlias map[string]json.RawMessage
	if json.Unmarshal(answer.Repository, &shared) != nil || json.Unmarshal(answer.Repository, &byAlias) != nil {
		return nil, nil, missing(ps, "the repository")
	}
	err = cmp.Or(r.start(answer.Viewer.Login, &shared.repoNode, ps.without(aliases...)), ps.under("repository", "open").err())
	if err == nil {
		err = readRemaining(ctx, c, headList, shared.ID, "", shared.Open)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, alias := range aliases {
		var n *pullNode
		if json.Unmarshal(byAlias[alias], &n) != nil || n == nil {
			continue
		}
		n.noteProblems(ps.under("repository", alias))
		if err := c.complete(ctx, r.repo, n); isFatal(err) {
			return nil, nil, err
		} else if err == nil {
			nodes = append(nodes, n)
		}
	}
	return nodes, shared.Open.Nodes, nil
}
