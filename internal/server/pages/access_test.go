//go:build !noserver

package pages

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/database/databasetest"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/server/signin"
)

const firstPull = "/repos/acme/app/pull/1"

func TestSignInEndsOnThePageThatWasAskedFor(t *testing.T) {
	w := inSQLite(t)
	for next, want := range map[string]string{
		"/audit?verdict=hold": "/audit?verdict=hold", "https://example.invalid/": "/", "//example.invalid": "/", `/\example.invalid`: "/", "/\t/example.invalid": "/", "": "/",
	} {
		v := w.anonymous()
		v.client.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
			if r.URL.Hostname() != "127.0.0.1" {
				t.Fatalf("next=%q leads to %s", next, r.URL)
			}
			return nil
		}
		if got := v.get(v.authorize("reader", next)).want(http.StatusOK).url; got != w.url+want {
			t.Errorf("next=%q ends on %s", next, got)
		}
	}
}

func TestASignInCompletesOnlyInTheBrowserThatStartedIt(t *testing.T) {
	w := inSQLite(t)
	starter, other := w.anonymous(), w.anonymous()
	address := starter.authorize("reader", "/")
	other.get(address).want(http.StatusBadRequest, "another browser")
	other.authorize("reader", "/")
	other.get(address).want(http.StatusBadRequest, "another browser")
	other.get("/").want(http.StatusUnauthorized, "Sign in with GitHub")

	state := must(url.Parse(address)).Query().Get("state")
	starter.get(signin.CallbackPath+"?code=stale&state="+state).want(http.StatusBadRequest, "bad_verification_code")
	state = must(url.Parse(starter.authorize("reader", "/"))).Query().Get("state")
	starter.get(signin.CallbackPath+"?error=access_denied&state="+state).want(http.StatusBadRequest, "cancelled")
}

func TestSessionsEnd(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		w := newWorld(t, name)
		v := w.as("reader")
		site := must(url.Parse(w.url))
		cookies := v.client.Jar.Cookies(site)
		stored := must(database.Query(t.Context(), w.db.Read, func(row *[2][]byte) []any { return []any{&row[0], &row[1]} }, "SELECT id, token FROM page_sessions"))
		if row := string(stored[0][0]) + string(stored[0][1]); strings.Contains(row, "ghu_") || strings.Contains(row, cookies[0].Value) {
			t.Errorf("the database has the token or the cookie: %q", row)
		}
		v.do(http.MethodPost, "/auth/sign-out", "")
		v.client.Jar.SetCookies(site, cookies)
		v.get("/").want(http.StatusUnauthorized)

		v = w.as("reader")
		w.web.Revoke("reader")
		w.Advance(signin.MaxAge)
		v.get("/").want(http.StatusUnauthorized)

		v = w.as("reader")
		w.Advance(8 * time.Hour)
		v.get("/").want(http.StatusUnauthorized)
	})
}

func TestAccessThatWasTakenAwayEnds(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		w := newWorld(t, name)
		repo := w.private("acme/app", nil)
		w.open(repo, githubtest.PR{Author: "reader", Title: "A secret plan"})
		v := w.as("reader")
		lists := []string{"/", "/repos", "/repos?q=secret", "/audit", "/audit?text=plan", "/audit/export?format=csv"}
		for _, path := range append(lists, firstPull) {
			v.get(path).want(http.StatusOK, "A secret plan")
		}
		repo.SetRole("reader", "")
		w.Advance(signin.MaxAge)
		for _, path := range append(lists, "/audit/coverage") {
			v.get(path).want(http.StatusOK).without("A secret plan", "acme/app")
		}
		v.get("/audit").want(http.StatusOK, "<dt>Decisions</dt><dd>0</dd>").without("reviews.required")
		missing := v.get("/repos/acme/none/pull/1").want(http.StatusNotFound)
		for _, path := range []string{
			firstPull, firstPull + "/snapshot", firstPull + "/rules/reviews.required", "/repos/acme/app", "/repos/ACME/App/try",
			"/audit?repository=acme/app", "/audit/export?repository=acme/app", "/audit/coverage?repository=acme/app", "/audit/evidence?repository=acme/app",
		} {
			v.get(path).want(http.StatusNotFound, "There is no such page")
		}
		if v.get(firstPull).body != missing.body {
			t.Error("a hidden repository can be told from a missing one")
		}
	})
}

func TestUnknownAccessShowsNothing(t *testing.T) {
	w := inSQLite(t)
	w.open(w.private("acme/app", nil), githubtest.PR{Title: "A secret plan"})
	v := w.as("reader")
	w.Fail(githubtest.Fault{Times: githubtest.Always})
	w.ClearLog()
	v.get(firstPull).want(http.StatusOK, "A secret plan")
	if requests := w.Requests(); len(requests) > 0 {
		t.Errorf("the page asked GitHub: %v", requests)
	}
	w.Advance(signin.MaxAge)
	v.get(firstPull).want(http.StatusServiceUnavailable, "GitHub is not answering").without("A secret plan")
	w.Heal()
	v.get(firstPull).want(http.StatusOK, "A secret plan")
}

