// Package audit keeps a record of each decision and of what was done about it,
// and reads those records again. Start at [Open]: [Store.Record] comes before
// acting and [Store.Append] after, and [Store.Archive] reads a whole store.
package audit

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/regate-dev/regate/internal/pull"

	"github.com/regate-dev/regate/internal/github"
)

// Off is the name that stands for no store.
const Off = "off"

// Options are what a store needs beside its name.
type Options struct {
	// Client is needed for a store that is [OnGitHub].
	Client *github.Client
	// Key signs each new record.
	Key ed25519.PrivateKey
	// Secrets are masked wherever they turn up, like all that has the form of a GitHub token.
	Secrets []string
	// Run is the workflow run that writes.
	Run Run
	// Now is the clock; time.Now by default.
	Now func() time.Time
}

// Store is a directory or a branch of records. It is safe for concurrent use,
// also by several processes, and keeps nothing that grows with use.
type Store struct {
	name       string
	options    Options
	backend    backend
	lastPolicy atomic.Pointer[encodedPolicy]
}

// Open returns the store of that name. It reads and creates nothing yet.
func Open(name string, options Options) (*Store, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	if name == "" || name == Off {
		return nil, errors.New("a store is a directory or github:OWNER/REPO")
	}
	if !OnGitHub(name) {
		return &Store{name: name, options: options, backend: directory(name)}, nil
	}
	repo, err := pull.ParseRepo(strings.TrimPrefix(name, githubPrefix))
	if err == nil && options.Client == nil {
		err = errors.New(name + " needs a GitHub token: set GITHUB_TOKEN or GH_TOKEN")
	}
	if err != nil {
		return nil, err
	}
	return &Store{name: name, options: options, backend: newBranch(options.Client, repo)}, nil
}

const githubPrefix = "github:"

// OnGitHub reports whether a store's name is that of a repository's [Branch].
func OnGitHub(name string) bool { return strings.HasPrefix(name, githubPrefix) }

// ErrNoStore is the error of reading all of a store that was never written.
var ErrNoStore = errors.New("there is no audit store")

func (s *Store) noStore() error {
	if OnGitHub(s.name) {
		return fmt.Errorf("%w at %s: it has no branch %s, which `regate run` starts", ErrNoStore, s, Branch)
	}
	return fmt.Errorf("%w at %s; name a directory that --audit wrote, a clone of the branch %s, or github:OWNER/REPO", ErrNoStore, s, Branch)
}

// String returns the store's name.
func (s *Store) String() string { return s.name }
