package main

import (
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/githubtest"
)

func TestBlockedFollowsAWait(t *testing.T) {
	srv := githubtest.New(t)
	plugin := srv.Repo("example/plugin", nil)
	fix := plugin.Open(githubtest.PR{})
	pull := srv.Repo("acme/app", githubtest.Files{"requirements.txt": "django==4.2.0\n"}).Open(githubtest.PR{
		Author: "dependabot[bot]", Title: "Bump django from 4.2.0 to 5.0.0", Body: "Bumps django from 4.2.0 to 5.0.0.",
		Files: githubtest.Files{"requirements.txt": "django==5.0.0\n"},
	})
	pull.Check("test", "failure")
	for _, variable := range append(srv.Env(srv.ActionsToken()), "GITHUB_ACTIONS=") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	expect := func(line string, code int, want string) {
		t.Helper()
		var out strings.Builder
		if got := run(t.Context(), strings.Fields(line), nil, &out, &out); got != code || !strings.Contains(out.String(), want) {
			t.Errorf("regate %s exits with %d and prints\n%s\nwant %d and\n%s", line, got, &out, code, want)
		}
	}
	expect("blocked acme/app", exitOK, "no pull request of acme/app waits for upstream")
	expect("blocked acme", exitUsage, "OWNER/REPO")
	expect("blocked acme/absent", exitError, "acme/absent")

	pull.Comment("maintainer", "/regate blocked-by example/plugin#1")
	expect("run acme/app#1", exitOK, "done: close")
	expect("blocked acme/app", exitOK, `PR  TITLE                            IS      WAITS FOR         UPSTREAM  SINCE       BY
1   Bump django from 4.2.0 to 5.0.0  closed  example/plugin#1  open      2026-03-03  maintainer
`)
	expect("blocked acme/app --format json", exitOK, `"state":"closed","blocker":{"target":"example/plugin#1"`)

	fix.Merge("maintainer")
	plugin.Release(githubtest.Release{Tag: "v3.1.0"})
	expect("blocked acme/app", exitOK, "due  example/plugin#1  released v3.1.0")
	expect("sweep acme/app --dry-run", exitOK, "would: reopen")
	expect("sweep acme/app", exitOK, "reopen")
	expect("blocked acme/app", exitOK, "no pull request")
}
