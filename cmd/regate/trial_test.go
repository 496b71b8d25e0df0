package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/trial"
	"github.com/regate-dev/regate/internal/workspace"
)

// newPast returns a repository without regate, and gives the commands a token that can only read.
func newPast(t *testing.T) *audited {
	w := newAudited(t)
	w.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{".github/regate.yml": ""}})
	t.Setenv("GITHUB_TOKEN", w.ActionsToken("contents: read", "pull-requests: read", "statuses: read", "checks: read", "actions: read"))
	return w
}

// passed opens a pull request whose check has passed an hour ago.
func (w *audited) passed(pr githubtest.PR) *githubtest.Pull {
	pull := w.repo.Open(pr)
	pull.Check("test", "success")
	w.Advance(time.Hour)
	return pull
}

func (w *audited) bump(bot, name, to string) *githubtest.Pull {
	file, step := name+"/requirements.txt", fmt.Sprintf("%s from 1.2.0 to %s", name, to)
	w.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{file: name + "==1.2.0\n"}})
	return w.passed(githubtest.PR{Author: bot, Title: "Bump " + step, Body: "Bumps " + step + ".", Files: githubtest.Files{file: name + "==" + to + "\n"}})
}

func (w *audited) trial(args ...string) (results []trial.Result) {
	w.t.Helper()
	for line := range strings.Lines(w.regate(exitOK, append([]string{"trial", "acme/app", "--format=json"}, args...)...)) {
		if strings.HasPrefix(line, "regate: judged") {
			continue
		}
		var r trial.Result
		must(w.t, json.Unmarshal([]byte(line), &r))
		results = append(results, r)
	}
	return results
}

func holds(r trial.Result) string {
	var rules []string
	for _, f := range r.Findings {
		if f.Blocks() {
			rules = append(rules, f.Rule)
		}
	}
	return strings.Join(slices.Compact(rules), " ")
}

func TestATrialCountsNothingThatCameLater(t *testing.T) {
	w := newPast(t)
	var id int64
	approve := func(p *githubtest.Pull) { id = p.Approve("reviewer") }
	status := func(p *githubtest.Pull, state string) {
		w.repo.SetStatus(p.Head(), githubtest.Status{Context: "build", State: state})
	}
	type pull = *githubtest.Pull
	cases := []struct {
		name          string
		before, after func(pull)
		holds         string
	}{
		{"an approval", func(pull) {}, approve, "reviews.required"},
		{"a dismissal", approve, func(p pull) { p.Dismiss("maintainer", id) }, ""},
		{"a request for changes", approve, func(p pull) { p.Review("maintainer", "CHANGES_REQUESTED", "no") }, ""},
		{"a label set", approve, func(p pull) { p.Label("maintainer", "do-not-merge") }, ""},
		{"a label taken off", func(p pull) { approve(p); p.Label("maintainer", "do-not-merge") }, func(p pull) { p.Unlabel("maintainer", "do-not-merge") }, "pr.label"},
		{"a title", func(p pull) { approve(p); p.Edit("WIP: a change", "") }, func(p pull) { p.Edit("A change", "") }, "pr.draft"},
		{"a description", approve, func(p pull) { p.Edit(p.State().Title, "/regate blocked-by acme/app#999") }, ""},
		{"a waiver", func(pull) {}, func(p pull) { p.Comment("maintainer", "/regate waive reviews.required late") }, "reviews.required"},
		{"an edit to a waiver", func(p pull) { id = p.Comment("maintainer", "Hello") }, func(p pull) { p.EditComment(id, "maintainer", "/regate waive reviews.required late") }, "reviews.required"},
		{"an edit of a waiver", func(p pull) { id = p.Comment("maintainer", "/regate waive reviews.required urgent") }, func(p pull) { p.EditComment(id, "maintainer", "Hello") }, ""},
		{"a failed second attempt", approve, func(p pull) { p.Check("test", "failure") }, ""},
		{"a passed second attempt", func(p pull) { approve(p); p.Check("lint", "failure") }, func(p pull) { p.Check("lint", "success") }, "checks.failed"},
		{"the end of a check", approve, func(p pull) {
			w.repo.Check(p.Head(), githubtest.Check{Name: "slow", State: "success", Took: 2 * time.Minute})
		}, "checks.pending"},
		{"a job's start", approve, func(p pull) { p.Check("deploy", "success") }, "checks.pending"},
		{"another workflow", approve, func(p pull) {
			w.repo.Check(p.Head(), githubtest.Check{Name: "backport", Workflow: "Backport", State: "failure"})
		}, ""},
		{"a passed status", func(p pull) { approve(p); status(p, "failure") }, func(p pull) { status(p, "success") }, "checks.failed"},
		{"a failed status", approve, func(p pull) { status(p, "failure") }, ""},
	}
	for _, c := range cases {
		p := w.passed(githubtest.PR{})
		c.before(p)
		p.Merge("maintainer")
		w.Advance(time.Minute)
		c.after(p)
	}
	results := w.trial()
	if len(results) != len(cases) || len(w.Writes()) > 0 {
		t.Fatalf("%d results, and the writes %v", len(results), w.Writes())
	}
	for _, r := range results {
		if c := cases[r.Number-1]; holds(r) != c.holds || r.Outcome != "merged" || r.EndedBy != "maintainer" {
			t.Errorf("after %s, want the holds %q: %+v", c.name, c.holds, r)
		}
	}
}

