//go:build !noserver

package pages

import (
	"archive/zip"
	"database/sql"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/database/databasetest"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/server/standing"
)

func TestThePageFollowsWhatAddsNoRecord(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		w := newWorld(t, name)
		w.Team("acme/core", "reviewer", "maintainer")
		repo := w.private("acme/app", githubtest.Files{".github/regate.yml": "reviews: {required: 0, rules: [{from: [acme/core], count: 2}]}"})
		p := w.open(repo, githubtest.PR{Title: "Two must agree"})
		reviewer, maintainer := w.as("reviewer"), w.as("maintainer")
		reviewer.get("/").want(http.StatusOK, "Two must agree")
		p.Approve("reviewer")
		w.judge(p)
		reviewer.get("/").want(http.StatusOK).without("Two must agree")
		maintainer.get("/").want(http.StatusOK, "Two must agree", "and has 1")
		p.Close("maintainer")
		w.judge(p)
		maintainer.get("/repos").want(http.StatusOK, "Nothing is open")
		maintainer.get(firstPull).want(http.StatusOK, "Closed", "What held it")
	})
}

func TestAFailedRunIsShownUntilOneSucceeds(t *testing.T) {
	w := inSQLite(t)
	p := w.open(w.private("acme/app", nil), githubtest.PR{})
	v := w.as("reader")
	w.Fail(githubtest.Fault{Match: "query", Status: http.StatusForbidden, Message: "Out of order", Times: githubtest.Always})
	w.judge(p)
	w.Heal()
	v.get(firstPull).want(http.StatusOK, "The last run failed", "Out of order")
	v.get("/repos").want(http.StatusOK, "Out of order")
	w.judge(p)
	v.get(firstPull).want(http.StatusOK).without("Out of order")
}

func TestAFirstRunThatFailsIsShown(t *testing.T) {
	w := inSQLite(t)
	p, v := w.private("acme/app", nil).Open(githubtest.PR{Title: "Unlucky"}), w.as("reviewer")
	v.do(http.MethodPost, firstPull+"/judge", "").want(http.StatusNotFound, "on its way")
	w.Fail(githubtest.Fault{Match: "query", Status: http.StatusForbidden, Message: "Out of order", Times: githubtest.Always})
	w.judge(p)
	w.Heal()
	v.get(firstPull+"?after=0").want(http.StatusNotFound, "Out of order").without("on its way", "judged again")
	v.get("/repos").want(http.StatusOK, "Nothing is open")
	w.judge(p)
	v.get(firstPull+"?after=1").want(http.StatusOK, "Unlucky", "judged again").without("Out of order")
	v.get("/repos").want(http.StatusOK, "Unlucky")
}

func TestThePageSaysWhyItIsBehind(t *testing.T) {
	w := inSQLite(t)
	p := w.open(w.private("acme/app", nil), githubtest.PR{})
	v := w.as("reader")
	for want, delay := range map[string]Delay{
		"is suspended": {Suspended: true}, "fell due 7 minutes ago": {Since: w.Now().Add(-450 * time.Second)},
		"goes on by itself in 20 minutes": {Since: w.Now(), LimitedUntil: w.Now().Add(1230 * time.Second)},
	} {
		w.delay = delay
		v.get(firstPull).want(http.StatusOK, want, "it needs 1 approval")
	}
	w.delay = Delay{LimitedUntil: w.Now().Add(time.Hour)}
	v.get(firstPull).want(http.StatusOK).without(`id="behind"`)
	p.Merge("maintainer")
	w.judge(p)
	v.get(firstPull).want(http.StatusOK, "maintainer merged it", "although regate held it").without("To release")
}

