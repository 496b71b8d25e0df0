package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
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
	return c.readAtOneHead(ctx, ref, true)
}

// Outline is Gather without the costlier facts: see Pull.Outline.
func (c *Client) Outline(ctx context.Context, ref pull.Ref) (*Pull, error) {
	return c.readAtOneHead(ctx, ref, false)
}

// readAtOneHead starts over when the head moves between two requests.
func (c *Client) readAtOneHead(ctx context.Context, ref pull.Ref, whole bool) (*Pull, error) {
	for attempt := 1; ; attempt++ {
		p, err := c.read(ctx, ref, whole)
		if !errors.Is(err, pull.ErrMoved) || attempt == readAttempts {
			return p, failed(err, "read "+ref.String(), "pull-requests: read")
		}
	}
}

func (c *Client) read(ctx context.Context, ref pull.Ref, whole bool) (*Pull, error) {
	// The snapshot's time is taken before the first request, so that nothing in it seems older than it is.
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
	r.startSharedReads(groupCtx, group, []*pullNode{n})
	group.Go(func() error {
		err := cmp.Or(ps.under("repository", "open").err(), readRemaining(groupCtx, c, headList, r.node.ID, "", open))
		return n.gaps.note(failed(err, "find the pull requests that share the head", "pull-requests: read"), "shared_head")
	})
	group.Go(func() error { return c.awaitMergeable(groupCtx, ref, n) })
	if whole {
		more.read(groupCtx, group, c, ref, n)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	p := r.assemble(n, open.items())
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
