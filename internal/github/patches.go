package github

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/regate-dev/regate/inputs"
)

const (
	maxPatched     = 20
	maxPatchedFile = 20 << 20
	maxPatchedAll  = 100 << 20
)

// FillPatches supplies the patches that GitHub left out, by comparing each file
// at the merge base and at the head. A file stays without a patch if it is binary
// or over 20 MB, comes after the first 20 or the first 100 MB, or an error is returned.
func (c *Client) FillPatches(ctx context.Context, p *Pull) error {
	var files []*inputs.RawFile
	var oldPaths, newPaths []string
	for i := range p.Snapshot.Files {
		if f := &p.Snapshot.Files[i]; f.Patch == "" && len(files) < maxPatched {
			files = append(files, f)
			oldPaths, newPaths = append(oldPaths, cmp.Or(f.PreviousFilename, f.Filename)), append(newPaths, f.Filename)
		}
	}
	if len(files) == 0 || p.MergeBase == "" {
		return nil
	}
	fail := func(err error) error { return failed(err, "read the large files of "+p.Ref.String(), "contents: read") }
	repo := p.Ref.Repo
	before, err := c.objects(ctx, repo, p.MergeBase, oldPaths, sizeFields)
	if err != nil {
		return fail(err)
	}
	after, err := c.objects(ctx, repo, p.Snapshot.PullRequest.Head.SHA, newPaths, sizeFields)
	if err != nil {
		return fail(err)
	}
	budget := maxPatchedAll
	for i, f := range files {
		sides := [2]object{before[oldPaths[i]], after[newPaths[i]]}
		size := sides[0].ByteSize + sides[1].ByteSize
		if !diffable(sides[0], f.Status == "added") || !diffable(sides[1], f.Status == "removed") || sides[0].Oid == sides[1].Oid || size > budget {
			continue
		}
		budget -= size
		var content [2][]byte
		for side, blob := range sides {
			if !blob.isBlob() {
				continue
			}
			if content[side], err = c.content(ctx, repo, blob); err != nil {
				return fail(err)
			}
		}
		setPatch(f, content[0], content[1])
	}
	return nil
}

// diffable reports whether one side of a change is text within the size limit, or is absent as it should be.
func diffable(o object, absent bool) bool {
	if absent {
		return o.Oid == ""
	}
	return o.isBlob() && !o.IsBinary && o.ByteSize <= maxPatchedFile
}

// setPatch also recounts the lines, since no two diff algorithms agree on them.
func setPatch(f *inputs.RawFile, before, after []byte) {
	_, hunks, found := bytes.Cut(diff.Diff("a", before, "b", after), []byte("\n@@"))
	if !found || bytes.IndexByte(hunks, 0) >= 0 {
		return
	}
	f.Patch = "@@" + strings.TrimSuffix(string(hunks), "\n")
	f.Additions, f.Deletions = strings.Count(f.Patch, "\n+"), strings.Count(f.Patch, "\n-")
}
