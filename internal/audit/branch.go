package audit

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
)

// Branch is where a repository keeps its store.
const Branch = "regate/audit"

const (
	// maxRaces is how often a write may lose to another, and maxFaults how often
	// it may meet a fault of GitHub's that the client's own retries did not clear.
	maxRaces  = 30
	maxFaults = 3
	// maxCommitBytes keeps a commit's request, which is in base64, under 32 MiB.
	maxCommitBytes = 20 << 20
	// maxBackoff is the longest wait between two attempts.
	maxBackoff = time.Minute

	// startText is in nextHeadFile from the branch's first commit until its first
	// record. It tells a new store from one that has lost its head.
	startText = "no record yet"
)

// branch is a store on GitHub. An attempt to write is one read, and one commit
// on the tip that was read.
type branch struct {
	client *github.Client
	repo   pull.Repo
	// writing keeps this process's writes from racing each other.
	writing *semaphore.Weighted
}

func newBranch(client *github.Client, repo pull.Repo) *branch {
	return &branch{client: client, repo: repo, writing: semaphore.NewWeighted(1)}
}

func (b *branch) inspect(ctx context.Context, hint prefetch, look func(view) error) error {
	v, err := b.view(ctx, hint)
	if err != nil {
		return err
	}
	return look(v)
}

func (b *branch) update(ctx context.Context, hint prefetch, plan func(view) (*change, error)) error {
	if err := b.writing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer b.writing.Release(1)
	// Waiting for the client's turn between the read and the commit would invite a race.
	if hint.willWrite {
		if err := b.client.AwaitWrite(ctx); err != nil {
			return err
		}
	}
	uploaded := map[string]bool{}
	for races, faults := 0, 0; ; {
		start := time.Now()
		err := b.attempt(ctx, hint, plan, uploaded)
		switch {
		case errors.Is(err, pull.ErrMoved) && races < maxRaces:
			races++
		case errors.Is(err, pull.ErrTransient) && faults < maxFaults:
			faults++
		default:
			return err
		}
		wait := backoff(races+faults, time.Since(start))
		// The turn comes first, since waiting for it would line the writers up again.
		if err := b.client.AwaitWrite(ctx); err != nil {
			return err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// backoff spreads out the writers that lost a race. Two attempts collide if they
// overlap, so the wait is counted in lengths of an attempt: up to 4 after the
// first loss, which suits two writers, then up to 16 and 32, which suit twenty.
func backoff(losses int, attempt time.Duration) time.Duration {
	lengths := time.Duration(min(4*losses*losses, 32))
	return rand.N(min(lengths*max(attempt, 10*time.Millisecond), maxBackoff))
}

// attempt notes in uploaded the blobs that it commits ahead of the records.
func (b *branch) attempt(ctx context.Context, hint prefetch, plan func(view) (*change, error), uploaded map[string]bool) error {
	v, err := b.view(ctx, hint)
	if err != nil {
		return err
	}
	c, err := plan(v)
	if err != nil || c == nil {
		return err
	}
	c.blobs = slices.DeleteFunc(c.blobs, func(f file) bool { return uploaded[f.name] })
	commits, err := c.commits()
	if err != nil {
		return err
	}
	last := commits[len(commits)-1]
	if v.commit == "" || v.awaitsFirstRecord() {
		last[nextHeadFile] = nil
	}
	tip := v.commit
	if tip == "" {
		// A first commit costs a request for each binary file, so it holds no records.
		files := map[string][]byte{formatFile: []byte(formatText), nextHeadFile: []byte(startText)}
		if tip, err = b.client.CommitFiles(ctx, b.repo, Branch, "", "Start the audit store", files); err != nil {
			return err
		}
	}
	for _, blobs := range commits[:len(commits)-1] {
		if tip, err = b.client.CommitFiles(ctx, b.repo, Branch, tip, "Store facts for the next records", blobs); err != nil {
			return err
		}
		for name := range blobs {
			uploaded[name] = true
		}
	}
	_, err = b.client.CommitFiles(ctx, b.repo, Branch, tip, c.message, last)
	return err
}

// commits splits a change by size. The last commit has the head and all the
// records, so they land together. Blobs that go ahead of it harm nothing if it fails.
func (c *change) commits() ([]map[string][]byte, error) {
	current, size := map[string][]byte{headFile: c.head}, 0
	for _, r := range c.records {
		current[r.name], size = r.data, size+len(r.data)
	}
	if size > maxCommitBytes {
		return nil, tooLarge("the records", size)
	}
	commits := []map[string][]byte{current}
	for _, blob := range c.blobs {
		if len(blob.data) > maxCommitBytes {
			return nil, tooLarge(blob.name, len(blob.data))
		}
		if size+len(blob.data) > maxCommitBytes {
			current, size = map[string][]byte{}, 0
			commits = append(commits, current)
		}
		current[blob.name], size = blob.data, size+len(blob.data)
	}
	slices.Reverse(commits)
	return commits, nil
}

func tooLarge(what string, size int) error {
	return fmt.Errorf("%w: %s would have %d MiB, and a branch takes %d; have the linters report less, or use a directory as the store",
		ErrTooLarge, what, size>>20, maxCommitBytes>>20)
}

// contents downloads the branch as one archive.
func (b *branch) contents(ctx context.Context) (*contents, error) {
	tip, err := b.client.Tip(ctx, b.repo, Branch)
	if err != nil {
		return nil, err
	} else if tip == "" {
		return nil, ErrNoStore
	}
	temp, err := os.MkdirTemp("", "regate-audit-")
	if err != nil {
		return nil, err
	}
	remove := func() { _ = os.RemoveAll(temp) } // the system clears what stays
	err = b.client.ReadAll(ctx, b.repo, tip, func(name string, data []byte) error {
		local, err := filepath.Localize(name)
		if err != nil {
			return fmt.Errorf("the branch has a file that no store has: %q", name)
		}
		local = filepath.Join(temp, local)
		if err := os.MkdirAll(filepath.Dir(local), 0o700); err != nil {
			return err
		}
		return os.WriteFile(local, data, 0o600)
	})
	var all *contents
	if err == nil {
		all, err = directory(temp).contents(ctx)
	}
	if err != nil {
		remove()
		return nil, err
	}
	all.release = remove
	return all, nil
}
