package github

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	gh "github.com/google/go-github/v62/github"
	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/inputs"
)

// Past these limits no diff is read, and what rested on one expires.
const (
	maxDigests       = 30
	maxDigestedLines = 100_000
)

// AddDiffDigests identifies the pull request's own diff at each of the commits,
// with one request each. A diff that GitHub refuses, or that is past the limits,
// gets the zero digest.
func (c *Client) AddDiffDigests(ctx context.Context, p *Pull, commits []string) error {
	if len(commits) == 0 {
		return nil
	}
	s := &p.Snapshot
	base, lines := s.PullRequest.Base.SHA, 0
	if s.PullRequest.State == "open" && p.BaseTip != "" {
		base = p.BaseTip
	}
	for _, file := range s.Files {
		lines += file.Additions + file.Deletions
	}
	digests := make([]inputs.RawDiffDigest, len(commits))
	var group errgroup.Group
	group.SetLimit(4)
	for i, sha := range commits {
		if i >= maxDigests || lines > maxDigestedLines || s.Files == nil {
			break
		}
		group.Go(func() error {
			// Unlike the list of files, this format has modes and binaries, and is never cut off.
			diff, err := result(c.api.Repositories.CompareCommitsRaw(ctx, p.Ref.Repo.Owner, p.Ref.Repo.Name, base, sha, gh.RawOptions{Type: gh.Diff}))
			if err == nil {
				digests[i] = digestDiff(diff)
			} else if !IsPermanentRefusal(err) {
				return failed(err, "compare the diff with that of an earlier head", "")
			}
			return nil
		})
	}
	err := group.Wait()
	s.DiffDigests = map[string]inputs.RawDiffDigest{}
	for i, sha := range commits {
		s.DiffDigests[sha] = digests[i]
	}
	return noteUnknown(s, err, "diff_digests")
}

// digestDiff hashes a git diff without what a change elsewhere in a file alters:
// line numbers, the similarity of a rename, and the ids of text blobs. Unlike
// git's patch-id it keeps white space.
func digestDiff(diff string) inputs.RawDiffDigest {
	if !strings.HasPrefix(diff, "diff --git ") {
		return inputs.RawDiffDigest{}
	}
	patch, changes := sha256.New(), sha256.New()
	both, index := io.MultiWriter(patch, changes), ""
	// A file's own lines start with a space, + or -, so none passes for a header.
	for line := range strings.Lines(diff) {
		switch {
		case strings.HasPrefix(line, "index "):
			index = line
			_, mode, _ := strings.Cut(strings.TrimPrefix(line, "index "), " ")
			fmt.Fprintf(both, "index %q\n", mode)
		case strings.HasPrefix(line, "Binary files "):
			fmt.Fprint(both, index, line)
		case strings.HasPrefix(line, "similarity index "):
		case strings.HasPrefix(line, "@@ "):
			_, heading, _ := strings.Cut(line, " @@")
			fmt.Fprint(patch, "@@", heading)
		case line[0] == ' ', line[0] == '\\':
			fmt.Fprint(patch, line)
		default:
			fmt.Fprint(both, line)
		}
	}
	return inputs.RawDiffDigest{Patch: fmt.Sprintf("%x", patch.Sum(nil)), Lines: fmt.Sprintf("%x", changes.Sum(nil))}
}
