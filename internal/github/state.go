package github

import (
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/pull"
)

// This file keeps state on a branch: read its Tip, read files at that commit,
// then CommitFiles on it, and start over on ErrMoved.

// ReadFiles returns those of the paths that are files at a commit. It costs one
// request for each hundred paths, and one more for each binary or large file.
func (c *Client) ReadFiles(ctx context.Context, repo pull.Repo, commit string, paths ...string) (map[string][]byte, error) {
	found, err := c.objects(ctx, repo, commit, paths, blobFields)
	files := map[string][]byte{}
	for _, path := range paths {
		if err == nil && found[path].isBlob() {
			files[path], err = c.content(ctx, repo, found[path])
		}
	}
	if err != nil {
		return nil, failed(err, "read files of "+repo.String(), "contents: read")
	}
	return files, nil
}

// ListDir returns the sorted names in a folder at a commit, with a slash after
// each folder's. The root is "", and an absent folder is empty.
func (c *Client) ListDir(ctx context.Context, repo pull.Repo, commit, dir string) ([]string, error) {
	dir = strings.Trim(dir, "/")
	found, err := c.objects(ctx, repo, commit, []string{dir}, "... on Tree { entries { name type } }")
	var names []string
	for _, entry := range found[dir].Entries {
		if entry.Type == "tree" {
			entry.Name += "/"
		}
		names = append(names, entry.Name)
	}
	slices.Sort(names)
	return names, failed(err, "list files of "+repo.String(), "contents: read")
}

// CommitFiles writes files on top of parent, moves the branch there and returns
// the new commit. A nil content deletes a file, which must exist. An empty
// parent starts the branch, with no history. So that nothing is built, the
// message gains [skip ci] and the files gain own.VercelFile.
//
// It fails with ErrMoved unless the branch is at parent, or absent for an empty
// one. After ErrTransient the commit may have landed: read the tip to see.
func (c *Client) CommitFiles(ctx context.Context, repo pull.Repo, branch, parent, message string, files map[string][]byte) (string, error) {
	headline, body, _ := strings.Cut(message, "\n")
	headline, body = headline+" [skip ci]", strings.TrimSpace(body)
	// Every commit has it, so that a branch from before it existed gets it too.
	withVercel := map[string][]byte{own.VercelFile: []byte(own.VercelSettings)}
	maps.Copy(withVercel, files)
	files = withVercel
	if parent == "" {
		sha, err := c.rootCommit(ctx, repo, strings.TrimSpace(headline+"\n\n"+body), files)
		if err != nil {
			return "", failed(err, "start the branch "+branch, writeContents)
		}
		if err := c.CreateBranch(ctx, repo, branch, sha); err != nil {
			return "", err
		}
		return sha, nil
	}
	additions, deletions := []vars{}, []vars{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path] == nil {
			deletions = append(deletions, vars{"path": path})
		} else {
			additions = append(additions, vars{"path": path, "contents": base64.StdEncoding.EncodeToString(files[path])})
		}
	}
	var answer struct{ CreateCommitOnBranch struct{ Commit oid } }
	err := c.mutate(ctx, "mutation Commit($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }", vars{
		"branch":          vars{"repositoryNameWithOwner": repo.String(), "branchName": branch},
		"expectedHeadOid": parent,
		"message":         vars{"headline": headline, "body": body},
		"fileChanges":     vars{"additions": additions, "deletions": deletions},
	}, &answer)
	sha := answer.CreateCommitOnBranch.Commit.Oid
	if err == nil && sha == "" {
		err = missing(nil, "the commit")
	}
	// A race lost late, or a deleted branch, is not always worded as stale data.
	if errors.Is(err, pull.ErrRefused) && !answerOf(err).says("not accessible") {
		if tip, tipErr := c.Tip(ctx, repo, branch); tipErr == nil && tip != parent {
			answerOf(err).Kind = pull.ErrMoved
		}
	}
	return sha, failed(err, "commit to the branch "+branch, writeContents)
}

// rootCommit goes through REST, since GraphQL commits only to an existing branch.
func (c *Client) rootCommit(ctx context.Context, repo pull.Repo, message string, files map[string][]byte) (string, error) {
	var entries []*gh.TreeEntry
	for _, path := range slices.Sorted(maps.Keys(files)) {
		entry, data := &gh.TreeEntry{Path: &path, Mode: new("100644"), Type: new("blob")}, files[path]
		switch {
		case data == nil:
			continue
		case len(data) > 0 && utf8.Valid(data) && !slices.Contains(data, 0):
			entry.Content = new(string(data))
		default:
			encoded := &gh.Blob{Content: new(base64.StdEncoding.EncodeToString(data)), Encoding: new("base64")}
			blob, err := result(c.api.Git.CreateBlob(ctx, repo.Owner, repo.Name, encoded))
			if err != nil {
				return "", err
			}
			// To go-github, an entry with a nil SHA is a deletion.
			entry.SHA = new(blob.GetSHA())
		}
		entries = append(entries, entry)
	}
	tree, err := result(c.api.Git.CreateTree(ctx, repo.Owner, repo.Name, "", entries))
	if err != nil {
		return "", err
	}
	return c.createCommit(ctx, repo, message, tree.GetSHA())
}
