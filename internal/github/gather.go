package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/pull"

	gh "github.com/google/go-github/v62/github"
	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/inputs"
)

// Pull is a pull request's snapshot, with what it takes to judge it and act on it.
type Pull struct {
	Ref      pull.Ref
	Snapshot inputs.Snapshot
	// Config is from the tip of the default branch.
	Config Config
	// Viewer is the token's own login, as it appears in the snapshot.
	Viewer string
	NodeID string

	// Methods are those of squash, merge and rebase, in that order, that the
	// repository and the branch rules allow.
	Methods []string
	// DeletesBranch is true if GitHub itself deletes the head after a merge.
	DeletesBranch bool
	// HasQueue is true if the base has GitHub's own merge queue.
	HasQueue, Queued bool
	// Stacked pull requests need MergeAsync, which also merges all of Below: the
	// open ones nearer the stack's base, lowest first.
	Stacked bool
	Below   []Head
	// MergeState is GitHub's mergeStateStatus in lower case. It is "behind" only
	// where the rules want an up-to-date branch.
	MergeState string
	// BaseTip is the base branch's tip, which the snapshot's base.sha is not.
	BaseTip string
	// MergeCommit is set once the pull request is merged.
	MergeCommit string
	// ClosedAt is when it was merged or closed.
	ClosedAt time.Time
	// SharesHead lists the other open pull requests at the same commit. They
	// share its statuses too.
	SharesHead []int
	// Closed has the numbers of the first hundred pull requests that
	// ClosedOutlines would return. It is nil if they are not known.
	Closed []int

	// MergeBase and BehindBy are not known to an outline.
	MergeBase string
	BehindBy  int

	// Past is set by GatherEnded alone.
	Past *Past

	outline inputs.Snapshot
	// mergeBaseErr is why MergeBase is not known, if that may pass.
	mergeBaseErr error
}

// Outline returns the snapshot just as Client.Outline or Client.List would
// have given it at that moment, whatever was added to it since.
//
// An outline lacks patches, former file names, teams and reports. Its
// HeadSeenAt counts check suites only, and is zero without any, so that neither
// the clock nor a new status changes it.
func (p *Pull) Outline() inputs.Snapshot { return p.outline }

// Gather reads a pull request, ordinarily with at most five requests in two
// round trips. What cannot be read is listed in the snapshot as unknown, but
// unreadable settings or policies are an error.
func (c *Client) Gather(ctx context.Context, ref pull.Ref) (*Pull, error) {
	return c.readSteady(ctx, ref, true)
}

// Outline is Gather without the costlier facts: see Pull.Outline.
func (c *Client) Outline(ctx context.Context, ref pull.Ref) (*Pull, error) {
	return c.readSteady(ctx, ref, false)
}

// readSteady starts over when the head moves between two requests.
func (c *Client) readSteady(ctx context.Context, ref pull.Ref, whole bool) (*Pull, error) {
	for attempt := 1; ; attempt++ {
		p, err := c.read(ctx, ref, whole)
		if !errors.Is(err, pull.ErrMoved) || attempt == readAttempts {
			return p, failed(err, "read "+ref.String(), "pull-requests: read")
		}
	}
}

