package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/pull"
)

// object is a git blob or tree as GraphQL gives it. It is zero if absent.
type object struct {
	Typename string `json:"__typename"`
	Oid      string
	ByteSize int
	IsBinary bool
	Text     string
	// Entries is nil for a tree that lies deeper than the query went.
	Entries []struct {
		Name, Type string
		Mode       int
		Object     object
	}
}

func (o object) isBlob() bool { return o.Typename == "Blob" }

const (
	sizeFields = "__typename oid ... on Blob { byteSize isBinary }"
	blobFields = "__typename oid ... on Blob { byteSize text }"
)

func objectAt(rev, path, fields string) string {
	return fmt.Sprintf("object(expression: %s) { %s }", literal(rev+":"+path), fields)
}

func blobAt(rev, path string) string { return objectAt(rev, path, blobFields) }

// commitAt tells an absent revision from an absent file: both give null.
func commitAt(rev string) string {
	return fmt.Sprintf("commit: object(expression: %s) { oid ... on Tag { target { oid } } }", literal(rev))
}

func noRevision(rev string) error {
	return &Error{Kind: pull.ErrNotFound, Message: fmt.Sprintf("there is no branch, tag or commit %q", rev)}
}

// content returns a blob's exact bytes. GraphQL's text is absent for a binary,
// cut off for a large file and re-encoded for some, so only text that hashes to
// the blob's id is taken.
func (c *Client) content(ctx context.Context, repo pull.Repo, blob object) ([]byte, error) {
	if fmt.Sprintf("%x", objectID("blob", []byte(blob.Text))) == blob.Oid {
		return []byte(blob.Text), nil
	}
	data, err := result(c.api.Git.GetBlobRaw(ctx, repo.Owner, repo.Name, blob.Oid))
	if err != nil {
		return nil, err
	}
	if len(data) != blob.ByteSize {
		return nil, missing(nil, "part of a file")
	}
	return data, nil
}

// objects looks paths up at a revision, a hundred a request.
func (c *Client) objects(ctx context.Context, repo pull.Repo, rev string, paths []string, fields string) (map[string]object, error) {
	found := map[string]object{}
	for batch := range slices.Chunk(paths, 100) {
		selections := []string{commitAt(rev)}
		for i, path := range batch {
			selections = append(selections, fmt.Sprintf("f%d: %s", i, objectAt(rev, path, fields)))
		}
		var answer map[string]object
		if err := c.queryRepo(ctx, repo, "Files", strings.Join(selections, "\n"), &answer); err != nil {
			return nil, err
		}
		if answer["commit"].Oid == "" {
			return nil, noRevision(rev)
		}
		for i, path := range batch {
			found[path] = answer[fmt.Sprint("f", i)]
		}
	}
	return found, nil
}
