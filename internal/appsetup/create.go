package appsetup

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/regate-dev/regate/internal/github"
)

//go:embed page.html
var pageText string

// flowTime is how long GitHub allows from the form to the conversion.
const flowTime = time.Hour

// Flow creates one App through GitHub's manifest flow: a page on this machine posts
// the manifest to GitHub, which sends the browser back with a code for the App's secrets.
type Flow struct {
	Options
	GitHub github.Options
	// Folder gets the secrets.
	Folder string
	// Listen is the address of the page, which must be on loopback.
	Listen string
	// Started is told the address to open, and Failed each failure that can be tried again.
	Started func(address string)
	Failed  func(error)
}

// session is a Flow under way.
type session struct {
	Flow
	page *template.Template
	// state shows that a request comes from whoever was given the address.
	state, origin, web string
	done               chan struct{}

	mu sync.Mutex
	// app is kept until it is saved, since GitHub gives its secrets only once.
	app   *github.CreatedApp
	saved bool
}

// Run waits until the App has been created and its secrets are saved.
func (f Flow) Run(ctx context.Context) (github.CreatedApp, error) {
	web, err := f.GitHub.WebRoot()
	if err != nil {
		return github.CreatedApp{}, err
	}
	listener, err := listenOnLoopback(ctx, f.Listen)
	if err != nil {
		return github.CreatedApp{}, err
	}
	defer func() { _ = listener.Close() }()
	undo, err := prepareFolder(f.Folder)
	if err != nil {
		return github.CreatedApp{}, err
	}
	s := &session{
		Flow: f, page: template.Must(template.New("").Parse(pageText)),
		state: rand.Text(), origin: "http://" + listener.Addr().String(), web: web, done: make(chan struct{}),
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.withState(s.serveForm))
	mux.HandleFunc("GET /created", s.withState(s.serveCreated))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends with Shutdown
	f.Started(s.origin + "/?state=" + s.state)
	select {
	case <-s.done:
	case <-ctx.Done():
	case <-time.After(flowTime):
	}
	// A conversion under way is let finish.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), conversionTime)
	defer cancel()
	_ = server.Shutdown(grace)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.saved {
		return *s.app, nil
	}
	undo()
	return github.CreatedApp{}, errors.New("stopped before any secrets were saved; if GitHub has created the App, delete it in its settings and start again")
}

func listenOnLoopback(ctx context.Context, address string) (net.Listener, error) {
	host, _, _ := net.SplitHostPort(address)
	if host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return nil, fmt.Errorf("%q is no HOST:PORT on loopback, and whoever reads the page's traffic gets the App's key; "+
			"from another machine, forward a port with ssh -L", address)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", address)
}

// pageData is what page.html shows: the form, the App, or a problem.
type pageData struct {
	Options
	Permissions      []Permission
	Action, Manifest string
	App              *github.CreatedApp
	Folder, Problem  string
}

func (s *session) withState(serve func(*http.Request) (int, pageData)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status, data := http.StatusForbidden, pageData{Problem: "This is not the address that regate printed. Copy all of it from the terminal."}
		if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("state")), []byte(s.state)) == 1 {
			status, data = serve(r)
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
		w.Header().Set("Referrer-Policy", "strict-origin")
		w.Header().Set("Cache-Control", "no-store")
		w.WriteHeader(status)
		_ = s.page.Execute(w, data) // it fails only if the browser is gone
	}
}

func (s *session) serveForm(*http.Request) (int, pageData) {
	manifest, _ := json.Marshal(s.manifest(s.origin + "/created")) // strings always encode
	return http.StatusOK, pageData{Options: s.Options, Permissions: Permissions, Action: s.web + s.formPath() + "?state=" + s.state, Manifest: string(manifest)}
}

const conversionTime = 30 * time.Second

func (s *session) serveCreated(r *http.Request) (int, pageData) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The code works once, so a closed tab must not cut the conversion short.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), conversionTime)
	defer cancel()
	if err := s.convertAndSave(ctx, r.URL.Query().Get("code")); err != nil {
		s.Failed(err)
		return http.StatusBadGateway, pageData{Problem: err.Error() + ". Reload this page to try again."}
	}
	return http.StatusOK, pageData{App: s.app, Folder: s.Folder}
}

func (s *session) convertAndSave(ctx context.Context, code string) error {
	if s.saved {
		return nil
	}
	if s.app == nil {
		app, err := github.ConvertManifest(ctx, s.GitHub, code)
		if err != nil {
			return err
		}
		s.app = &app
	}
	if err := saveSecrets(s.Folder, *s.app, s.URL, s.GitHub.APIURL); err != nil {
		return fmt.Errorf("save the App's secrets: %w", err)
	}
	s.saved = true
	close(s.done)
	return nil
}
