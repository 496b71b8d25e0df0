package main

import (
	"bufio"
	"bytes"
	"context"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/githubtest"
)

// creation is `regate app create` under way.
type creation struct {
	t *testing.T
	// address is the one that it printed.
	address string
	stop    context.CancelFunc
	// wait returns the exit code, and all else that it printed.
	wait func() (int, string)
}

func startCreation(t *testing.T) *creation {
	ctx, stop := context.WithCancel(t.Context())
	reader, writer := io.Pipe()
	var stderr bytes.Buffer
	code := make(chan int, 1)
	go func() {
		code <- run(ctx, []string{"app", "create", "--org", "acme", "--url", "https://regate.example.com/"}, nil, writer, &stderr)
		_ = writer.Close()
	}()
	lines := bufio.NewReader(reader)
	_, _ = lines.ReadString('\n')
	address, err := lines.ReadString('\n')
	if err != nil {
		t.Fatal(stderr.String())
	}
	return &creation{t, strings.TrimSpace(address), stop, func() (int, string) {
		rest, _ := io.ReadAll(lines)
		return <-code, string(rest) + stderr.String()
	}}
}

// visit gets a page, or posts a form to it, and returns the address and the text of the last answer.
func (c *creation) visit(status int, address string, form url.Values) (final, page string) {
	c.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequestWithContext(c.t.Context(), method, address, strings.NewReader(form.Encode()))
	must(c.t, err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := http.DefaultClient.Do(req)
	must(c.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if must(c.t, err); resp.StatusCode != status {
		c.t.Fatalf("%s answers %d, want %d:\n%s", address, resp.StatusCode, status, body)
	}
	return resp.Request.URL.String(), string(body)
}

// confirm presses the page's button.
func (c *creation) confirm(status int) (final, page string) {
	c.t.Helper()
	_, page = c.visit(http.StatusOK, c.address, nil)
	attribute := func(name string) string {
		return html.UnescapeString(regexp.MustCompile(name + `="([^"]*)"`).FindStringSubmatch(page)[1])
	}
	return c.visit(status, attribute("action"), url.Values{"manifest": {attribute("value")}})
}

// loadSecrets does what the printed commands do.
func loadSecrets(t *testing.T) {
	variables, err := os.ReadFile("regate-app/app.env")
	must(t, err)
	key, err := os.ReadFile("regate-app/app.pem")
	must(t, err)
	for _, variable := range append(strings.Fields(string(variables)), "REGATE_APP_KEY="+string(key)) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func TestAppCreateSavesTheSecretsDespiteAFailure(t *testing.T) {
	w := newAudited(t)
	c := startCreation(t)
	c.visit(http.StatusForbidden, strings.Split(c.address, "?")[0], nil)
	c.visit(http.StatusForbidden, strings.Split(c.address, "?")[0]+"created?code=x&state=guess", nil)
	w.Fail(githubtest.Fault{Match: "POST /app-manifests/", Times: 1})
	back, page := c.confirm(http.StatusBadGateway)
	w.wantText(page, "Reload this page")
	_, page = c.visit(http.StatusOK, back, nil)
	code, out := c.wait()
	if code != exitOK {
		t.Fatal(out)
	}
	w.wantText(out, "Created regate-acme", "apps/regate-acme/installations/new", "regate-app/app.env")
	app := w.Apps()[0]
	_, conversionCode, _ := strings.Cut(strings.Split(back, "&")[0], "code=")
	for _, secret := range []string{app.Secret, "PRIVATE KEY", conversionCode} {
		if strings.Contains(out+page, secret) {
			t.Errorf("%s was shown", secret)
		}
	}
	for name, mode := range map[string]os.FileMode{"regate-app": 0o700, "regate-app/app.env": 0o600, "regate-app/app.pem": 0o600} {
		info, err := os.Stat(name)
		if must(t, err); runtime.GOOS != "windows" && info.Mode().Perm() != mode {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
	if loadSecrets(t); os.Getenv("REGATE_WEBHOOK_SECRET") != app.Secret || os.Getenv("REGATE_APP_KEY") != app.Key || os.Getenv("REGATE_CLIENT_SECRET") == "" {
		t.Error("the saved secrets are not the App's")
	}
	w.wantText(w.regate(exitError, "app", "create"), "may hold another App's secrets")
}

func TestAppCreateLeavesNothingWhenStopped(t *testing.T) {
	w := newAudited(t)
	c := startCreation(t)
	c.stop()
	if code, out := c.wait(); code != exitError || !strings.Contains(out, "stopped before") {
		t.Error(code, out)
	}
	for args, want := range map[string]string{
		"":                                       "--url must be",
		"--url regate.example.com":               "--url must be",
		"--url https://example.com/regate":       "no path",
		"--url http://localhost:8080":            "GitHub cannot send webhooks",
		"--url https://example.com --org acme/x": "login alone",
	} {
		w.wantText(w.regate(exitUsage, strings.Fields("app create "+args)...), want)
	}
	w.wantText(w.regate(exitError, "app", "create", "--url", "https://example.com", "--page", ":0"), "loopback")
	if entries, _ := os.ReadDir("."); len(entries) > 0 {
		t.Errorf("it left %v", entries)
	}
}

func TestDoctorChecksTheApp(t *testing.T) {
	w := newAudited(t)
	c := startCreation(t)
	c.confirm(http.StatusOK)
	c.wait()
	loadSecrets(t)
	t.Setenv("GITHUB_TOKEN", "")
	app := w.Apps()[0]
	doctor := func(code int, args string, wants ...string) {
		t.Helper()
		w.wantText(w.regate(code, strings.Fields("doctor --app "+args)...), wants...)
	}
	doctor(exitError, "acme/app", "pass     grants", "pass     webhook", "installed nowhere", "GitHub has sent none", "no active installation")

	bare := w.Repo("acme/bare", githubtest.Files{"README.md": "text\n"})
	shared := w.Repo("acme/policy", githubtest.Files{".github/regate.yml": "repositories: [bare]\n"})
	extending := w.Repo("acme/extending", githubtest.Files{".github/regate.yml": "extends: acme/policy@main\n"})
	for _, repo := range []*githubtest.Repo{w.repo, bare, extending} {
		repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}})
	}
	installation := app.Install("acme", w.repo, bare, shared, extending)
	status := http.StatusUnauthorized
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
	defer server.Close()
	event := app.Webhooks()[0]
	app.Deliver(server.URL, event)
	doctor(exitError, "", "refused with 401")
	status = http.StatusAccepted
	app.Deliver(server.URL, event)
	doctor(exitOK, "acme/app", "1 of the last 2 did not", "the server gates acme/app", "any writer can post it")
	doctor(exitError, "acme/bare", "does not gate acme/bare")
	doctor(exitOK, "acme/bare --org-policy acme/policy", "the server gates acme/bare")
	doctor(exitError, "acme/extending", "every pull request is held", "--shared")
	doctor(exitOK, "acme/extending --shared acme/policy", "pass     settings")

	app.Register(func(r *githubtest.Registration) {
		r.Permissions["statuses"], r.Permissions["secrets"], r.Hook.URL = "read", "write", "http://me:hunter2@old.example.com/"
		r.Events = slices.DeleteFunc(r.Events, func(event string) bool { return event == "check_run" })
	})
	app.Install("other")
	installation.Suspend(true)
	doctor(exitError, "", "lacks statuses: write", "not sent check_run", "secrets: write, which is more", "go to http://old.example.com/,", "Use https", "on acme is suspended")
	app.Register(func(r *githubtest.Registration) { r.Permissions["statuses"], r.Hook.URL = "write", "" })
	doctor(exitError, "", "other has not accepted statuses: write", "has no webhook")
	t.Setenv("REGATE_APP_ID", "999999")
	doctor(exitError, "", "are of the same App")
}
