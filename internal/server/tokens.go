//go:build !noserver

package server

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/server/jobs"
)

// tokens keeps installation tokens, in memory only.
type tokens struct {
	app    *github.App
	known  *lru.Cache[string, token]
	making singleflight.Group
}

type token struct {
	secret  string
	renewAt time.Time
}

// scope is what a token reaches. With no repositories it can only list them.
type scope struct {
	installation, generation int64
	repositories             []int64
}

func newTokens(app *github.App) *tokens {
	known, _ := lru.New[string, token](10_000) // it fails only for a size below 1
	return &tokens{app: app, known: known}
}

func (t *tokens) get(ctx context.Context, s scope) (string, error) {
	name := fmt.Sprint(s)
	if known, ok := t.known.Get(name); ok && time.Now().Before(known.renewAt) {
		return known.secret, nil
	}
	secret, err, _ := t.making.Do(name, func() (any, error) {
		secret, expires, err := t.app.Token(ctx, s.installation, s.repositories)
		if err == nil {
			t.known.Add(name, token{secret, expires.Add(-5 * time.Minute)})
		}
		return secret, err
	})
	return secret.(string), err
}

// sharedNames returns, in lower case, the repositories that the tokens for an owner's others reach.
func (s *Server) sharedNames(owner string) (names []string) {
	for _, repo := range append(slices.Clone(s.options.Shared), s.orgPolicy(owner).Repo) {
		if strings.EqualFold(repo.Owner, owner) {
			names = append(names, strings.ToLower(repo.String()))
		}
	}
	return names
}

// repositoryClient reaches the repository and the shared ones. With more, one repository's extends or blocker could read any other.
func (r *run) repositoryClient(ctx context.Context) (*github.Client, error) {
	s := scope{r.installation.id, r.installation.generation, []int64{r.repo.id}}
	for _, name := range r.sharedNames(r.repo.repo().Owner) {
		if !r.installation.listed {
			return nil, jobs.Snooze(time.Second)
		}
		// GitHub refuses a token for one that the installation lacks.
		shared, err := first(findRepositories(ctx, r.db.Read, `installation_id = $1 AND lower(name) = $2`, s.installation, name))
		if err != nil {
			return nil, err
		}
		if shared.id != 0 && !slices.Contains(s.repositories, shared.id) {
			s.repositories = append(s.repositories, shared.id)
		}
	}
	return r.newClient(s)
}

// newClient returns a client for this run alone.
func (r *run) newClient(s scope) (*github.Client, error) {
	options := r.options.GitHub
	options.Pacer = r.pacer(s.installation)
	options.TokenSource = func(ctx context.Context) (string, error) {
		if r.meter.closed.Load() {
			return "", errNotGated
		}
		return r.tokens.get(ctx, s)
	}
	options.Transport = roundTripper(func(req *http.Request) (*http.Response, error) {
		resp, err := r.options.GitHub.Transport.RoundTrip(req)
		if err == nil {
			if r.meter.note(resp.Header); resp.StatusCode == http.StatusUnauthorized {
				r.tokens.known.Remove(fmt.Sprint(s))
			}
		}
		return resp, err
	})
	return github.New(options)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