func TestATrialTakesThoseThatEndedLast(t *testing.T) {
	w := newPast(t)
	first, second, third := w.passed(githubtest.PR{}), w.passed(githubtest.PR{}), w.passed(githubtest.PR{})
	w.passed(githubtest.PR{})
	second.Merge("maintainer")
	third.Close("contributor")
	first.Merge("maintainer")
	second.Comment("maintainer", "Thanks")
	if got := w.trial("--last=2"); len(got) != 2 || got[0].Number != 1 || got[1].Number != 3 || got[1].Outcome != "closed" || got[1].EndedBy != "contributor" {
		t.Errorf("%+v", got)
	}
	w.regate(exitUsage, "trial", "acme/app", "--last=0")
}

func TestTheManualShowsARealTrial(t *testing.T) {
	manual := blocks(pages(t)["docs/trial.md"], "text")[0]
	w := newPast(t)
	for i := range 12 {
		bot := []string{"dependabot[bot]", "dependabot[bot]", "acme-deps[bot]"}[i%3]
		p := w.bump(bot, fmt.Sprint("lib", i), "1.2.1")
		w.Advance(time.Duration(i) * 7 * time.Hour)
		p.Merge("maintainer")
	}
	w.bump("dependabot[bot]", "major", "2.0.0").Merge("maintainer")
	w.bump("dependabot[bot]", "unwanted", "1.3.0").Close("maintainer")
	for i := range 6 {
		p := w.passed(githubtest.PR{})
		if p.Approve("reviewer"); i%3 == 0 {
			w.repo.SetStatus(p.Head(), githubtest.Status{Context: "coverage", State: "failure"})
		}
		p.Merge("maintainer")
	}
	got := w.regate(exitOK, "trial", "acme/app")
	if _, body, _ := strings.Cut(manual, "\n"); !strings.HasSuffix(got, body) {
		t.Errorf("the output is now:\n%s", got)
	}
}

func TestATrialSpeaksOfOnePullRequestInTheSingular(t *testing.T) {
	w := newPast(t)
	p := w.bump("dependabot[bot]", "lib", "1.2.1")
	w.Advance(5 * time.Hour)
	p.Merge("maintainer")
	got := w.regate(exitOK, "trial", "acme/app")
	if !strings.Contains(got, "1 would have merged by itself\n      it was open for 6.0 hours; after its last check it waited 6.0 hours\n") {
		t.Errorf("the output is:\n%s", got)
	}
}

func TestATrialOfAHundredTakesAtMost250Requests(t *testing.T) {
	w := newPast(t)
	for i := range 100 {
		author, reviewer := fmt.Sprint("author", i), fmt.Sprint("reviewer", i%20)
		w.repo.SetRole(author, "write")
		w.repo.SetRole(reviewer, "write")
		p := w.passed(githubtest.PR{Author: author})
		p.Comment(fmt.Sprint("visitor", i), "Any news?")
		if i%10 == 9 {
			w.repo.SetRole(fmt.Sprint("admin", i), "admin")
			p.Comment(fmt.Sprint("admin", i), "/regate waive reviews.required urgent")
		} else {
			p.Approve(reviewer)
		}
		p.Merge("maintainer")
		p.Check("test", "failure")
	}
	w.ClearLog()
	results := w.trial()
	t.Log(len(w.Requests()), "requests")
	if len(results) != 100 || len(w.Requests()) > 250 {
		t.Errorf("%d pull requests took %d requests", len(results), len(w.Requests()))
	}
	for _, r := range results {
		if holds(r) != "" {
			t.Errorf("#%d: %+v", r.Number, r.Findings)
		}
	}
}

