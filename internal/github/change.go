package github

import (
	"cmp"
	"context"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// change is a pull request's diff against its merge base.
type change struct {
	MergeBase string
	BehindBy  int
	Files     []inputs.RawFile
	// CompareErr is a transient failure of the comparison, without which only Files is known.
	CompareErr error
}

// compareFiles is the most files that a comparison lists.
const compareFiles = 300

// readChange prefers a comparison, which names the head, to the list of files,
// which shows whatever the head is by then.
func (c *Client) readChange(ctx context.Context, ref pull.Ref, n *pullNode) (change, error) {
	base := n.BaseRefOid
	if n.State == "OPEN" {
		base = cmp.Or(n.BaseRef.Target.Oid, base)
	}
	owner, name := ref.Repo.Owner, ref.Repo.Name
	// The page size limits only the commits, which are not needed.
	compared, err := result(c.api.Repositories.CompareCommits(ctx, owner, name, base, n.HeadRefOid, &gh.ListOptions{PerPage: 1}))
	if isFatal(err) {
		return change{}, err
	}
	found := change{MergeBase: compared.GetMergeBaseCommit().GetSHA(), BehindBy: compared.GetBehindBy()}
	if pull.IsTransient(err) {
		found.CompareErr = err
	}
	if err == nil && compared.Files != nil && len(compared.Files) >= n.ChangedFiles && len(compared.Files) < compareFiles {
		found.Files = rawFiles(compared.Files)
		return found, nil
	}
	files, err := listAll(maxFiles, func(page gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, owner, name, ref.Number, &page)
	})
	if err != nil {
		return change{}, err
	}
	pr, err := c.readPull(ctx, ref)
	if err != nil {
		return change{}, err
	}
	if pr.GetHead().GetSHA() != n.HeadRefOid {
		return change{}, headMoved()
	}
	found.Files = rawFiles(files)
	return found, nil
}

func rawFiles(files []*gh.CommitFile) []inputs.RawFile {
	raw := make([]inputs.RawFile, len(files))
	for i, f := range files {
		raw[i] = inputs.RawFile{
			Filename: f.GetFilename(), PreviousFilename: f.GetPreviousFilename(), Status: f.GetStatus(),
			Additions: f.GetAdditions(), Deletions: f.GetDeletions(), Patch: f.GetPatch(),
		}
	}
	return raw
}
