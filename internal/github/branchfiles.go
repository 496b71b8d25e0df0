package github

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/pull"
)

// Detail says how much [Client.ReadPaths] reads of a path.
type Detail int

// The details, from the cheapest.
const (
	// DetailID reads only enough for [PathEntry.Equal].
	DetailID Detail = iota
	// DetailNames reads the names in a folder.
	DetailNames
	// DetailText reads a file's text, or the names in a folder and the text of its files.
	DetailText
)

var detailFields = map[Detail]string{
	DetailID:    "__typename oid",
	DetailNames: "__typename oid ... on Tree { entries { name } }",
	DetailText:  blobFields + " ... on Tree { entries { name object { " + blobFields + " } } }",
}

// PathQuery asks for one file or folder.
type PathQuery struct {
	Path   string
	Detail Detail
}

// PathEntry is a file or a folder at a commit. It is zero if there is none.
type PathEntry struct{ object object }

// IsFile reports whether the entry is a file.
func (e PathEntry) IsFile() bool { return e.object.isBlob() }

// Equal reports whether the entry is a file with exactly these bytes.
func (e PathEntry) Equal(data []byte) bool {
	return e.object.Oid == fmt.Sprintf("%x", objectID("blob", data))
}

// Children returns what a folder holds, by name.
func (e PathEntry) Children() map[string]PathEntry {
	children := map[string]PathEntry{}
	for _, entry := range e.object.Entries {
		children[entry.Name] = PathEntry{entry.Object}
	}
	return children
}

// Content returns the bytes of a file that was read with DetailText. It costs a
// request for a binary or large file.
func (c *Client) Content(ctx context.Context, repo pull.Repo, file PathEntry) ([]byte, error) {
	data, err := c.content(ctx, repo, file.object)
	return data, failed(err, "read a file of "+repo.String(), "contents: read")
}

// pathsPerQuery keeps a query well within GitHub's ten seconds.
const pathsPerQuery = 250

// ReadPaths resolves rev, a commit or a full ref name, and reads the paths at
// that one commit, in the order asked. The commit is "" if there is no such rev.
func (c *Client) ReadPaths(ctx context.Context, repo pull.Repo, rev string, paths []PathQuery) (commit string, entries []PathEntry, err error) {
	for batch := range slices.Chunk(paths, pathsPerQuery) {
		var found []PathEntry
		if commit, found, err = c.readPaths(ctx, repo, rev, batch); err != nil || commit == "" {
			return "", nil, failed(err, "read files of "+repo.String(), "contents: read")
		}
		rev, entries = commit, append(entries, found...)
	}
	return commit, entries, nil
}

// readPaths goes through Commit.file, because sibling object(expression:) fields
// would each resolve a moving branch anew.
func (c *Client) readPaths(ctx context.Context, repo pull.Repo, rev string, paths []PathQuery) (string, []PathEntry, error) {
	var files strings.Builder
	for i, p := range paths {
		fmt.Fprintf(&files, "f%d: file(path: %s) { object { %s } }\n", i, literal(p.Path), detailFields[p.Detail])
	}
	fields := fmt.Sprintf("commit: object(expression: %s) { oid ... on Commit { %s } }", literal(rev), &files)
	var answer struct {
		Repository *struct{ Commit map[string]json.RawMessage }
	}
	ps, err := c.post(ctx, asRead, repoQuery("Paths", fields), repoVars(repo), &answer)
	if err != nil {
		return "", nil, err
	}
	// GitHub answers an absent path with null and a NOT_FOUND error at that field.
	ps = slices.DeleteFunc(ps, func(p problem) bool { return p.Type == "NOT_FOUND" && len(p.Path) == 3 })
	if len(ps) > 0 || answer.Repository == nil {
		return "", nil, missing(ps, "the repository")
	}
	found := answer.Repository.Commit
	if found == nil {
		return "", nil, nil
	}
	var commit string
	if json.Unmarshal(found["oid"], &commit) != nil {
		return "", nil, missing(nil, "the commit")
	}
	entries := make([]PathEntry, len(paths))
	for i, p := range paths {
		var entry struct{ Object object }
		if json.Unmarshal(found[fmt.Sprint("f", i)], &entry) != nil {
			return "", nil, missing(nil, p.Path)
		}
		entries[i] = PathEntry{entry.Object}
	}
	return commit, entries, nil
}
