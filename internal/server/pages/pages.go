//go:build !noserver

// Package pages serves the server's pages: why a pull request waits, what is
// queued and what merged. They show what runs have stored, and judge nothing.
package pages

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"
	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/figures"
	"github.com/regate-dev/regate/internal/server/signin"
	"github.com/regate-dev/regate/internal/server/standing"
)

// Backend is what the pages ask of the server.
type Backend interface {
	// Judge asks for a run on a pull request, and does not wait for it.
	Judge(ctx context.Context, ref pull.Ref) error
	// ResolvePolicy adds to a repository's own files the shared ones that a run would add.
	ResolvePolicy(ctx context.Context, repo pull.Repo, own engine.Source) (engine.Source, error)
	// Delay says what keeps the server from a pull request, and asks GitHub nothing.
	Delay(ctx context.Context, ref pull.Ref) (Delay, error)
	// WhyNotGated says in a sentence why the server does not gate a repository, or returns "" if it does.
	WhyNotGated(ctx context.Context, repo pull.Repo) (string, error)
	// IsInstalled reports whether the App has a repository of that name.
	IsInstalled(ctx context.Context, repository string) (bool, error)
	// Health describes the server, and the installations on these accounts.
	Health(ctx context.Context, accounts []string) (Health, error)
}

// Delay is why a pull request's page may be behind GitHub.
type Delay struct {
	// Suspended says that no run is to come.
	Suspended bool
	// Problem is why its last job failed, and QueueProblem why that of its repository's merge queues did. Both are only for writers.
	Problem, QueueProblem string
	// Since is the time of its oldest event that no run has finished, or zero.
	Since time.Time
	// LimitedUntil is in the future while GitHub's rate limit stops all runs.
	LimitedUntil time.Time
}

// Options configure the [Handler].
type Options struct {
	DB      *database.DB
	Records *audit.Store
	Backend Backend
	SignIn  signin.Options
	Log     logrus.FieldLogger
}

// Handler serves every page.
type Handler struct {
	Options
	http.Handler
	signIn    *signin.Service
	standings standing.Store
	decisions *figures.Index
	// coverages has the recent reports, by viewer and scope.
	coverages *expirable.LRU[string, coverageReport]
	// trying has a slot for each policy that is being tried, and covering for each coverage report or bundle that is being made.
	trying, covering slots
}

// maxForm bounds a request's body, of which the largest is a policy to try.
const maxForm = 8 << 20

// New checks the options.
func New(options Options) (*Handler, error) {
	if options.SignIn.Now == nil {
		options.SignIn.Now = time.Now
	}
	signIn, err := signin.New(options.DB, options.SignIn)
	if err != nil {
		return nil, err
	}
	h := &Handler{
		Options: options, signIn: signIn, standings: standing.Store{DB: options.DB}, decisions: figures.NewIndex(options.DB, options.SignIn.Now),
		coverages: expirable.NewLRU[string, coverageReport](16, nil, coverageLife), trying: make(slots, 1), covering: make(slots, 2),
	}
	protection := http.NewCrossOriginProtection()
	protection.SetDenyHandler(h.public(func(*visit) error {
		return problem{http.StatusForbidden, "That request came from another site", "Nothing was changed. Open the page here, and use its own button."}
	}))
	h.Handler = withHeaders(protection.Handler(http.MaxBytesHandler(h.routes(), maxForm)))
	return h, nil
}

// Warm reads the records that the audit page sums up, so that its first visitor does not wait for that.
func (h *Handler) Warm(ctx context.Context) error { return h.decisions.Refresh(ctx) }