func (c *Client) read(ctx context.Context, ref pull.Ref, whole bool) (*Pull, error) {
	// The clock is read first: nothing may seem older than it is.
	r := c.newReading(ref.Repo)
	var answer struct {
		Viewer     struct{ Login string }
		Repository *struct {
			repoNode
			PullRequest *pullNode
			Open        *page[headNode]
		}
	}
	ps, err := c.postPulls(ctx, asRead, ref.Repo, func() string {
		return viewerQuery("Pull", fmt.Sprintf("%s open: %s pullRequest(number: %d) { %s %s }",
			repoFields, headList.first(100), ref.Number, wholePullFields, c.pullFields(50, 50)))
	}, &answer)
	if err != nil {
		return nil, err
	}
	if answer.Repository == nil || answer.Repository.PullRequest == nil {
		return nil, missing(slices.Concat(ps.under("repository", "pullRequest"), ps), "the pull request")
	}
	n, open := answer.Repository.PullRequest, answer.Repository.Open
	if err := r.start(answer.Viewer.Login, &answer.Repository.repoNode, ps); err != nil {
		return nil, err
	}
	n.noteProblems(ps.under("repository", "pullRequest"))
	if err := c.complete(ctx, ref.Repo, n); err != nil {
		return nil, err
	}

	var more details
	group, groupCtx := errgroup.WithContext(ctx)
	r.share(groupCtx, group, []*pullNode{n})
	group.Go(func() error {
		err := cmp.Or(ps.under("repository", "open").err(), finish(groupCtx, c, headList, r.node.ID, "", open))
		return n.gaps.note(failed(err, "find the pull requests that share the head", "pull-requests: read"), "shared_head")
	})
	group.Go(func() error { return c.settleMergeable(groupCtx, ref, n) })
	if whole {
		more.read(groupCtx, group, c, ref, n)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	p := r.assemble(n, convert(open, func(h headNode) headNode { return h }))
	if whole {
		return p, c.addDetails(ctx, p, n, &more)
	}
	return p, nil
}

// wholePullFields are those of a pull request that an outline goes without.
const wholePullFields = " updatedAt assignees(first: 100) { nodes { login } }"

// addDetails turns an outline into a whole Pull.
func (c *Client) addDetails(ctx context.Context, p *Pull, n *pullNode, more *details) error {
	more.apply(p)
	// An outline goes without these: regate's own writes change the time, and its timeline shows who is assigned.
	p.Snapshot.PullRequest.UpdatedAt, p.Snapshot.PullRequest.Assignees = n.UpdatedAt, convert(n.Assignees, actor.raw)
	return c.readAuthorBodies(ctx, p)
}

func viewerQuery(name, fields string) string {
	return strings.Replace(repoQuery(name, fields), "{", "{ viewer { login }", 1)
}

// settleMergeable asks REST, which starts the computation that GraphQL only reports on.
func (c *Client) settleMergeable(ctx context.Context, ref pull.Ref, n *pullNode) error {
	for attempt := 0; n.State == "OPEN" && n.Mergeable == "UNKNOWN" && attempt < readAttempts; attempt++ {
		if pause := time.Duration(attempt) * time.Second; pause > c.transport.opts.MaxWait {
			break
		} else if pause > 0 {
			if err := c.sleep(ctx, pause); err != nil {
				return err
			}
		}
		switch pull, err := c.readPull(ctx, ref); {
		case isFatal(err):
			return err
		case pull == nil:
			return nil // the read failed, so it stays unknown, which holds
		case pull.GetHead().GetSHA() != n.HeadRefOid:
			return headMoved()
		case pull.GetMergeable():
			n.Mergeable, n.MergeStateStatus = "MERGEABLE", pull.GetMergeableState()
		case pull.Mergeable != nil:
			n.Mergeable, n.MergeStateStatus = "CONFLICTING", pull.GetMergeableState()
		}
	}
	return nil
}

// details are the facts that an outline goes without.
type details struct {
	change change
	seenAt time.Time
	gaps   gaps
	// skipSeenAt is set where the caller works seenAt out.
	skipSeenAt bool
}

func (d *details) read(ctx context.Context, group *errgroup.Group, c *Client, ref pull.Ref, n *pullNode) {
	group.Go(func() (err error) {
		if n.gaps.has("files") {
			return nil
		}
		d.change, err = c.readChange(ctx, ref, n)
		return d.gaps.note(failed(err, "read the diff", "contents: read"), "files")
	})
	group.Go(func() (err error) {
		if d.skipSeenAt {
			return nil
		}
		d.seenAt, err = c.headSeenAt(ctx, ref.Repo, n.checks)
		return d.gaps.note(err, "head_seen_at")
	})
}

func (d *details) apply(p *Pull) {
	p.MergeBase, p.BehindBy, p.mergeBaseErr = d.change.MergeBase, d.change.BehindBy, d.change.CompareErr
	p.Snapshot.Files = d.change.Files
	if p.MergeBase != "" {
		p.Snapshot.BehindBy = new(p.BehindBy)
	}
	p.Snapshot.HeadSeenAt = cmp.Or(d.seenAt, p.Snapshot.Now)
	d.gaps.apply(&p.Snapshot)
}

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
	pull, err := c.readPull(ctx, ref)
	if err != nil {
		return change{}, err
	}
	if pull.GetHead().GetSHA() != n.HeadRefOid {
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
