package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/regate-dev/regate/internal/githubtest"
)

// standIn starts a stand-in GitHub for a transcript, and points the environment
// at it. acme/app has a safe update (#1), a major one (#2, at $MAJOR) and a
// stranger's edit of the settings (#3). $READ_ONLY is a token that cannot write.
func standIn(t *testing.T) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		srv := githubtest.New(t)
		srv.NoLag() // the command would sleep through it on the real clock
		repo := srv.Repo("acme/app", githubtest.Files{"a/requirements.txt": "a==1.2.0\n", "b/requirements.txt": "b==1.2.0\n"})
		repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}})
		for _, update := range []string{"a==1.2.1", "b==2.0.0"} {
			name, to, _ := strings.Cut(update, "==")
			step := fmt.Sprintf("%s from 1.2.0 to %s", name, to)
			pull := repo.Open(githubtest.PR{
				Author: "dependabot[bot]", Title: "Bump " + step, Body: "Bumps " + step + ".",
				Files: githubtest.Files{name + "/requirements.txt": update + "\n"},
			})
			pull.Check("test", "success")
			ts.Setenv("MAJOR", pull.Head())
		}
		repo.Open(githubtest.PR{Title: "Trust majors @maintainer", Fork: true, Files: githubtest.Files{".github/regate.yml": "deps: {auto_merge: [major]}"}}).Check("test", "success")
		srv.Repo("acme/policy", githubtest.Files{".github/regate.yml": "deps: {auto_merge: []}\nlocked: [deps.auto_merge]\n"})
		token := srv.ActionsToken()
		if len(args) > 0 {
			token = withQueue(srv, repo)
		}
		for _, variable := range srv.Env(token) {
			name, value, _ := strings.Cut(variable, "=")
			ts.Setenv(name, value)
		}
		ts.Setenv("READ_ONLY", srv.ActionsToken("contents: read", "pull-requests: read", "statuses: read", "checks: read", "actions: read"))
	}
}

// withQueue is for `github queue`. It turns the queue on, adds two approved pull
// requests of which #5 fails in it, and returns an App's token. CI answers at once.
func withQueue(srv *githubtest.Server, repo *githubtest.Repo) string {
	tip := repo.Commit("main", githubtest.Commit{Files: githubtest.Files{".github/regate.yml": "merge: {auto: approved}\nchecks: {settle: 0s}\nqueue: {enabled: true}"}})
	repo.Check(tip, githubtest.Check{Name: "test", State: "success", Event: "push"})
	for _, name := range []string{"good", "bad"} {
		pull := repo.Open(githubtest.PR{Title: "Add a " + name + " file", Files: githubtest.Files{name: "text\n"}})
		pull.Check("test", "success")
		pull.Approve("reviewer")
	}
	srv.OnPush(func(push githubtest.Push) {
		if push.StartsCI && push.Branch != "main" {
			repo.Check(push.After, githubtest.Check{Name: "test", State: map[bool]string{true: "success", false: "failure"}[repo.Files(push.After)["bad"] == ""], Event: "push"})
		}
	})
	return srv.AppToken("gate")
}

// event starts an Actions job anew: event NAME FILE, with variables in the file expanded.
func event(ts *testscript.TestScript, _ bool, args []string) {
	for name, content := range map[string]string{"event.json": os.Expand(ts.ReadFile(args[1]), ts.Getenv), "summary.md": "", "outputs.txt": ""} {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(content), 0o644))
	}
	for name, value := range map[string]string{
		"ACTIONS": "true", "REPOSITORY": "acme/app", "EVENT_NAME": args[0], "EVENT_PATH": ts.MkAbs("event.json"),
		"STEP_SUMMARY": ts.MkAbs("summary.md"), "OUTPUT": ts.MkAbs("outputs.txt"),
	} {
		ts.Setenv("GITHUB_"+name, filepath.ToSlash(value))
	}
}