func TestAFailedJobIsShownAndItsCauseOnlyToWriters(t *testing.T) {
	w := inSQLite(t)
	w.private("acme/app", nil)
	ready := standing.Pull{
		Summary:  standing.Summary{Repository: "acme/app", Number: 1, Open: true, Stage: standing.Ready, WaitsFor: "regate is about to merge it"},
		Decision: engine.Decision{Verdict: engine.VerdictMerge, AutoMerge: true},
	}
	if err := w.db.Update(t.Context(), func(tx *sql.Tx) error { return standing.Put(t.Context(), tx, ready) }); err != nil {
		t.Fatal(err)
	}
	reader, writer := w.as("reader"), w.as("reviewer")
	reader.get(firstPull).want(http.StatusOK, "about to merge").without("failed")
	for want, delay := range map[string]Delay{"pull request failed": {Problem: "Out of order"}, "merge queue failed": {QueueProblem: "Out of order"}} {
		w.delay = delay
		writer.get(firstPull).want(http.StatusOK, want+": Out of order").without("about to merge")
		reader.get(firstPull).want(http.StatusOK, want).without("Out of order", "about to merge")
	}
}

func TestARepositoryThatIsNotGatedSaysWhy(t *testing.T) {
	w := inSQLite(t)
	w.private("acme/app", nil)
	w.notGated = "It is archived."
	v := w.as("reviewer")
	v.get("/repos/acme/app").want(http.StatusOK, w.notGated).without("Try a policy")
	v.get("/repos/acme/app/try").want(http.StatusConflict, w.notGated)
	v.get(firstPull).want(http.StatusNotFound, w.notGated).without("Judge it now")
}

func TestTheTopBoxCountsTheOtherHoldsAndNamesAFileOnce(t *testing.T) {
	w := inSQLite(t)
	w.open(w.private("acme/app", githubtest.Files{
		".github/regate.yml":    "checks: {settle: 0s}",
		".github/regate/a.rego": "package regate.rules.team.a\n\n" + `hold contains {"message": "db/up.sql is alone", "file": "db/up.sql", "remedy": "Add one."}`,
	}), githubtest.PR{})
	w.as("reader").get(firstPull).want(http.StatusOK, "To release this hold:", "and 1 more hold<", ">see the file</a>").without(">db/up.sql</a>")
}

func TestCoverageWaitsForASlot(t *testing.T) {
	w := inSQLite(t)
	w.open(w.private("acme/app", nil), githubtest.PR{})
	v, usual := w.as("reviewer"), slotWait
	for range cap(w.handler.covering) {
		w.handler.covering.take(t.Context())
	}
	slotWait = 0
	v.get("/audit/coverage").want(http.StatusServiceUnavailable, "busy")
	v.get("/audit/evidence").want(http.StatusServiceUnavailable, "busy")
	slotWait = usual
	w.handler.covering.release()
	v.get("/audit/coverage").want(http.StatusOK)
	v.get("/audit/evidence").want(http.StatusOK)
}

func TestDownloadsDoNotSayWhereTheDatabaseIs(t *testing.T) {
	w := inSQLite(t)
	p := w.open(w.private("acme/app", nil), githubtest.PR{})
	p.Merge("maintainer")
	w.judge(p)
	w.Advance(time.Minute)
	v := w.as("reviewer")
	v.get("/audit/export").want(http.StatusOK).without(w.records.String())
	body := v.get("/audit/evidence").want(http.StatusOK).body
	bundle := must(zip.NewReader(strings.NewReader(body), int64(len(body))))
	for _, file := range bundle.File {
		if strings.Contains(string(must(fs.ReadFile(bundle, file.Name))), w.records.String()) {
			t.Errorf("%s names %s", file.Name, w.records)
		}
	}
}

