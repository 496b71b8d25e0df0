// Package githubtest is a stand-in for GitHub, for tests: a stateful server on
// loopback whose merges and diffs are git's own, and which refuses what GitHub
// refuses. A request that it does not know fails the test.
//
//	srv := githubtest.New(t)
//	repo := srv.Repo("acme/app", githubtest.Files{"VERSION": "1\n"})
//	pr := repo.Open(githubtest.PR{Author: "dependabot[bot]", Files: githubtest.Files{"VERSION": "2\n"}})
//	pr.Check("test", "success")
//	pull, err := srv.Client(srv.ActionsToken()).Gather(ctx, pr.Ref())
//
// If REGATE_TEST_OCTOKIT names a node_modules/@octokit folder with the packages
// openapi and graphql-schema, every request and answer is also checked against
// GitHub's published schemas.
package githubtest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/regate-dev/regate/internal/github"
)

// TB is the part of testing.TB, and of a property test's T, that a Server uses.
type TB interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Server is the stand-in. Its methods, and those of what they return, are safe
// for concurrent use and may be called from its hooks.
type Server struct {
	// URL is the root of the REST API. GraphQL is at URL/graphql.
	URL string

	t   TB
	dir string
	// storageURL is the other host, that downloads are redirected to.
	storageURL string
	schemas    *schemas

	mu         sync.Mutex
	now        time.Time
	lastID     int64
	enterprise bool
	noLag      bool
	noIdleApp  bool
	repos      map[string]*Repo
	tokens     map[string]*token
	apps       []*App
	teams      map[string][]string
	// accounts maps a private address to the login that owns it.
	accounts map[string]string
	// nodes finds a GraphQL object by its id.
	nodes     map[string]func(*call) object
	downloads map[string]download

	log     []Request
	faults  []*Fault
	before  []func(Request)
	onPush  []func(Push)
	pushes  []Push
	barrier *barrier
}

// New starts a server that stops when the test ends.
func New(t TB) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "githubtest")
	must(t, err)
	s := &Server{
		t: t, dir: dir, now: time.Date(2026, time.March, 3, 10, 0, 0, 0, time.UTC),
		// GitHub's ids have outgrown 32 bits.
		lastID: 5_000_000_000,
		repos:  map[string]*Repo{}, tokens: map[string]*token{}, teams: map[string][]string{}, accounts: map[string]string{},
		nodes: map[string]func(*call) object{}, downloads: map[string]download{},
	}
	s.schemas, err = loadSchemas()
	must(t, err)
	api, storage := httptest.NewServer(http.HandlerFunc(s.serve)), httptest.NewServer(http.HandlerFunc(s.serveDownload))
	s.URL, s.storageURL = api.URL, storage.URL
	t.Cleanup(func() {
		api.Close()
		storage.Close()
		os.RemoveAll(dir)
	})
	return s
}

// Enterprise turns the server into an older GitHub Enterprise Server: URL gains
// /api/v3, GraphQL moves to /api/graphql, and stacks and asynchronous merges are
// gone. Call it first.
func (s *Server) Enterprise() {
	defer s.look()()
	s.enterprise, s.URL = true, s.URL+"/api/v3"
}

// Options returns a client's options for a token, with the server's clock.
func (s *Server) Options(token string) github.Options {
	return github.Options{Token: token, APIURL: s.URL, Now: s.Now, Sleep: s.Sleep, MaxWait: github.DefaultMaxWait}
}

// Client returns a new client made with Options.
func (s *Server) Client(token string) *github.Client {
	client, err := github.New(s.Options(token))
	must(s.t, err)
	return client
}

// Env returns the variables that point a program at the server, as NAME=value.
func (s *Server) Env(token string) []string {
	return []string{"GITHUB_TOKEN=" + token, "GITHUB_API_URL=" + s.URL, "GITHUB_GRAPHQL_URL=" + strings.TrimSuffix(s.URL, "/v3") + "/graphql"}
}

// Now reads the server's clock. It starts on Tuesday 3 March 2026 at 10:00 UTC,
// and moves one second with each change, so that no two happen at once.
func (s *Server) Now() time.Time {
	defer s.look()()
	return s.now
}

// SetNow sets the clock.
func (s *Server) SetNow(now time.Time) {
	defer s.look()()
	s.now = now.UTC().Truncate(time.Second)
}

// Advance moves the clock on.
func (s *Server) Advance(d time.Duration) {
	defer s.look()()
	s.now = s.now.Add(d)
}

// Sleep moves the clock on instead of waiting.
func (s *Server) Sleep(ctx context.Context, d time.Duration) error {
	s.Advance(d)
	return ctx.Err()
}

// Team sets the members of "org/team", among which may be nested teams. They are
// members of the organisation too. Only a user's token with the scope read:org,
// or an App's with "members: read", sees them.
func (s *Server) Team(name string, members ...string) {
	defer s.look()()
	s.teams[name] = members
}

// Push is a branch that was created, moved or deleted.
type Push struct {
	Repo   *Repo
	Branch string
	// Before is empty for a new branch, After for a deleted one.
	Before, After string
	// StartsCI is false for a push by GITHUB_TOKEN, a head commit that says
	// [skip ci], and a deletion.
	StartsCI bool
	// StartsVercel is false only for a deletion, and where vercel.json turns deployments off.
	StartsVercel bool
}

// OnPush calls f after each push, whether by the test or through the API, and
// before that call returns.
func (s *Server) OnPush(f func(Push)) {
	defer s.look()()
	s.onPush = append(s.onPush, f)
}

// look locks the world, and returns what unlocks it and then tells of any pushes.
func (s *Server) look() (done func()) {
	s.mu.Lock()
	return func() {
		pushes, hooks := s.pushes, s.onPush
		s.pushes = nil
		s.mu.Unlock()
		for _, push := range pushes {
			for _, hook := range hooks {
				hook(push)
			}
		}
	}
}

// change is look, with a tick of the clock.
func (s *Server) change() (done func()) {
	done = s.look()
	s.tick()
	return done
}

func (s *Server) tick() { s.now = s.now.Add(time.Second) }

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}
