package github

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/text"
)

// A pull request's own code makes its artifacts, so all of this is limited.
const (
	maxArtifacts    = 50
	maxArtifactSize = 64 << 20
	// maxUnpacked and maxEntries count over all artifacts together.
	maxUnpacked = 128 << 20
	maxEntries  = 1000
	// maxNesting allows an archive inside the artifact's own, and no deeper.
	maxNesting = 2
)

// AddArtifacts adds to the snapshot's reports every file of the head's workflow
// artifacts whose names match a glob, as ARTIFACT/PATH, or as ARTIFACT if it was
// uploaded unzipped. Of one workflow's artifacts of one name, the latest counts.
//
// An artifact that is expired, damaged or too large adds an unknown instead.
// The error is only for what stops all reading, such as a rate limit.
func (c *Client) AddArtifacts(ctx context.Context, p *Pull, globs []string) error {
	if len(globs) == 0 {
		return nil
	}
	artifacts, err := c.findArtifacts(ctx, p, globs)
	if err != nil {
		return noteUnknown(&p.Snapshot, failed(err, "list the artifacts", "actions: read"), "reports")
	}
	u := unpacker{sha: p.Snapshot.PullRequest.Head.SHA, bytesLeft: maxUnpacked, entriesLeft: maxEntries}
	for _, a := range artifacts {
		var reports []inputs.RawReport
		data, err := c.fetchArtifact(ctx, p.Ref.Repo, a)
		if err == nil {
			reports, err = u.unpack(a.GetName(), data, 0)
		}
		if err := noteUnknown(&p.Snapshot, failed(err, fmt.Sprintf("read the artifact %q", a.GetName()), "actions: read"), "reports"); err != nil {
			return err
		}
		p.Snapshot.Reports = append(p.Snapshot.Reports, reports...)
	}
	return nil
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return text.MatchName(glob, name) })
}

func (c *Client) findArtifacts(ctx context.Context, p *Pull, globs []string) ([]*gh.Artifact, error) {
	if p.Snapshot.WorkflowRuns == nil {
		return nil, errors.New("the workflow runs are unknown")
	}
	latest := map[[3]string]*gh.Artifact{}
	reviewed := map[string]bool{}
	for _, run := range slices.Backward(p.Snapshot.WorkflowRuns) {
		// Each review starts another run of the workflow that wakes regate, so of
		// such runs only the latest is worth a request.
		byReview := run.Event == "pull_request_review"
		if run.Conclusion == "skipped" || byReview && reviewed[run.Name] {
			continue
		}
		reviewed[run.Name] = reviewed[run.Name] || byReview
		artifacts, err := listAll(maxItems, func(page gh.ListOptions) ([]*gh.Artifact, *gh.Response, error) {
			list, resp, err := c.api.Actions.ListWorkflowRunArtifacts(ctx, p.Ref.Repo.Owner, p.Ref.Repo.Name, run.ID, &page)
			return cmp.Or(list, &gh.ArtifactList{}).Artifacts, resp, err
		})
		if err != nil {
			return nil, err
		}
		for _, a := range artifacts {
			if key := [3]string{run.Name, run.Event, a.GetName()}; matchesAny(globs, a.GetName()) && a.GetID() > latest[key].GetID() {
				latest[key] = a
			}
		}
	}
	if len(latest) > maxArtifacts {
		return nil, fmt.Errorf("%d artifacts match, and the limit is %d: narrow the names in the settings", len(latest), maxArtifacts)
	}
	return slices.SortedFunc(maps.Values(latest), func(a, b *gh.Artifact) int {
		return cmp.Or(cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(a.GetID(), b.GetID()))
	}), nil
}

func (c *Client) fetchArtifact(ctx context.Context, repo pull.Repo, a *gh.Artifact) ([]byte, error) {
	expired := errors.New("it has expired: run its workflow again")
	tooLarge := fmt.Errorf("it is larger than %d MB: upload the reports on their own", maxArtifactSize>>20)
	if a.GetExpired() {
		return nil, expired
	}
	if a.GetSizeInBytes() > maxArtifactSize {
		return nil, tooLarge
	}
	body, err := c.download(ctx, func() (*url.URL, *gh.Response, error) {
		return c.api.Actions.DownloadArtifact(ctx, repo.Owner, repo.Name, a.GetID(), maxRenames)
	})
	if answerOf(err).Status == http.StatusGone {
		return nil, expired
	} else if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(io.LimitReader(body, maxArtifactSize+1))
	if len(data) > maxArtifactSize {
		return nil, tooLarge
	}
	return data, brokenDownload(ctx, err)
}

// unpacker opens archives in memory, within one budget.
type unpacker struct {
	sha                    string
	bytesLeft, entriesLeft int
}

var errUnpackedSize = fmt.Errorf("the artifacts unpack to more than %d MB: upload the reports on their own", maxUnpacked>>20)

func (u *unpacker) unpack(name string, data []byte, depth int) ([]inputs.RawReport, error) {
	if !bytes.HasPrefix(data, []byte("PK\x03\x04")) && !bytes.HasPrefix(data, []byte("PK\x05\x06")) {
		if depth == 0 {
			if u.bytesLeft -= len(data); u.bytesLeft < 0 {
				return nil, errUnpackedSize
			}
		}
		// A binary becomes an empty report, which is never taken for a clean one.
		if data = text.Decode(data); bytes.IndexByte(data, 0) >= 0 {
			data = nil
		}
		return []inputs.RawReport{{Name: name, SHA: u.sha, Content: strings.ToValidUTF8(string(data), "\ufffd")}}, nil
	}
	if depth == maxNesting {
		return nil, errors.New("it nests archives too deeply: upload the reports as plain files")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	var reports []inputs.RawReport
	for _, entry := range archive.File {
		if entry.FileInfo().IsDir() {
			continue
		}
		content, err := u.extract(entry)
		if err != nil {
			return nil, err
		}
		// Rooting the path keeps ../ from posing as another artifact's file.
		inner, err := u.unpack(name+path.Clean("/"+strings.ReplaceAll(entry.Name, `\`, "/")), content, depth+1)
		if err != nil {
			return nil, err
		}
		reports = append(reports, inner...)
	}
	if len(reports) == 0 {
		return nil, errors.New("it holds no file")
	}
	return reports, nil
}

func (u *unpacker) extract(entry *zip.File) ([]byte, error) {
	if u.entriesLeft--; u.entriesLeft < 0 {
		return nil, fmt.Errorf("the artifacts hold more than %d files: upload the reports on their own", maxEntries)
	}
	// archive/zip fails a file that outgrows the size that it declares.
	if entry.UncompressedSize64 > uint64(max(u.bytesLeft, 0)) {
		return nil, errUnpackedSize
	}
	u.bytesLeft -= int(entry.UncompressedSize64)
	r, err := entry.Open()
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	defer r.Close()
	content, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return content, nil
}
