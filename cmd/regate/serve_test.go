//go:build !noserver

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/githubtest"
)

// useApp puts an App's secrets in the environment, and moves to an empty folder.
func useApp(t *testing.T, github *githubtest.Server) *githubtest.App {
	app := github.App("gate")
	for name, value := range map[string]string{
		"GITHUB_API_URL": github.URL, "GITHUB_GRAPHQL_URL": "",
		"REGATE_APP_ID": fmt.Sprint(app.ID), "REGATE_APP_KEY": app.Key, "REGATE_WEBHOOK_SECRET": app.Secret,
	} {
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	return app
}

func TestServeGatesWithOnlyTheSecretsAndStopsCleanly(t *testing.T) {
	github := githubtest.New(t)
	github.NoLag()
	app := useApp(t, github)
	policy := github.Repo("acme/policy", githubtest.Files{".github/regate.yml": "repositories: [app]\nchecks: {settle: 0s}\nmerge: {auto: approved}\n"})
	repo := github.Repo("acme/app", nil)
	app.Install("acme", policy, repo)
	// The flag wins over the environment, and that over the file.
	t.Setenv("REGATE_LISTEN", "not an address")
	t.Setenv("REGATE_WRITE_INTERVAL", "0s")
	if err := os.WriteFile("serve.yml", []byte("org-policy: [acme/policy]\nwrite-interval: -1s\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	ctx, stop := context.WithCancel(t.Context())
	reader, stderr := io.Pipe()
	code := make(chan int, 1)
	go func() {
		code <- run(ctx, []string{"serve", "--listen", "127.0.0.1:0", "--config-file", "serve.yml"}, nil, io.Discard, stderr)
		_ = stderr.Close()
	}()
	var pr *githubtest.Pull
	for lines := bufio.NewScanner(reader); lines.Scan(); {
		var entry struct{ Level, Address, Verdict string }
		if err := json.Unmarshal(lines.Bytes(), &entry); err != nil || entry.Level != "info" {
			t.Errorf("the log has %s", lines.Text())
			stop()
		}
		if entry.Address != "" {
			pr = repo.Open(githubtest.PR{})
			pr.Check("test", "success")
			pr.Approve("reviewer")
			for _, hook := range app.Webhooks() {
				go app.Deliver("http://"+entry.Address+"/webhook", hook)
			}
		}
		if entry.Verdict == "merge" {
			stop()
		}
	}
	if stop(); <-code != 0 || pr == nil || !pr.Merged() {
		t.Fatal("it did not merge the pull request and end with 0")
	}

	var out bytes.Buffer
	if code := run(t.Context(), []string{"audit", "list", "sqlite:regate.db"}, nil, &out, &out); code != 0 || !strings.Contains(out.String(), "acme/app#1") {
		t.Errorf("exit code %d: %s", code, &out)
	}
}

func TestServeRefusesBadSettings(t *testing.T) {
	for _, c := range []struct {
		args, variable, file string
		code                 int
		words                string
	}{
		{variable: "REGATE_WEBHOOK_SECRET= ", code: 1, words: "set REGATE_WEBHOOK_SECRET"},
		{variable: "REGATE_APP_ID=Iv23li", code: 1, words: "not the client ID"},
		{variable: "REGATE_APP_KEY=app.pem", code: 1, words: ".pem file"},
		{args: "--database regate.db", code: 2, words: "sqlite:PATH"},
		{args: "--workers 0", code: 2, words: "from 1 to 100"},
		{args: "--sweep-share 51", code: 2, words: "from 1 to 50"},
		{args: "--sweep-every 1s", code: 2, words: "at least 1m"},
		{args: "--org-policy acme", code: 2, words: "OWNER/REPO"},
		{args: "--org-policy acme/one --org-policy ACME/two", code: 2, words: "two organisation policies"},
		{args: "--listen 8080", code: 1, words: "HOST:PORT"},
		{file: "webhook-secret: hush", code: 2, words: "secrets go in the environment"},
		{file: "workers: [1, 2]", code: 2, words: "one value"},
		{args: "--url regate.example.com", code: 2, words: "https://"},
		{variable: "REGATE_DRYRUN=true", code: 2, words: "write REGATE_DRY_RUN"},
		{file: "workers: 2\n---\ndry-run: true", code: 2, words: "second document"},
		{file: "dry-run:", code: 2, words: "give dry-run a value"},
		{file: "org-policy: {}", code: 2, words: "give org-policy a value"},
		{file: "workers: many", code: 2, words: "serve.yml"},
	} {
		t.Run(c.args+c.variable+c.file, func(t *testing.T) {
			useApp(t, githubtest.New(t))
			if name, value, ok := strings.Cut(c.variable, "="); ok {
				t.Setenv(name, value)
			}
			if err := os.WriteFile("serve.yml", []byte(c.file), 0o600); err != nil {
				t.Fatal(err)
			}
			var out bytes.Buffer
			args := append([]string{"serve", "--listen", "127.0.0.1:0", "--config-file", "serve.yml"}, strings.Fields(c.args)...)
			if code := run(t.Context(), args, nil, &out, &out); code != c.code || !strings.Contains(out.String(), c.words) {
				t.Errorf("exit code %d: %s", code, &out)
			}
		})
	}
}
