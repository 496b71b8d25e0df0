package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs"
)

// AddCoAuthors finds the accounts behind the Co-authored-by lines of the commits, with one request for 100.
func (c *Client) AddCoAuthors(ctx context.Context, p *Pull, commits []string) error {
	for batch := range slices.Chunk(commits, 100) {
		var fields strings.Builder
		for i, sha := range batch {
			fmt.Fprintf(&fields, "c%d: object(oid: %s) { ... on Commit { authors(first: 100) { nodes { email user { login } } } } }\n", i, literal(sha))
		}
		var answer map[string]struct{ Authors *page[gitActor] }
		err := c.queryRepo(ctx, p.Ref.Repo, "CoAuthors", fields.String(), &answer)
		for i, sha := range batch {
			authors := answer[fmt.Sprint("c", i)].Authors
			if err == nil && (authors == nil || len(authors.Nodes) == 0) {
				err = missing(nil, "a commit's authors")
			}
			if err != nil {
				return noteUnknown(&p.Snapshot, failed(err, "read the co-authors", "contents: read"), "co_authors")
			}
			commit := &p.Snapshot.Commits[slices.IndexFunc(p.Snapshot.Commits, func(c inputs.RawCommit) bool { return c.SHA == sha })]
			// The first is the commit's own author.
			commit.CoAuthors = slices.DeleteFunc(convert(authors, gitActor.raw)[1:], func(u inputs.RawUser) bool { return u.Login == "" })
		}
	}
	return nil
}
