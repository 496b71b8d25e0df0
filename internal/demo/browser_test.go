//go:build !noserver

package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/browsertest"
	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/githubtest"
)

// tab is a browser on the demo.
type tab struct {
	*browsertest.Browser
	*demo
}

// TestInABrowser does each job of the pages. With $SCREENSHOTS it saves every page in that folder.
func TestInABrowser(t *testing.T) {
	b := browsertest.New(t)
	days := 5
	if os.Getenv("SCREENSHOTS") != "" {
		days = 90
	}
	d := start(t.Context(), t, 0, days)
	for _, job := range []struct {
		name, login string
		do          func(tab)
	}{
		{"every page fits", "admin", everyPageFits},
		{"why it waits", "writer", whyItWaits},
		{"mine", "writer", mine},
		{"repositories", "writer", repositories},
		{"audit", "writer", auditFigures},
		{"coverage", "admin", coverageAndEvidence},
		{"health", "admin", health},
		{"outsider", "outsider", outsider},
		{"try a policy", "writer", tryAPolicy},
		{"keyboard", "writer", keyboard},
		{"judge again", "writer", judgeAgain},
		{"live events", "writer", liveEvents},
		{"a policy breaks where nothing is open", "admin", idlePolicyBreaks},
	} {
		t.Run(job.name, func(t *testing.T) {
			b.T = t
			b.Emulate("light", 1240, 900)
			p := tab{b, d}
			if p.goTo("/"); p.Eval("document.querySelector('.account span')?.textContent") != job.login {
				p.signIn(job.login, "/")
			}
			job.do(p)
		})
	}
}

func (p tab) signIn(login, path string) {
	p.T.Helper()
	p.Call("Network.clearBrowserCookies", nil, nil)
	p.goTo(path)
	p.click("#sign-in")
	p.click("#" + login)
}

func (p tab) goTo(path string) { p.Visit(p.url + path) }

// clickOn clicks what a script finds, and waits for the page that follows.
func (p tab) clickOn(script string) {
	p.T.Helper()
	if p.Eval("!!"+script) != "true" {
		p.T.Fatalf("there is no %s in:\n%s", script, p.Eval("document.body.innerText"))
	}
	p.Load(func() { p.Call("Runtime.evaluate", browsertest.Params{"expression": script + ".click()"}, nil) })
}

func (p tab) click(selector string) {
	p.T.Helper()
	p.clickOn(fmt.Sprintf("document.querySelector(%q)", selector))
}

func (p tab) follow(text string) {
	p.T.Helper()
	p.clickOn(fmt.Sprintf("[...document.querySelectorAll('main a')].find((a) => a.innerText.includes(%q))", text))
}

func (p tab) open(title string) {
	p.T.Helper()
	p.goTo("/repos")
	p.follow(title)
}

func (p tab) set(selector, value string) {
	p.Eval(fmt.Sprintf("document.querySelector(%q).value = %q", selector, value))
}

func (p tab) wantNone(selector string) {
	p.T.Helper()
	p.Want(fmt.Sprintf("document.querySelectorAll(%q).length", selector), "0")
}

func (p tab) wantNoText(text string) {
	p.T.Helper()
	p.Want(fmt.Sprintf("document.documentElement.outerHTML.includes(%q)", text), "false")
}

