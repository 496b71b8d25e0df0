package audit

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/regate-dev/regate/internal/github"
)

// Branch is where a repository keeps its store.
const Branch = "regate/audit"

const (
	// maxRaces is how often a write may lose to another, and maxFaults how often
	// it may meet a fault of GitHub's that the client's own retries did not clear.
	maxRaces  = 60
	maxFaults = 3
	// maxBranchFile keeps a commit's request, which is in base64, under 32 MiB.
	maxBranchFile = 20 << 20
)

// branch is a store on GitHub. A write is one commit on the tip that it read.
type branch struct {
	client *github.Client
	repo   github.Repo

	mu   sync.Mutex // also keeps this process's writes from racing each other
	seen *branchView
}

// view keeps what was read while the tip stays, so that a run's second write
// costs two requests.
func (b *branch) view(ctx context.Context) (*branchView, error) {
	tip, err := b.client.Tip(ctx, b.repo, Branch)
	if err == nil && (b.seen == nil || b.seen.commit != tip) {
		b.seen = &branchView{branch: b, commit: tip, folders: map[string][]string{}, files: map[string][]byte{}}
	}
	return b.seen, err
}

func (b *branch) inspect(ctx context.Context, look func(view) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	v, err := b.view(ctx)
	if err != nil {
		return err
	}
	return look(v)
}

func (b *branch) update(ctx context.Context, plan func(view) (*change, error)) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for races, faults := 0, 0; ; {
		err := b.attempt(ctx, plan)
		switch {
		case errors.Is(err, github.ErrMoved) && races < maxRaces:
			races++
		case errors.Is(err, github.ErrTransient) && faults < maxFaults:
			faults++
		default:
			return err
		}
		// A random wait spreads out the writers that lost the same race.
		select {
		case <-time.After(rand.N(50 * time.Millisecond << min(races+faults, 6))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (b *branch) attempt(ctx context.Context, plan func(view) (*change, error)) error {
	v, err := b.view(ctx)
	if err != nil {
		return err
	}
	c, err := plan(v)
	if err != nil || c == nil {
		return err
	}
	files := map[string][]byte{headFile: c.head}
	if v.commit == "" {
		files[formatFile] = []byte(formatText)
	}
	for _, f := range append(c.blobs, c.record) {
		if files[f.name] = f.data; len(f.data) > maxBranchFile {
			return fmt.Errorf("%s would have %d MiB, and a branch takes %d; have the linters report less, or use a directory as the store",
				path.Base(f.name), len(f.data)>>20, maxBranchFile>>20)
		}
	}
	commit, err := b.client.CommitFiles(ctx, b.repo, Branch, v.commit, c.message, files)
	if err == nil {
		v.advance(commit, files)
	}
	return err
}

// local downloads the branch as one archive.
func (b *branch) local(ctx context.Context) (directory, func(), error) {
	tip, err := b.client.Tip(ctx, b.repo, Branch)
	if err != nil {
		return "", nil, err
	} else if tip == "" {
		return "", nil, ErrNoStore
	}
	temp, err := os.MkdirTemp("", "regate-audit-")
	if err != nil {
		return "", nil, err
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
	if err != nil {
		remove()
		return "", nil, err
	}
	return directory(temp), remove, nil
}

// branchView reads one commit, and nothing twice. With no commit it is empty.
type branchView struct {
	*branch
	commit  string
	folders map[string][]string
	files   map[string][]byte
}

func (v *branchView) empty() (bool, error) { return v.commit == "", nil }

func (v *branchView) list(ctx context.Context, folder string) (names []string, err error) {
	names, known := v.folders[folder]
	if !known && v.commit != "" {
		if names, err = v.client.ListDir(ctx, v.repo, v.commit, folder); err != nil {
			return nil, err
		}
		for i := range names {
			names[i] = path.Clean(names[i])
		}
	}
	v.folders[folder] = names
	return names, nil
}

func (v *branchView) read(ctx context.Context, names ...string) (map[string][]byte, error) {
	unread := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return v.files[name] != nil })
	if len(unread) == 0 || v.commit == "" {
		return v.files, nil
	}
	files, err := v.client.ReadFiles(ctx, v.repo, v.commit, unread...)
	for name, data := range files {
		v.files[name] = data
	}
	return v.files, err
}

// advance makes this the view of a commit that added the files.
func (v *branchView) advance(commit string, files map[string][]byte) {
	v.commit = commit
	for name, data := range files {
		if _, isBlob := blobHash(name); !isBlob {
			v.files[name] = data
		}
		folder := path.Dir(name)
		if names, known := v.folders[folder]; known {
			v.folders[folder] = append(names, path.Base(name))
		}
		// The folders above may have gained one.
		for ; folder != "."; folder = path.Dir(folder) {
			delete(v.folders, path.Dir(folder))
		}
	}
}