func TestWhatNeedsWritePermission(t *testing.T) {
	w := inSQLite(t)
	w.Team("acme/security", "undercover")
	repo := w.private("acme/app", githubtest.Files{".github/regate.yml": "reviews: {rules: [{from: [acme/security]}]}"})
	repo.SetRole("undercover", "write")
	w.open(repo, githubtest.PR{Author: "undercover"})
	reader, writer := w.as("reader"), w.as("reviewer")
	reader.get(firstPull).want(http.StatusOK, "/orgs/acme/teams/security").without("includes undercover", "snapshot", "Judge again")
	writer.get(firstPull).want(http.StatusOK, "includes undercover")
	for _, path := range []string{firstPull + "/snapshot", "/repos/acme/app/try", "/audit/evidence"} {
		reader.get(path).want(http.StatusForbidden, "needs write permission")
		writer.get(path).want(http.StatusOK)
	}
	reader.do(http.MethodPost, firstPull+"/judge", "").want(http.StatusForbidden)
	writer.get(firstPull + "/judge").want(http.StatusNotFound)
	writer.do(http.MethodPost, firstPull+"/judge", "", "Sec-Fetch-Site", "cross-site").want(http.StatusForbidden, "another site")
	if len(w.asked) > 0 {
		t.Errorf("asked to judge %v", w.asked)
	}
	if writer.do(http.MethodPost, firstPull+"/judge", "").want(http.StatusOK, "on its way"); len(w.asked) != 1 {
		t.Errorf("asked to judge %v", w.asked)
	}
	writer.get("/admin/health").want(http.StatusForbidden)
	w.as("maintainer").get("/admin/health").want(http.StatusOK)
}

func TestARuleIsShownAsItWasToThoseWhoMaySeeIt(t *testing.T) {
	const rule = "package regate.rules.org.wait\n\nhold contains \"wait\" if input.pr.number > 0 # "
	w := inSQLite(t)
	shared := w.private("acme/policy", githubtest.Files{".github/regate/wait.rego": rule + "first wording"})
	shared.SetRole("reader", "")
	p := w.open(w.private("acme/app", githubtest.Files{".github/regate.yml": "extends: acme/policy@main"}), githubtest.PR{})
	shared.Commit("main", githubtest.Commit{Files: githubtest.Files{".github/regate/wait.rego": rule + "second wording"}})
	w.judge(p)
	first := must(w.records.History(t.Context(), "acme/app", 1))[0].ID
	writer := w.as("reviewer")
	writer.get(firstPull+"/rules/org.wait").want(http.StatusOK, "second wording")
	writer.get(firstPull+"/rules/org.wait?record="+first[:12]).want(http.StatusOK, "first wording")
	writer.get(firstPull+"/rules/reviews.required").want(http.StatusOK, "reviews.required · Needs a review", "built into regate").without("regate.rules.reviews.rules")
	writer.get(firstPull+"/rules/org.none").want(http.StatusNotFound, "no Rego of its own")
	w.as("reader").get(firstPull+"/rules/org.wait").want(http.StatusOK, "does not let you see").without("wording")
}

func TestABundleHasNoRulesFromAHiddenRepository(t *testing.T) {
	w := inSQLite(t)
	w.private("acme/policy", githubtest.Files{".github/regate/wait.rego": "package regate.rules.org.wait\n\nhold contains \"wait\""}).SetRole("reviewer", "")
	p := w.open(w.private("acme/app", githubtest.Files{".github/regate.yml": "extends: acme/policy@main"}), githubtest.PR{})
	p.Merge("maintainer")
	w.judge(p)
	w.Advance(time.Minute)
	const bundle = "/audit/evidence?repository=acme/app"
	w.as("maintainer").get(bundle).want(http.StatusOK)
	w.as("reviewer").get(bundle).want(http.StatusForbidden, "shared policy").without("acme/policy")
}

func TestDamageIsToldOnlyToThoseWhoSeeItsRepository(t *testing.T) {
	w := inSQLite(t)
	repo := w.private("acme/app", nil)
	repo.SetRole("reader", "")
	w.open(repo, githubtest.PR{})
	must(w.db.Write.ExecContext(t.Context(), "UPDATE audit_records SET data = $1", []byte("{")))
	w.as("reviewer").get("/audit").want(http.StatusOK, "records are damaged")
	w.as("reader").get("/audit").want(http.StatusOK).without("damaged")
}

func TestOptionsAreChecked(t *testing.T) {
	for _, c := range [][4]string{
		{"", "id", "secret", "--url"}, {"regate.example.com", "id", "secret", "--url"}, {"https://example.com/regate", "id", "secret", "no path"},
		{"https://example.com", "id", "", "REGATE_CLIENT_SECRET"},
	} {
		if _, err := New(Options{SignIn: signin.Options{URL: c[0], ClientID: c[1], ClientSecret: c[2]}}); err == nil || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%q: %v", c, err)
		}
	}
}

func TestAPublicNamesakeShowsNoRecords(t *testing.T) {
	w := inSQLite(t)
	repo := w.private("acme/app", nil)
	w.open(repo, githubtest.PR{})
	repo.Configure(func(s *githubtest.Settings) { s.Hidden = false })
	w.installation.Remove(repo)
	v := w.as("reader")
	v.get(firstPull).want(http.StatusOK)
	w.removed = "acme/app"
	v.get(firstPull).want(http.StatusNotFound)
}
