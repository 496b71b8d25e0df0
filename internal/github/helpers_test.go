package github_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
)

type (
	files  = githubtest.Files
	commit = githubtest.Commit
	fault  = githubtest.Fault
	rules  = githubtest.Rules
)

// world is a repository with one open pull request, and a client with GITHUB_TOKEN.
type world struct {
	*githubtest.Server
	t      *testing.T
	repo   *githubtest.Repo
	pr     *githubtest.Pull
	token  string
	client *github.Client
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return worldOn(t, githubtest.New(t))
}

func worldOn(t *testing.T, srv *githubtest.Server) *world {
	w := &world{Server: srv, t: t}
	w.repo = w.Repo("acme/app", files{"VERSION": "1\n"})
	w.pr = w.repo.Open(githubtest.PR{Author: "dependabot[bot]", Title: "Bump to 2", Files: files{"VERSION": "2\n"}})
	w.use(w.ActionsToken())
	return w
}

func (w *world) use(token string) { w.token, w.client = token, w.Client(token) }

// configure replaces the client with one whose options were changed.
func (w *world) configure(change func(*github.Options)) {
	opts := w.Options(w.token)
	change(&opts)
	var err error
	w.client, err = github.New(opts)
	ok(w.t, err)
}

// without uses a GITHUB_TOKEN that can read all but one thing.
func (w *world) without(permission string) {
	all := []string{"actions: read", "checks: read", "contents: read", "pull-requests: read", "statuses: read"}
	w.use(w.ActionsToken(slices.DeleteFunc(all, func(p string) bool { return p == permission })...))
}

func (w *world) gather() *github.Pull {
	w.t.Helper()
	p, err := w.client.Gather(w.t.Context(), w.pr.Ref())
	ok(w.t, err)
	return p
}

// count returns how many logged requests have match in their name.
func (w *world) count(match string) int {
	return len(slices.DeleteFunc(w.Requests(), func(r githubtest.Request) bool { return !strings.Contains(r.Name, match) }))
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// equal compares as JSON, where a nil list and an empty one differ.
func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	g, _ := json.Marshal(got)
	w, _ := json.Marshal(want)
	if string(g) != string(w) {
		t.Errorf("%s:\n got %.3000s\nwant %.3000s", what, g, w)
	}
}

func fails(t *testing.T, err, kind error, phrase string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got error %v, want %q with %q", err, kind, phrase)
	}
}

// unknown checks which facts are unknown, and that each reason has the phrase.
func unknown(t *testing.T, s inputs.Snapshot, phrase string, want ...string) {
	t.Helper()
	var got []string
	for _, u := range s.Unknown {
		if got = append(got, u.What); !strings.Contains(u.Why, phrase) {
			t.Errorf("%s is unknown because %q, want %q in it", u.What, u.Why, phrase)
		}
	}
	equal(t, "unknown facts", got, want)
}

func pluck[T, R any](items []T, f func(T) R) (list []R) {
	for _, item := range items {
		list = append(list, f(item))
	}
	return list
}

// second returns the error of a call whose result does not matter.
func second[T any](_ T, err error) error { return err }
