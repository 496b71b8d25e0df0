//go:build !noserver

package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server"
	"github.com/regate-dev/regate/internal/server/signin"
)

const appSlug = "regate"

var people = []githubtest.Person{
	{Login: "admin", Note: "Owns the organisation, and sees every repository and the server's health."},
	{Login: "writer", Note: "Writes to most repositories, and cannot see acme/payments."},
	{Login: "outsider", Note: "Has no role, and one pull request in the public acme/handbook."},
}

// demo is the stand-in, the made-up organisation on it, and the server.
type demo struct {
	t      githubtest.TB
	url    string
	github *githubtest.Server
	app    *githubtest.App
	db     *database.DB
	log    *logrus.Logger
	random *rand.Rand
	organization
	// live is the pull request that the live events are about.
	live *githubtest.Pull
}

// start returns once the server has judged all that is open.
func start(ctx context.Context, t githubtest.TB, port, days int) *demo {
	d := &demo{t: t, github: githubtest.New(t), log: logrus.New(), random: rand.New(rand.NewPCG(1, 2))}
	d.log.SetLevel(logrus.ErrorLevel)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
	d.must(err)
	d.url = "http://" + listener.Addr().String()
	dir, err := os.MkdirTemp("", "regate-demo")
	d.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	d.db, err = database.Open(ctx, "sqlite:"+filepath.Join(dir, "regate.db"))
	d.must(err)
	t.Cleanup(func() { _ = d.db.Close() })

	d.github.NoLag()
	d.github.SetNow(time.Now().AddDate(0, 0, -days-openDays))
	d.createRepositories()
	d.makeHistory(ctx, days)
	d.openPulls(ctx)
	d.github.SetNow(time.Now())
	d.makePrivate()
	d.serve(ctx, listener)
	d.settle(ctx)
	return d
}

func (d *demo) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatalf("%v", err)
	}
}

func (d *demo) records() *audit.Store {
	return audit.InDatabase(d.db, audit.Options{Now: d.github.Now})
}

func (d *demo) serve(ctx context.Context, listener net.Listener) {
	d.app = d.github.App(appSlug)
	installation := d.app.Install("acme", d.all()...)
	installation.SetAdmins("admin")
	installation.SetRateLimit(15_000) // Enterprise Cloud's, since the demo merges over a hundred pull requests an hour
	web := d.app.SignIn(d.url+signin.CallbackPath, people...)
	s, err := server.New(server.Options{
		AppID: d.app.ID, AppKey: d.app.Key, WebhookSecret: d.app.Secret, GitHub: d.github.Options(""), DB: d.db, Records: audit.Options{Now: d.github.Now}, Log: d.log,
		Shared: []pull.Repo{d.policy.Name()}, Workers: 4,
		SignIn: signin.Options{URL: d.url, ClientID: web.ClientID, ClientSecret: web.ClientSecret, WebURL: web.URL},
	})
	d.must(err)
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		if err := s.Serve(ctx, listener); err != nil {
			d.t.Errorf("serve: %v", err)
		}
	})
	running.Go(func() { d.deliver(ctx) })
	d.t.Cleanup(func() {
		stop()
		running.Wait()
	})
}

// deliver sends the stand-in's webhooks, and keeps its clock from falling behind.
func (d *demo) deliver(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
		}
		d.github.Advance(max(0, time.Since(d.github.Now())).Truncate(time.Second))
		d.github.ClearLog()
		for _, webhook := range d.app.Webhooks() {
			d.app.Deliver(d.url+"/webhook", webhook)
		}
	}
}

// settle waits until the server has had nothing to do for a moment.
func (d *demo) settle(ctx context.Context) {
	for quiet, deadline := 0, time.Now().Add(2*time.Minute); quiet < 4 && ctx.Err() == nil; quiet++ {
		time.Sleep(100 * time.Millisecond)
		var waiting, known int
		err := d.db.Read.QueryRowContext(ctx, "SELECT count(*), count(*) FILTER (WHERE seq > done) FROM server_subjects").Scan(&known, &waiting)
		if err != nil || waiting > 0 || known == 0 {
			quiet = 0
		}
		if time.Now().After(deadline) {
			d.t.Fatalf("the server still has %d jobs after two minutes (%v)", waiting, err)
		}
	}
}