func TestATrialsRecordsServeABacktestAndAreNoCoverage(t *testing.T) {
	w := newPast(t)
	commit := w.bump("dependabot[bot]", "lib", "1.2.1").Merge("maintainer")
	for range 2 {
		if r := w.trial("--audit", w.store)[0]; !r.AutoMerge || r.EndedAt.Sub(r.ChecksDoneAt).Round(time.Minute) != time.Hour {
			t.Errorf("%+v", r)
		}
	}
	w.regate(exitOK, "audit", "verify", w.store)
	must(t, os.WriteFile("strict.yml", []byte("deps: {auto_merge: []}"), 0o600))
	if out := w.regate(exitOK, "backtest", w.store, "--config=strict.yml"); strings.Count(out, "acme/app#1") != 1 {
		t.Error(out)
	}
	rows := w.rows(exitHold, "acme/app")
	if row := rows[slices.IndexFunc(rows, func(r coverage.Row) bool { return r.Commit == commit })]; row.Class != coverage.Unjudged {
		t.Errorf("%+v", row)
	}
}

func TestATrialTakesTheNamedOrTheClonesPolicy(t *testing.T) {
	w := newPast(t)
	w.passed(githubtest.PR{}).Merge("maintainer")
	must(t, workspace.Write(".github/regate.yml", "reviews: {required: 0}"))
	must(t, workspace.Write(".github/regate/all.rego", "package regate.rules.imported.all\n\nhold contains \"no\"\n"))
	expect := func(want string, args ...string) {
		t.Helper()
		if got := holds(w.trial(args...)[0]); got != want {
			t.Errorf("%v: held by %q, want %q", args, got, want)
		}
	}
	expect("reviews.required")
	expect("imported.all", "--config=.github/regate.yml", "--policy=.github/regate")
	must(t, exec.Command("git", "init", "-q").Run())
	must(t, exec.Command("git", "remote", "add", "origin", "https://github.com/acme/app.git").Run())
	expect("imported.all")
	must(t, workspace.Write(".github/regate.yml", "reviews: {requird: 0}"))
	if out := w.regate(exitError, "trial", "acme/app"); strings.Count(out, "requird") != 1 {
		t.Error(out)
	}
}

func TestATrialSaysWhatItCouldNotRead(t *testing.T) {
	w := newPast(t)
	if out := w.regate(exitOK, "trial", "acme/app"); !strings.Contains(out, "no merged or closed") {
		t.Error(out)
	}
	for i := range 4 {
		w.passed(githubtest.PR{Author: fmt.Sprint("author", i)}).Merge("maintainer")
	}
	w.Fail(githubtest.Fault{Match: "/permission", Status: 403, Times: 100})
	w.Fail(githubtest.Fault{Match: "Several", Status: 502, Times: 1})
	w.ClearLog()
	out := w.regate(exitOK, "trial", "acme/app")
	asked := slices.DeleteFunc(w.Requests(), func(r githubtest.Request) bool { return !strings.Contains(r.Name, "/permission") })
	if !regexp.MustCompile(`permissions +4 `).MatchString(out) || len(asked) != 1 {
		t.Errorf("%v\n%s", asked, out)
	}
}

func TestEvalJudgesAMergedPullRequestAsItStood(t *testing.T) {
	w := newPast(t)
	p := w.passed(githubtest.PR{})
	p.Approve("reviewer")
	commit := p.Merge("maintainer")
	p.Label("maintainer", "do-not-merge")
	w.judge(exitOK, p)
	rows := w.rows(exitHold, "acme/app")
	if row := rows[slices.IndexFunc(rows, func(r coverage.Row) bool { return r.Commit == commit })]; row.Class != coverage.Unjudged {
		t.Errorf("%+v", row)
	}
}