// download fetches a link with the browser's cookies.
func (p tab) download(selector string) []byte {
	p.T.Helper()
	var jar struct {
		Cookies []struct{ Name, Value string }
	}
	p.Call("Network.getCookies", nil, &jar)
	request, err := http.NewRequestWithContext(p.T.Context(), http.MethodGet, p.Eval(fmt.Sprintf("document.querySelector(%q).href", selector)), nil)
	if err != nil {
		p.T.Fatal(err)
	}
	for _, cookie := range jar.Cookies {
		request.AddCookie(&http.Cookie{Name: cookie.Name, Value: cookie.Value})
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		p.T.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || !strings.HasPrefix(response.Header.Get("Content-Disposition"), "attachment") {
		p.T.Fatalf("%s is no download: %s %v\n%s", selector, response.Status, err, body)
	}
	return body
}

// look checks that the page fits a desk and a phone.
func (p tab) look(name string) {
	p.T.Helper()
	schemes := []string{"light"}
	if os.Getenv("SCREENSHOTS") != "" {
		schemes = append(schemes, "dark")
	}
	for _, width := range []int{1240, 390} {
		for _, scheme := range schemes {
			p.Emulate(scheme, width, 700)
			if over := p.Eval("document.documentElement.scrollWidth - innerWidth"); over != "0" {
				p.T.Errorf("%s is %s px wider than %d", name, over, width)
			}
			if os.Getenv("SCREENSHOTS") != "" {
				var height int
				_, _ = fmt.Sscan(p.Eval("document.documentElement.scrollHeight"), &height)
				p.Emulate(scheme, width, min(height, 2200))
				p.Screenshot(fmt.Sprintf("%s-%d-%s", name, width, scheme))
			}
		}
	}
}

func everyPageFits(p tab) {
	for name, path := range map[string]string{
		"mine": "/", "organisation": "/repos", "repository": "/repos/acme/storefront", "audit": "/audit", "coverage": "/audit/coverage", "health": "/admin/health",
	} {
		p.goTo(path)
		p.Quiet(p.url + "/static/")
		p.look(name)
	}
	for name, title := range map[string]string{"manifests": "Helm release backup", "queued": "delivery dates", "upstream": "Bump chartkit", "pull": "wish list"} {
		p.open(title)
		p.Quiet(p.url + "/static/")
		p.look(name)
	}
	p.goTo("/repos/acme/nothing")
	p.look("missing")
	for name, path := range map[string]string{
		"merged": "/repos/acme/storefront/pull/1", "unjudged": "/repos/acme/storefront/pull/999", "broken": "/repos/acme/reports/pull/1",
		"idle": "/repos/acme/policy", "no-match": "/audit?text=nothing&since=2026-02-30",
	} {
		p.goTo(path)
		p.look(name)
	}
	p.click(".account button")
	p.WantText("h1", "Sign in to regate")
	p.look("sign-in")
}

func whyItWaits(p tab) {
	p.open("wish list")
	path := p.Eval("location.pathname")
	p.signIn("writer", path)
	p.Want("location.pathname", path)
	p.WantText("#verdict", "Needs action", "has no down migration", "To release this hold: Add the matching .down.sql file.", "more holds")
	p.WantText("#holds", "web/wishlist.py:12", "reviewer requested changes", "lint.errors")
	p.WantText("#approvals", "acme/web", "awaited", "changes requested", "reviewed an earlier commit")
	p.WantText("#lint", "Undefined name 'basket_id'", "web/wishlist.py:12")
	p.WantText("#story", "after a push")
	if snapshot, err := inputs.ParseSnapshot("download", p.download("#snapshot")); err != nil || !strings.Contains(snapshot.PullRequest.Title, "wish list") {
		p.T.Errorf("the snapshot does not read: %v", err)
	}
	p.follow("acme.migrations")
	p.WantText("main", "acme.migrations · Migrations have a way back", "To release it: Add the matching", "package regate.rules.acme.migrations")
	p.look("rule")

	p.open("Helm release backup")
	p.WantText("#resources", "ClusterRole backup", "may now get, list secrets")
	p.WantText("#approvals", "acme/security")
	p.open("Bump imagery")
	p.WantText("#verdict", "Needs review")
	p.WantText("#updates", "imagery 2.0.0 → 3.0.0", "major, breaking")
	p.goTo("/repos/acme/mobile/pull/1")
	p.WantText("#behind", "regate does not gate this repository", "still runs the Action")
	p.goTo("/repos/acme/mobile")
	p.WantText("#not-gated", ".github/workflows/regate.yml still runs the Action")
	p.wantNone("#try")
	p.look("not-gated")
	p.open("old coupon page")
	p.WantText("#verdict", "Queued", "in the merge queue")
}

func mine(p tab) {
	p.WantText("#own", "Helm release backup", "on-call handover", "delivery dates")
	p.WantText("#to-review", "Bump imagery", "wish list")
	p.wantNoText("Preload the product fonts")
	p.signIn("admin", "/")
	p.WantText("#to-review", "Split the ledger", "Helm release backup")
	p.WantText("#own", "You have no open pull request")
}

func repositories(p tab) {
	p.goTo("/repos")
	p.WantText(".broken", "acme/reports does not load", "ticket.rego:3")
	p.WantText("#upstream", "Bump chartkit", "example/chart-plugin#1", "since")
	p.WantText("#repositories", "acme/policy") // where no pull request was ever opened
	p.wantNoText("acme/payments")
	p.click(".tiles .queued")
	p.Want("location.search", "?stage=queued")
	p.Want("document.querySelectorAll('.pulls > li').length", "3")
	p.set("[name=q]", "COUPON")
	p.click(".search button")
	p.Want("document.querySelectorAll('.pulls > li').length", "1")
	p.goTo("/repos/acme/storefront")
	p.WantText("#queues", "Batch 1", "testing", "old coupon page")
	p.goTo("/repos/acme/payments")
	p.WantText("h1", "There is no such page")
}

func auditFigures(p tab) {
	p.goTo("/audit")
	p.wantNoText("acme/payments")
	if report := string(p.download("#report")); !strings.Contains(report, "acme/storefront") || strings.Contains(report, "acme/payments") {
		p.T.Error("the report does not have just the repositories that the writer can see")
	}
	p.WantText("#waivers", "shop.size", "it is generated data")
	p.set("[name=result]", "waived")
	p.click("#filters button")
	p.Want("new URLSearchParams(location.search).get('result')", "waived")
	if csv := string(p.download("#csv")); !strings.Contains(csv, "spring catalogue") || strings.Count(csv, "\n") != 2 {
		p.T.Errorf("the CSV is\n%s", csv)
	}
	p.follow("spring catalogue")
	p.WantText(".chosen", "Waived by admin")
}

func coverageAndEvidence(p tab) {
	p.goTo("/audit")
	p.follow("Coverage")
	p.WantText("#changes", "during the outage", "overridden", "acquirer's key id", "direct", "spring catalogue", "waived")
	p.WantText("#answer", "also include 1 change that went through it with a waiver")
	p.wantNone("#changes .gated")
	name := filepath.Join(p.T.TempDir(), "evidence.zip")
	if err := os.WriteFile(name, p.download("#evidence"), 0o600); err != nil {
		p.T.Fatal(err)
	}
	bundle, err := coverage.OpenBundle(name)
	if err != nil {
		p.T.Fatal(err)
	}
	defer bundle.Close()
	if !bundle.HasBypass() || len(bundle.Archives) != 1 || bundle.Archives[0].IsEmpty() {
		p.T.Errorf("the bundle has %d rows and %d stores", len(bundle.Rows), len(bundle.Archives))
	}
	p.follow("gated")
	p.WantText("#changes", "gated")
}

func tryAPolicy(p tab) {
	const size = "[value$='size.rego'] + textarea"
	before := p.storefront.Tip("main")
	p.goTo("/repos/acme/storefront")
	p.click("#try")
	p.look("try")
	p.set(size, strings.Replace(sizeRule, "> 400", "> 5", 1))
	p.click("#send")
	p.WantText("#result", "The policy loads", "would change")
	p.WantText("#would-change", "+ hold shop.size")
	p.Want(fmt.Sprintf("document.querySelector(%q).value.includes('> 5')", size), "true")
	p.look("tried")
	p.set(size, strings.Replace(sizeRule, "input.pr.additions >", "input.pr.aditions >", 1))
	p.click("#send")
	p.WantText("#result", "does not load", "size.rego:8")
	p.look("not-loading")
	p.set(size, sizeRule)
	p.set("[value$='regate.yml'] + textarea", extends+"rules: {disable: [acme.migrations]}")
	p.click("#send")
	p.WantText("#result", "does not load", "lock")
	p.set("[value$='regate.yml'] + textarea", "extends: acme/payments@main")
	p.click("#send")
	p.WantText("#result", "does not load", "extends acme/payments@main")
	if p.storefront.Tip("main") != before {
		p.T.Error("something was saved")
	}
}

func health(p tab) {
	p.click("header a[href='/admin/health']")
	p.WantText(".installation", "Installed on acme", "active", "GraphQL points left")
	p.WantText("#failures", "acme/mobile", "What to do")
	p.signIn("writer", "/admin/health")
	p.WantText("h1", "Health is for the organisation's admins")
	p.wantNone("header a[href='/admin/health']")
}

func outsider(p tab) {
	p.follow("Explain the <details> element")
	p.WantText("#verdict", "Needs review")
	p.wantNone("#judge, #snapshot, h1 details")
	p.goTo(p.Eval("location.pathname") + "/snapshot")
	p.WantText("h1", "That needs write permission")
	for _, path := range []string{"/", "/repos", "/repos?q=wish", "/audit", "/audit?text=storefront/", "/audit/coverage"} {
		p.goTo(path)
		p.wantNoText("acme/storefront")
	}
	p.look("empty")
	for _, path := range []string{"/repos/acme/storefront", "/repos/acme/storefront/pull/1", "/repos/acme/storefront/try", "/audit?repository=acme/storefront"} {
		p.goTo(path)
		p.WantText("h1", "There is no such page")
	}
}

func keyboard(p tab) {
	p.Press("Tab")
	p.Want("document.activeElement.innerText", "Skip to the content")
	p.TabTo("#own a")
	p.Load(func() { p.Press("Enter") })
	p.TabTo("#story summary")
	p.Press("Enter")
	p.Want("document.querySelector('#story details').open", "true")
}

func judgeAgain(p tab) {
	p.open("on-call handover")
	p.WantText("#verdict", "May merge")
	p.click("#judge")
	p.Visit(p.Eval("location.href + '&reloads=99'")) // so that it stays put
	p.settle(p.T.Context())
	p.Visit(p.Eval("location.href"))
	p.WantText("[role=status]", "It has been judged again")
	p.WantText("#verdict", "just now")
}

func idlePolicyBreaks(p tab) {
	const file = ".github/regate/typo.rego"
	p.policy.Commit("main", githubtest.Commit{Author: "admin", Files: githubtest.Files{file: "package"}})
	p.reloadUntil("/repos/acme/policy", ".broken", "The policy of acme/policy does not load")
}

// reloadUntil waits for what a webhook sets off to show on a page.
func (p tab) reloadUntil(path, selector, text string) {
	p.T.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); p.settle(p.T.Context()) {
		if p.goTo(path); strings.Contains(p.Eval(fmt.Sprintf("document.querySelector(%q)?.innerText", selector)), text) {
			return
		}
	}
	p.T.Fatalf("%s does not come to show %q", path, text)
}

func liveEvents(p tab) {
	p.liveEvent(0)
	p.settle(p.T.Context())
	link := p.live.Status("regate").TargetURL
	if !strings.HasPrefix(link, p.url+"/repos/acme/storefront/pull/") {
		p.T.Fatalf("the status links to %q", link)
	}
	p.Visit(link)
	p.WantText("#checks", "pending")
	// Which pull requests got into the first batch depends on the order of their runs.
	p.goTo("/repos/acme/storefront")
	tested := p.Eval("document.querySelector('.batch a').pathname")
	p.liveEvent(1)
	p.liveEvent(5)
	p.reloadUntil("/repos/acme/storefront", "#queues", "Batch 2")
	p.reloadUntil("/repos/acme/storefront", "#queues", fmt.Sprint("#", p.live.Number(), " "))
	p.reloadUntil(tested, "#verdict", "merged it")
	p.goTo("/repos/acme/storefront")
	p.wantNone(fmt.Sprintf("#open [href='%s']", tested))
}