func TestOneRulesManyHoldsDoNotBuryTheOthers(t *testing.T) {
	w := inSQLite(t)
	repo := w.private("acme/app", githubtest.Files{".github/regate/many.rego": `package regate.rules.team.many

hold contains {"message": sprintf("problem %d", [n]), "file": "a b#.go", "line": n} if some n in numbers.range(100, 299)

hold contains {"message": "elsewhere", "file": "../../../other/repo", "remedy": "Move it."}
`})
	p := w.open(repo, githubtest.PR{})
	w.as("reader").get(firstPull).
		want(http.StatusOK, "problem 109", "and 190 more", "it needs 1 approval", "Another person with write permission", "/acme/app/blob/"+p.Head()+"/a%20b%23.go#L100", "Move it.").
		without("problem 110", "/../../../other/repo\"")
}

func TestTheStoryTellsWhatChanged(t *testing.T) {
	w := inSQLite(t)
	p := w.open(w.private("acme/app", githubtest.Files{".github/regate.yml": "merge: {auto: approved}\nchecks: {settle: 0s}"}), githubtest.PR{})
	first := must(w.records.History(t.Context(), "acme/app", 1))[0].ID
	for n := range pageSize {
		p.Push(githubtest.Commit{Files: githubtest.Files{"a.txt": fmt.Sprint(n)}})
		p.Check("test", "success")
		w.judge(p)
	}
	p.Approve("reviewer")
	w.judge(p)
	v := w.as("reader")
	v.get(firstPull).want(http.StatusOK, "regate merged it", "No longer held by reviews.required", "→ merged as", "1 to 30 of 32")
	v.get(firstPull+"?record="+first[:12]).want(http.StatusOK, "31 to 32 of 32", "hold chosen")
}

func TestCoverageGoesThroughManyRepositoriesByThePage(t *testing.T) {
	w := inSQLite(t)
	for n := range pageSize + 2 {
		if err := w.handler.standings.SavePolicy(t.Context(), w.private(fmt.Sprint("acme/app", n), nil).Name(), nil); err != nil {
			t.Fatal(err)
		}
	}
	w.Repo("other/public", nil).SetRole("reader", "")
	v := w.as("reader")
	v.get("/audit/coverage?repositories=2").want(http.StatusOK, "31 to 32 of 32", "2 repositories from")
	v.get("/audit/coverage?repository=other/public").want(http.StatusNotFound)
}

func TestTextStaysText(t *testing.T) {
	const markup = `<img src=x>"'</textarea>{{.}}`
	databasetest.Each(t, func(t *testing.T, name string) {
		w := newWorld(t, name)
		repo := w.private("acme/app", githubtest.Files{".github/regate/echo.rego": "package regate.rules.team.echo\n\n# " + markup +
			"\nhold contains {\"message\": input.pr.title, \"remedy\": input.pr.title, \"file\": input.pr.title, \"url\": \"javascript:void(0)\"}\n"})
		w.open(repo, githubtest.PR{Author: "reviewer", Title: markup + " `" + markup + "` 100% \x00\u202e"})
		w.open(repo, githubtest.PR{Title: "=1+1"})
		v := w.as("reviewer")
		query := url.QueryEscape(markup)
		for _, path := range []string{"/", "/repos?q=" + query, firstPull, firstPull + "/rules/team.echo", "/repos/acme/app/try", "/audit?text=" + query, "/audit?rule=" + query} {
			a := v.get(path).want(http.StatusOK, "&lt;img src=x&gt;")
			if a.without("<img src=x", "javascript:void(0)\"", "\u202e"); !strings.HasPrefix(a.header.Get("Content-Security-Policy"), "default-src 'none'") {
				t.Errorf("%s has no content security policy", path)
			}
		}
		v.get("/audit/export?format=csv").want(http.StatusOK, ",'=1+1,")
		v.get("/audit/export").want(http.StatusOK).without("<img src=x")
		v.get("/repos?q=100%25").want(http.StatusOK, "100%").without("No pull request matches")
		for _, query := range []string{"q=1%25%25", "q=1_0", "stage=%00%ff"} {
			v.get("/repos?"+query).want(http.StatusOK, "No pull request matches")
		}
	})
}