func (h *Handler) routes() *http.ServeMux {
	const repository, pullRequest = "/repos/{owner}/{repo}", "/repos/{owner}/{repo}/pull/{number}"
	mux := http.NewServeMux()
	mux.HandleFunc("GET /static/{name}", serveStatic)
	mux.Handle("GET /auth/start", h.public(h.startSignIn))
	mux.Handle("GET "+signin.CallbackPath, h.public(h.finishSignIn))
	mux.Handle("POST /auth/sign-out", h.public(h.signOut))
	mux.Handle("GET /{$}", h.private(h.mine))
	mux.Handle("GET /repos", h.private(h.organization))
	mux.Handle("GET "+repository, h.inRepository(signin.Read, h.repository))
	mux.Handle("GET "+repository+"/try", h.inRepository(signin.Write, h.tryPolicy))
	mux.Handle("POST "+repository+"/try", h.inRepository(signin.Write, h.tryPolicy))
	mux.Handle("GET "+pullRequest, h.inRepository(signin.Read, h.pullRequest))
	mux.Handle("GET "+pullRequest+"/rules/{rule}", h.inRepository(signin.Read, h.rule))
	mux.Handle("GET "+pullRequest+"/snapshot", h.inRepository(signin.Write, h.snapshot))
	mux.Handle("POST "+pullRequest+"/judge", h.inRepository(signin.Write, h.judge))
	mux.Handle("GET /audit", h.private(h.audit))
	mux.Handle("GET /audit/export", h.private(h.export))
	mux.Handle("GET /audit/coverage", h.private(h.coverage))
	mux.Handle("GET /audit/evidence", h.private(h.evidence))
	mux.Handle("GET /admin/health", h.private(h.health))
	mux.Handle("/", h.private(func(*visit) error { return errNotFound }))
	return mux
}

// PullPath is the path of a pull request's page.
func PullPath(repository string, number int) string {
	return repositoryPath(repository) + "/pull/" + strconv.Itoa(number)
}

func repositoryPath(repository string) string { return "/repos/" + repository }

// withHeaders allows no script, no frame and no request to another host.
func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

// visit is one request for a page. Templates see it as the frame around their own data.
type visit struct {
	backend Backend
	w       http.ResponseWriter
	r       *http.Request
	// Viewer is nil until somebody is signed in.
	Viewer *signin.Viewer
	Now    time.Time
	// Repo and CanWrite are set on the pages of one repository.
	Repo     pull.Repo
	CanWrite bool
}

func (v *visit) ctx() context.Context { return v.r.Context() }

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// need fails unless the viewer has that access. A repository that they cannot see is one that does not exist.
func (v *visit) need(level signin.Access, repository string) (signin.Access, error) {
	// A public repository outside the App's reach may have taken the name of a private one that has records.
	if v.Viewer.Role(repository) == signin.None {
		if installed, err := v.backend.IsInstalled(v.ctx(), repository); err != nil || !installed {
			return signin.None, cmp.Or[error](err, errNotFound)
		}
	}
	access, err := v.Viewer.Access(v.ctx(), repository)
	switch {
	case err != nil:
		return access, err
	case access == signin.None:
		return access, errNotFound
	case access < level:
		return access, problem{http.StatusForbidden, "That needs write permission", "You can read " + repository + ". Ask somebody who can write to it."}
	}
	return access, nil
}

func (h *Handler) public(serve func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{w: w, r: r, backend: h.Backend, Now: h.SignIn.Now().UTC()}
		if err := serve(v); err != nil && r.Context().Err() == nil {
			h.fail(v, err)
		}
	})
}

func (h *Handler) private(serve func(*visit) error) http.Handler {
	return h.public(func(v *visit) (err error) {
		if v.Viewer, err = h.signIn.Viewer(v.r); err != nil {
			return err
		}
		return serve(v)
	})
}

func (h *Handler) inRepository(level signin.Access, serve func(*visit) error) http.Handler {
	return h.private(func(v *visit) (err error) {
		if v.Repo, err = pull.ParseRepo(v.r.PathValue("owner") + "/" + v.r.PathValue("repo")); err != nil {
			return errNotFound
		}
		access, err := v.need(level, v.Repo.String())
		if err != nil {
			return err
		}
		v.CanWrite = access == signin.Write
		return serve(v)
	})
}

// signInPage is the data of the page that offers to sign in.
type signInPage struct{ Start, Problem string }

func (v *visit) offerSignIn(status int, next, why string) error {
	v.Viewer = nil
	return v.render(status, "signin", "Sign in", signInPage{"/auth/start?" + url.Values{"next": {next}}.Encode(), why})
}

func (h *Handler) startSignIn(v *visit) error {
	return v.redirect(h.signIn.Start(v.w, v.r.FormValue("next")))
}

func (h *Handler) finishSignIn(v *visit) error {
	next, err := h.signIn.Finish(v.w, v.r)
	if errors.Is(err, signin.ErrAttempt) {
		return v.offerSignIn(http.StatusBadRequest, next, err.Error())
	} else if err != nil {
		return err
	}
	return v.redirect(next)
}

func (h *Handler) signOut(v *visit) error {
	if err := h.signIn.SignOut(v.w, v.r); err != nil {
		return err
	}
	return v.redirect("/")
}
