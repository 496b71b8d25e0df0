//go:build !noserver

package server

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/database/databasetest"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/own"
)

const (
	settingsFile = ".github/regate.yml"
	// holds leaves merging to people, and merges does it once a pull request is approved.
	holds  = "checks: {settle: 0s}\n"
	merges = holds + "merge: {auto: approved}\n"
)

// world is the stand-in with an App, and a database.
type world struct {
	t       testing.TB
	github  *githubtest.Server
	app     *githubtest.App
	org     *githubtest.Installation
	dbName  string
	db      *database.DB
	options Options
	log     syncBuffer
	// patience is how long a test waits for what must come. It is no measure of speed.
	patience time.Duration

	*replica
}

// replica is a server in this process.
type replica struct {
	server *Server
	url    string
	stop   func()
}

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func newWorld(t testing.TB, kind database.Kind) *world {
	t.Helper()
	w := &world{t: t, patience: 2 * time.Minute, dbName: databasetest.New(t, kind), github: githubtest.New(t)}
	w.db = databasetest.Open(t, w.dbName)
	w.github.NoLag()
	w.app = w.github.App("gate")
	w.org = w.app.Install("acme")
	log := &logrus.Logger{Out: &w.log, Formatter: new(logrus.JSONFormatter), Level: logrus.InfoLevel}
	w.options = Options{AppID: w.app.ID, AppKey: w.app.Key, WebhookSecret: w.app.Secret, GitHub: w.github.Options(""), DB: w.db, Log: log, tickEvery: time.Hour}
	t.Cleanup(func() {
		if t.Failed() || os.Getenv("REGATE_TEST_LOG") != "" {
			log := w.log.String()
			t.Log(log[max(len(log)-20_000, 0):])
		}
	})
	return w
}

// onEach runs a test on each kind of database, beside the others: most of their time is waiting.
func onEach(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	t.Parallel()
	for _, kind := range databasetest.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, kind))
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) start() {
	s := must(New(w.options))
	listener := must(new(net.ListenConfig).Listen(w.t.Context(), "tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- s.Serve(ctx, listener) }()
	w.replica = &replica{server: s, url: "http://" + listener.Addr().String(), stop: sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			w.t.Errorf("serve: %v", err)
		}
	})}
	w.t.Cleanup(w.stop)
	w.await("the server's start", s.ready.Load)
}

// repo makes a repository in the installation, with those settings or none.
func (w *world) repo(name, settings string) *githubtest.Repo {
	files := githubtest.Files{}
	if settings != "" {
		files[settingsFile] = settings
	}
	repo := w.github.Repo("acme/"+name, files)
	w.org.Add(repo)
	return repo
}

// open opens a pull request whose CI has passed.
func open(repo *githubtest.Repo) *githubtest.Pull {
	pr := repo.Open(githubtest.PR{})
	pr.Check("test", "success")
	return pr
}

func (w *world) await(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(w.patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("waited in vain for %s; jobs: %v", what, must(database.Column[string](w.t.Context(), w.db.Read,
				`SELECT (args ->> 'key') || ' ' || state FROM river_job WHERE finalized_at IS NULL`)))
		}
	}
}

// deliver sends the webhooks that are due, and returns their answers.
func (w *world) deliver() (statuses []int) {
	for _, hook := range w.app.Webhooks() {
		status := w.app.Deliver(w.url+"/webhook", hook)
		if statuses = append(statuses, status); status/100 != 2 {
			w.t.Errorf("%s was answered with %d", hook.Event, status)
		}
	}
	return statuses
}

func (w *world) count(query string, args ...any) int {
	return must(database.Column[int](w.t.Context(), w.db.Read, "SELECT count(*) FROM "+query, args...))[0]
}

// idle leaves out the tick, which River starts at a random moment.
func (w *world) idle() bool {
	return w.count(`server_subjects WHERE (seq > done OR owner <> '') AND key NOT LIKE 'tick/%'`) == 0
}

// settle delivers webhooks until none is left and no event waits for a run.
func (w *world) settle() {
	w.t.Helper()
	w.await("the server to come to rest", func() bool {
		wasIdle := w.idle()
		return len(w.deliver()) == 0 && wasIdle
	})
}

// until delivers webhooks until something is so.
func (w *world) until(what string, done func() bool) {
	w.t.Helper()
	w.await(what, func() bool { w.deliver(); return done() })
}

// shows settles, and checks a pull request's status. An empty state means none.
func (w *world) shows(pr *githubtest.Pull, state, words string) {
	w.t.Helper()
	w.settle()
	if got := pr.Status(own.Status); got.State != state || !strings.Contains(got.Description, words) {
		w.t.Errorf("%s shows %s %q, want %s %q", pr.Ref(), got.State, got.Description, state, words)
	}
}

// requests returns the log's entries whose names contain match.
func (w *world) requests(match string) []githubtest.Request {
	return slices.DeleteFunc(w.github.Requests(), func(r githubtest.Request) bool { return !strings.Contains(r.Name, match) })
}

// writes leaves out the making of tokens.
func (w *world) writes() []githubtest.Request {
	return slices.DeleteFunc(w.github.Writes(), func(r githubtest.Request) bool { return strings.HasSuffix(r.Name, "/access_tokens") })
}

func (w *world) get(path string) (status int, body string) {
	resp, err := http.DefaultClient.Do(must(http.NewRequestWithContext(w.t.Context(), http.MethodGet, w.url+path, nil)))
	if err != nil {
		w.t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode, string(must(io.ReadAll(resp.Body)))
}

func (w *world) problems() (all string) {
	for _, p := range must(w.server.Health(w.t.Context())).Problems {
		all += p.Repository + ": " + p.Message + "\n"
	}
	return all
}

func (w *world) history(pr *githubtest.Pull) []audit.Step {
	return must(audit.InDatabase(w.db, audit.Options{}).History(w.t.Context(), pr.Ref().Repo.String(), pr.Number()))
}

func (w *world) verify(trust audit.Trust) {
	w.t.Helper()
	archive := must(audit.InDatabase(w.db, audit.Options{}).Archive(w.t.Context()))
	defer archive.Close()
	if found := must(archive.Verify(w.t.Context(), trust)); len(found.Problems) > 0 || found.Records == 0 {
		w.t.Errorf("%d records, with the problems %v", found.Records, found.Problems)
	}
}

// sweepAfter lets time pass on GitHub, and starts the routine sweeps that are then due.
func (w *world) sweepAfter(d time.Duration) {
	w.t.Helper()
	w.github.Advance(d)
	if err := w.server.tick(w.t.Context()); err != nil {
		w.t.Fatal(err)
	}
	w.settle()
}

// loseWebhooks lists those that are due as failed deliveries.
func (w *world) loseWebhooks() {
	for _, hook := range w.app.Webhooks() {
		w.app.Lose(hook)
	}
}

// pass moves both clocks on, as far as the jobs of pull requests and queues are due within d. It needs SQLite.
func (w *world) pass(d time.Duration) {
	w.settle()
	w.github.Advance(d)
	must(w.db.Write.ExecContext(w.t.Context(), `UPDATE river_job SET state = 'available', scheduled_at = created_at
		WHERE state = 'scheduled' AND (args ->> 'key' LIKE 'pull/%' OR args ->> 'key' LIKE 'queue/%') AND unixepoch(scheduled_at) <= $1`, time.Now().Add(d).Unix()))
}