func TestListsArePaged(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		w := newWorld(t, name)
		w.private("acme/app", nil)
		for n := 1; n <= 65; n++ {
			p := standing.Pull{Summary: standing.Summary{Repository: "acme/app", Number: n, Title: fmt.Sprintf("Change %d.", n), Open: true, Stage: standing.Review}}
			if err := w.db.Update(t.Context(), func(tx *sql.Tx) error { return standing.Put(t.Context(), tx, p) }); err != nil {
				t.Fatal(err)
			}
		}
		v := w.as("reader")
		v.get("/repos?stage=review&page=2").want(http.StatusOK, "31 to 60 of 65", "Change 35.", "Change 6.", "page=3&amp;stage=review").without("Change 36.", "Change 5.")
		v.get("/repos?page=99").want(http.StatusOK, "61 to 65 of 65")
		v.get("/repos?page=-x").want(http.StatusOK, "1 to 30 of 65")
	})
}

func TestBadInputIsExplained(t *testing.T) {
	w := inSQLite(t)
	w.open(w.private("acme/app", nil), githubtest.PR{})
	v := w.as("reviewer")
	v.get("/audit?since=2026-02-30").want(http.StatusOK, "From is not a day")
	v.get("/audit/coverage?since=2026-03-02&until=2026-03-01").want(http.StatusOK, "From is after To")
	v.get("/repos/acme/app/pull/2").want(http.StatusNotFound, "has not judged #2", "Judge it now")
	if v.do(http.MethodPost, "/repos/acme/app/pull/9999/judge", "").want(http.StatusNotFound, "GitHub has no #9999"); len(w.asked) > 0 {
		t.Errorf("asked to judge %v", w.asked)
	}
	v.get("/repos/acme/app/pull/99999999999999999999").want(http.StatusNotFound)
	try := func(name, text string) answer {
		return v.do(http.MethodPost, "/repos/acme/app/try", url.Values{"name": {name}, "text": {text}}.Encode())
	}
	try(settingsFile, "reviews:\r\n  required: 0\r\n").want(http.StatusOK, "The policy loads")
	try(settingsFile, "approvers: {}").want(http.StatusOK, "The policy does not load", "approvers: {}</textarea>")
	try(newRuleFile, exampleRule).want(http.StatusOK, "The policy loads", "0 of 1 decision")
	try(newRuleFile, "package regate.rules.team.a\n\nzeros := sprintf(\"%030000d\", [input.pr.number])\n\nhold contains replace(zeros, \"0\", zeros)").
		want(http.StatusOK, "does not finish", "over 512 MiB of memory", "hold contains replace")
	try(newRuleFile, strings.Repeat("#", 2<<20)).want(http.StatusOK, "at most 1 MiB")
	try("acme/policy@main:.github/regate.yml", "").want(http.StatusBadRequest)
}

func TestARenamedRepositoryKeepsItsPages(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		w := newWorld(t, name)
		repo := w.private("acme/app", nil)
		w.open(repo, githubtest.PR{Title: "Before the move"})
		w.as("reader").get("/audit").want(http.StatusOK, "acme/app#1")
		w.installation.Rename(repo, "shop")
		if err := w.records.Rename(t.Context(), "acme/app", "acme/shop"); err != nil {
			t.Fatal(err)
		}
		// Until the standings follow, the page is made from the records, as after an import.
		v := w.as("reader")
		v.get("/repos/acme/shop/pull/1").want(http.StatusOK, "Before the move", "To release")
		if err := w.db.Update(t.Context(), func(tx *sql.Tx) error { return standing.Rename(t.Context(), tx, "acme/app", "acme/shop") }); err != nil {
			t.Fatal(err)
		}
		for _, path := range []string{"/audit", "/repos"} {
			v.get(path).want(http.StatusOK, "acme/shop#1").without("acme/app")
		}
		w.private("acme/app", nil)
		w.as("reader").get("/audit?repository=acme/app").want(http.StatusOK).without("Before the move")
	})
}
