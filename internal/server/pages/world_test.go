//go:build !noserver

package pages

import (
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/database/databasetest"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/signin"
	"github.com/regate-dev/regate/internal/server/standing"
)

// world is the pages on a database, with the stand-in. It is also their Backend.
type world struct {
	// removed is a repository that the App has lost.
	removed string
	*githubtest.Server
	t            testing.TB
	url          string
	db           *database.DB
	records      *audit.Store
	handler      *Handler
	installation *githubtest.Installation
	web          *githubtest.SignIn
	asked        []pull.Ref
	delay        Delay
	notGated     string
}

var policies = policy.NewCache()

// No test is about a trial's limit of time, which a busy machine could reach.
func init() { tryBounds.Time, tryLimits.Time, tryLimits.Decision = time.Hour, time.Hour, time.Hour }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func quietLog() *logrus.Logger {
	log := logrus.New()
	log.SetOutput(io.Discard)
	return log
}

func newWorld(t testing.TB, name string) *world {
	w := &world{Server: githubtest.New(t), t: t, db: databasetest.Open(t, name)}
	w.NoLag()
	w.records = audit.InDatabase(w.db, audit.Options{Now: w.Now})
	site := httptest.NewUnstartedServer(nil)
	w.url = "http://" + site.Listener.Addr().String()
	app := w.App("regate")
	w.installation = app.Install("acme")
	w.installation.SetAdmins("maintainer")
	w.web = app.SignIn(w.url+signin.CallbackPath, githubtest.Person{Login: "maintainer"}, githubtest.Person{Login: "reviewer"}, githubtest.Person{Login: "reader"})
	w.handler = must(New(Options{DB: w.db, Records: w.records, Backend: w, Log: quietLog(), SignIn: signin.Options{
		URL: w.url, ClientID: w.web.ClientID, ClientSecret: w.web.ClientSecret, WebURL: w.web.URL, GitHub: w.Options(""), Now: w.Now,
	}}))
	site.Config.Handler = w.handler
	site.Start()
	t.Cleanup(site.Close)
	return w
}

func inSQLite(t testing.TB) *world { return newWorld(t, databasetest.New(t, database.SQLite)) }

func (w *world) Judge(_ context.Context, ref pull.Ref) error {
	w.asked = append(w.asked, ref)
	return nil
}

func (w *world) ResolvePolicy(ctx context.Context, _ pull.Repo, own engine.Source) (engine.Source, error) {
	return policy.Resolve(ctx, w.Client(w.AppToken("regate")).ReadConfig, own)
}

func (w *world) Delay(context.Context, pull.Ref) (Delay, error) { return w.delay, nil }

func (w *world) WhyNotGated(context.Context, pull.Repo) (string, error) { return w.notGated, nil }

func (w *world) IsInstalled(_ context.Context, name string) (bool, error) {
	return name != w.removed, nil
}

func (*world) Health(context.Context, []string) (Health, error) { return Health{}, nil }

// private creates a repository that reader can read and reviewer can write to.
func (w *world) private(name string, files githubtest.Files) *githubtest.Repo {
	r := w.Repo(name, files)
	r.SetRole("regate[bot]", "write")
	r.SetRole("reader", "read")
	r.Configure(func(s *githubtest.Settings) { s.Hidden = true })
	w.installation.Add(r)
	return r
}

func (w *world) judge(p *githubtest.Pull) *githubtest.Pull {
	w.t.Helper()
	g := gate.Gate{Sources: gather.Sources{Client: w.Client(w.AppToken("regate")), Log: quietLog(), Policies: policies}, Store: w.records}
	response := must(g.Handle(w.t.Context(), gate.Request{Repo: p.Ref().Repo, Event: actions.Event{Numbers: []int{p.Number()}}}))
	if err := (standing.Store{DB: w.db}).Save(w.t.Context(), response.Results); err != nil {
		w.t.Fatal(err)
	}
	return p
}

// open opens a pull request whose CI has passed, and judges it.
func (w *world) open(r *githubtest.Repo, pr githubtest.PR) *githubtest.Pull {
	p := r.Open(pr)
	p.Check("test", "success")
	return w.judge(p)
}

// visitor is a browser.
type visitor struct {
	*world
	client *http.Client
}

func (w *world) anonymous() visitor { return visitor{w, &http.Client{Jar: must(cookiejar.New(nil))}} }

// authorize returns GitHub's address at which login agrees to a sign-in that has just been started.
func (v visitor) authorize(login, next string) string {
	return v.get("/auth/start?next="+url.QueryEscape(next)).url + "&login=" + login
}

func (w *world) as(login string) visitor {
	v := w.anonymous()
	v.get(v.authorize(login, "/")).want(http.StatusOK, "Sign out")
	return v
}

type answer struct {
	t         testing.TB
	status    int
	header    http.Header
	url, body string
}

func (v visitor) do(method, address, form string, header ...string) answer {
	if strings.HasPrefix(address, "/") {
		address = v.url + address
	}
	request := must(http.NewRequestWithContext(v.t.Context(), method, address, strings.NewReader(form)))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if len(header) > 0 {
		request.Header.Set(header[0], header[1])
	}
	response, err := v.client.Do(request)
	if err != nil {
		v.t.Fatal(err)
	}
	defer response.Body.Close()
	return answer{v.t, response.StatusCode, response.Header, response.Request.URL.String(), string(must(io.ReadAll(response.Body)))}
}

func (v visitor) get(address string) answer { return v.do(http.MethodGet, address, "") }

func (a answer) want(status int, texts ...string) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Errorf("%s answers %d, want %d:\n%s", a.url, a.status, status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			a.t.Errorf("%s lacks %q:\n%s", a.url, text, a.body)
		}
	}
	return a
}

func (a answer) without(texts ...string) {
	a.t.Helper()
	for _, text := range texts {
		if strings.Contains(a.body, text) {
			a.t.Errorf("%s has %q:\n%s", a.url, text, a.body)
		}
	}
}
