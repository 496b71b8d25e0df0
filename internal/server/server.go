//go:build !noserver

// Package server runs the gate as a GitHub App. A webhook only says where to look:
// it wakes a subject (see package jobs), whose run reads GitHub afresh and calls
// the gate. Start at [Server.Serve], then route.go for the events and work.go for the runs.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/jobs"
	"github.com/regate-dev/regate/internal/server/pages"
	"github.com/regate-dev/regate/internal/server/signin"
)

// Options configure a Server.
type Options struct {
	AppID int64
	// AppKey is PEM text.
	AppKey, WebhookSecret string
	// GitHub gives the endpoints, and in tests the transport and the clock.
	GitHub github.Options
	// DB stays the caller's to close. Records configure the audit store in it.
	DB      *database.DB
	Records audit.Options
	Log     logrus.FieldLogger

	// OrgPolicies has at most one policy for each owner.
	OrgPolicies []policy.Organization
	// DroppedPolicies are the owners that may go without the policy which they had at the last start.
	DroppedPolicies []string
	// Shared are the repositories that every token of their owner's installation reaches.
	Shared []pull.Repo
	DryRun bool
	// SignIn turns the pages on, if it has the URL, and a client id or secret.
	SignIn signin.Options

	Workers int
	// WriteInterval is the gap between an installation's writes. Zero is none.
	WriteInterval time.Duration
	// SweepEvery is the least time between a repository's routine sweeps, and
	// SweepShare the percentage of an installation's budget that those may use.
	SweepEvery time.Duration
	SweepShare int

	// These are for tests.
	runTimeout, tickEvery, catchUpEvery time.Duration
}

// The defaults of Options.
const (
	DefaultWorkers    = 16
	DefaultSweepEvery = time.Hour
	DefaultSweepShare = 5
)

// maxCompile is how long a policy may take to compile before it counts as broken.
const maxCompile = 30 * time.Second

// stopGrace is how long a stop waits for the runs under way. Orchestrators commonly allow 30 seconds.
const stopGrace = 20 * time.Second

// Server is one replica.
type Server struct {
	options  Options
	db       *database.DB
	records  *audit.Store
	log      logrus.FieldLogger
	app      *github.App
	jobs     *jobs.Runner
	policies *policy.Cache
	tokens   *tokens
	inbox    *inbox
	metrics  *metrics
	mux      *http.ServeMux
	// largeBodies has a place for each large webhook that may be in memory.
	largeBodies chan struct{}
	// pages is nil unless sign-in is configured.
	pages *pages.Handler

	// login is the App's account, once GitHub has said.
	login atomic.Pointer[string]
	ready atomic.Bool
	// lastWebhook and budgetSteps are what was last stored, so that not every change is.
	lastWebhook atomic.Int64
	budgetSteps sync.Map
}

