package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/pull"
)

// This file holds what it takes to find a closed pull request, and to bring it back.

const (
	closedPulls = `states: [CLOSED], labels: ["` + own.ClosedLabel + `", "` + own.HeldLabel + `"], orderBy: {field: CREATED_AT, direction: ASC}`
	closedField = " closed: pullRequests(first: 100, " + closedPulls + ") { nodes { number } }"
)

// closed returns the value of Pull.Closed.
func (n *repoNode) closed() []int {
	if n.Closed == nil {
		return nil
	}
	return convert(n.Closed, func(h headNode) int { return h.Number })
}

// ClosedOutlines returns the outlines of the closed, unmerged pull requests that
// have the label own.ClosedLabel or own.HeldLabel.
func (c *Client) ClosedOutlines(ctx context.Context, repo pull.Repo) ([]*Pull, error) {
	return c.newReading(repo).outlines(ctx, listQuery{state: "closed", filter: closedPulls, firstPage: outlinePage})
}

// PullsAfter returns the pull requests, in any state, that were opened after one,
// newest first. Each snapshot has the pull request, its labels, the event that
// last closed it, and the names of its files: all of them if it has the same
// author, and otherwise the first hundred. Past 10,000 it fails with ErrCutOff.
func (c *Client) PullsAfter(ctx context.Context, ref pull.Ref) ([]inputs.Snapshot, error) {
	fail := func(err error) error {
		return failed(err, "list the pull requests after "+ref.String(), "pull-requests: read")
	}
	nodes, author, err := c.listLater(ctx, ref)
	if err != nil {
		return nil, fail(err)
	}
	var later []inputs.Snapshot
	for _, n := range nodes {
		if n.Author == author {
			if err := readRemaining(ctx, c, fileList, n.ID, "", n.Files); err != nil {
				return nil, fail(err)
			}
		}
		later = append(later, n.snapshot())
	}
	return later, nil
}

// listLater returns the pull requests after ref, and the author of ref itself.
func (c *Client) listLater(ctx context.Context, ref pull.Ref) (nodes []*pullNode, author actor, err error) {
	list := connection{"Repository", "pullRequests", "orderBy: {field: CREATED_AT, direction: DESC}",
		"id number state title body headRefName baseRefName author " + actorFields + labelList.first(100) + " " + fileList.first(100) +
			" timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { __typename ... on ClosedEvent { " + eventFields + " } } }"}
	cursor := ""
	for range maxPages {
		var answer struct{ List *page[*pullNode] }
		if err := c.queryRepo(ctx, ref.Repo, "Later", "list: "+list.after(cursor), &answer); err != nil {
			return nil, actor{}, err
		}
		if answer.List == nil || slices.Contains(answer.List.Nodes, nil) {
			return nil, actor{}, missing(nil, "a pull request")
		}
		for _, n := range answer.List.Nodes {
			if n.Number <= ref.Number {
				return nodes, n.Author, nil
			}
			nodes = append(nodes, n)
		}
		if !answer.List.PageInfo.HasNextPage {
			return nodes, actor{}, nil
		}
		cursor = answer.List.PageInfo.EndCursor
	}
	return nil, actor{}, &Error{Kind: pull.ErrCutOff, Message: fmt.Sprintf("there are more than %d", len(nodes))}
}

// BaseChanges returns how those of the paths that are files at the merge base
// have changed on the base branch since. It needs a Pull from Gather.
func (c *Client) BaseChanges(ctx context.Context, p *Pull, paths []string) (files []inputs.RawFile, err error) {
	if p.mergeBaseErr != nil && len(paths) > 0 {
		return nil, failed(p.mergeBaseErr, "compare "+p.Ref.String()+" with its base", "")
	}
	if p.MergeBase == "" || p.BaseTip == "" || p.MergeBase == p.BaseTip || len(paths) == 0 {
		return nil, nil
	}
	before, err := c.ReadFiles(ctx, p.Ref.Repo, p.MergeBase, paths...)
	if err != nil {
		return nil, err
	}
	after, err := c.ReadFiles(ctx, p.Ref.Repo, p.BaseTip, paths...)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		file := inputs.RawFile{Filename: path, Status: "modified"}
		if _, ok := after[path]; !ok {
			file.Status = "removed"
		}
		setPatch(&file, before[path], after[path])
		if file.Patch != "" && before[path] != nil {
			files = append(files, file)
		}
	}
	return files, err
}

// maxTitle is GitHub's limit, in characters.
const maxTitle = 256

// AppendToTitle renames a pull request, unless its title ends in suffix already.
func (c *Client) AppendToTitle(ctx context.Context, ref pull.Ref, title, suffix string) error {
	if strings.HasSuffix(title, suffix) {
		return nil
	}
	title = fmt.Sprintf("%.*s%s", maxTitle-len(suffix), title, suffix)
	return failed(c.editPull(ctx, ref, &gh.PullRequest{Title: &title}), "rename "+ref.String(), writePulls)
}
