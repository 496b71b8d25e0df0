// Package audit keeps a record of each decision and of what was done about it,
// and reads those records again. Start at [Open]: [Store.Record] comes before
// acting and [Store.Append] after, and [Store.Archive] reads a whole store.
package audit

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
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
	// DryRun marks every decision as [Record.DryRun], and records no action but those found afterwards.
	DryRun bool
	// Now is the clock; time.Now by default.
	Now func() time.Time
}

// Store is a directory, a branch or a database of records. It is safe for concurrent
// use, also by several processes, and keeps nothing that grows with use.
type Store struct {
	name    string
	options Options
	backend backend
	// only, unless nil, has the repositories that [Store.Narrow] was given.
	only       []string
	lastPolicy atomic.Pointer[encodedPolicy]
}

// Forms lists the forms of a store's name, for messages.
const Forms = "a directory, github:OWNER/REPO, sqlite:PATH or postgres://…"

// Open returns the store of that name. It reads and creates nothing yet.
func Open(name string, options Options) (*Store, error) {
	switch {
	case database.IsName(name):
		return newStore(database.Redact(name), options, &databaseBackend{name: name}), nil
	case name == "" || name == Off:
		return nil, errors.New("a store is " + Forms)
	case !OnGitHub(name) && strings.Index(name, "://") > 1:
		// A mistyped address must not become a directory with a password in its name.
		return nil, fmt.Errorf("%s is no store; a store is %s", database.Redact(name), Forms)
	case !OnGitHub(name):
		return newStore(name, options, directory(name)), nil
	}
	repo, err := pull.ParseRepo(strings.TrimPrefix(name, githubPrefix))
	if err == nil && options.Client == nil {
		err = errors.New(name + " needs a GitHub token: set GITHUB_TOKEN or GH_TOKEN")
	}
	if err != nil {
		return nil, err
	}
	return newStore(name, options, newBranch(options.Client, repo)), nil
}

func newStore(name string, options Options, b backend) *Store {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Store{name: name, options: options, backend: b}
}

// Narrow returns a database's store with only these repositories in its
// [Archive], and so in lists and back-tests. Any other store is returned whole.
func (s *Store) Narrow(repositories ...string) *Store {
	if _, ok := s.backend.(*databaseBackend); !ok {
		return s
	}
	narrow := newStore(s.name, s.options, s.backend)
	narrow.only = []string{}
	for _, repository := range repositories {
		if key := repositoryKey(repository); s.only == nil || slices.Contains(s.only, key) {
			narrow.only = append(narrow.only, key)
		}
	}
	return narrow
}

const githubPrefix = "github:"

// OnGitHub reports whether a store's name is that of a repository's [Branch].
func OnGitHub(name string) bool { return strings.HasPrefix(name, githubPrefix) }

// ErrNoStore is the error of reading all of a store that was never written.
var ErrNoStore = errors.New("there is no audit store")

func (s *Store) noStore() error {
	if database.IsName(s.name) {
		return fmt.Errorf("%w at %s; name the database that `regate serve` or --audit wrote", ErrNoStore, s)
	}
	if OnGitHub(s.name) {
		return fmt.Errorf("%w at %s: it has no branch %s, which `regate run` starts", ErrNoStore, s, Branch)
	}
	return fmt.Errorf("%w at %s; name a directory that --audit wrote, a clone of the branch %s, or github:OWNER/REPO", ErrNoStore, s, Branch)
}

// String returns the store's name.
func (s *Store) String() string { return s.name }

// FromEnvironment returns the options of a writer: the signing key, and the
// tokens to mask.
func FromEnvironment(getenv func(string) string) (o Options, err error) {
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN"} {
		o.Secrets = append(o.Secrets, strings.TrimSpace(getenv(name)))
	}
	if o.Key, err = ParseSigningKey(getenv(SigningKeyVariable)); o.Key != nil {
		o.Secrets = append(o.Secrets, keyText(getenv(SigningKeyVariable)))
	}
	return o, err
}