// New returns a Server. It makes no request yet.
func New(o Options) (_ *Server, err error) {
	if err := o.complete(); err != nil {
		return nil, err
	}
	s := &Server{options: o, db: o.DB, log: o.Log, policies: policy.NewCache(), mux: http.NewServeMux(), largeBodies: make(chan struct{}, maxLargeBodies)}
	o.Records.DryRun, o.Records.Secrets = o.DryRun, append(slices.Clone(o.Records.Secrets), o.WebhookSecret)
	s.records = audit.InDatabase(o.DB, o.Records)
	s.policies.MaxCompile = maxCompile
	appOptions := o.GitHub
	appOptions.Pacer = s.pacer(0)
	if s.app, err = github.NewApp(appOptions, o.AppID, o.AppKey); err != nil {
		return nil, err
	}
	s.tokens, s.inbox, s.metrics = newTokens(s.app), newInbox(s), newMetrics(s)
	s.jobs, err = jobs.New(o.DB, jobs.Options{
		Work: s.work, Workers: o.Workers, Timeout: o.runTimeout, TickKey: key{kind: tickKind}.String(), TickEvery: o.tickEvery,
		Log: slog.New(slog.NewTextHandler(riverLog{o.Log}, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	s.mux.HandleFunc("POST /webhook", s.serveWebhook)
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	s.mux.HandleFunc("GET /readyz", s.serveReady)
	s.mux.Handle("GET /metrics", s.metrics.handler)
	return s, cmp.Or(err, s.mountPages())
}

func (o *Options) complete() error {
	if strings.TrimSpace(o.WebhookSecret) == "" {
		return errors.New("there is no webhook secret, so anybody could send events: set REGATE_WEBHOOK_SECRET to the App's")
	}
	o.Workers, o.SweepEvery, o.SweepShare = cmp.Or(o.Workers, DefaultWorkers), cmp.Or(o.SweepEvery, DefaultSweepEvery), cmp.Or(o.SweepShare, DefaultSweepShare)
	o.runTimeout, o.tickEvery, o.catchUpEvery = cmp.Or(o.runTimeout, 2*time.Minute), cmp.Or(o.tickEvery, time.Minute), cmp.Or(o.catchUpEvery, 5*time.Minute)
	if o.GitHub.Now == nil {
		o.GitHub.Now = time.Now
	}
	if o.GitHub.Transport == nil {
		o.GitHub.Transport = &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute}
	}
	o.GitHub.MaxWait = 0 // a run snoozes instead
	return nil
}

// riverLog passes River's warnings on to the server's log.
type riverLog struct{ log logrus.FieldLogger }

func (l riverLog) Write(line []byte) (int, error) {
	_, message, _ := strings.Cut(strings.TrimSpace(string(line)), " msg=")
	l.log.WithField("component", "river").Warn(message)
	return len(line), nil
}

// Records returns the audit store.
func (s *Server) Records() *audit.Store { return s.records }

// Serve answers on listener and works until ctx ends. It then stops taking
// webhooks, lets the runs under way finish, and closes listener.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	if s.db.Kind == database.SQLite {
		lock := flock.New(s.db.Path + ".serving")
		if locked, err := lock.TryLock(); !locked {
			return cmp.Or(err, fmt.Errorf("another regate serve is using %s; stop it, or use PostgreSQL for several replicas", s.db))
		}
		defer lock.Close()
		if err := s.jobs.Reclaim(ctx); err != nil {
			return fmt.Errorf("take over the jobs of the last process: %w", err)
		}
	}
	if err := s.rememberOrgPolicies(ctx); err != nil {
		return err
	}
	if err := s.wake(ctx, key{kind: appKind}.subject(jobs.Events), key{kind: deliveriesKind}.subject(jobs.Events)); err != nil {
		return err
	}
	if err := s.jobs.Start(ctx); err != nil {
		return fmt.Errorf("start the workers: %w", err)
	}
	web := &http.Server{Handler: s.mux, ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	go s.warmPages(ctx)
	s.ready.Store(true)
	s.log.WithFields(logrus.Fields{
		"address": listener.Addr().String(), "database": s.db.String(), "dry_run": s.options.DryRun,
		"org_policies": fmt.Sprint(s.options.OrgPolicies),
	}).Info("listening on " + listener.Addr().String())

	var err error
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	s.log.Info("stopping")
	s.ready.Store(false)
	ctx = context.WithoutCancel(ctx)
	draining, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if web.Shutdown(draining) != nil {
		_ = web.Close()
	}
	return errors.Join(err, s.jobs.Stop(ctx, stopGrace))
}

// serveReady does not depend on GitHub: while that is down, webhooks must still be stored.
func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	switch _, err := s.value(ctx, lastWebhookValue); {
	case !s.ready.Load():
		http.Error(w, "the server is starting or stopping", http.StatusServiceUnavailable)
	case err != nil:
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
	default:
		fmt.Fprintln(w, "ok")
	}
}

// now is the clock of GitHub's times and of sweeps. Leases and jobs go by the machine's.
func (s *Server) now() time.Time { return s.options.GitHub.Now() }
