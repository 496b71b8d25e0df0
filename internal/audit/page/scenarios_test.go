package page

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/coverage"
)

// organisation has the fixture in two repositories, and in the second also a
// tenfold number, a failed merge, a second reason for a waiver and a held rule
// on a closed pull request.
func organisation(t *testing.T) []audit.Step {
	steps, other := fixture(t), fixture(t)
	other = append(other, other[0], fixture(t)[4])
	for i := range other {
		other[i].ID, other[i].Decision.Repository = fmt.Sprintf("%012x", 0xabc000+i), "acme/gadgets"
	}
	other[6].Decision.Number = 1040
	other[6].Done = []audit.Done{{Action: audit.Action{Kind: "merge", Error: "refused", Time: other[6].Time}}}
	other[6].Decision.Findings = slices.Repeat([]engine.Finding{{Rule: "team.long", Effect: engine.EffectHold, Message: "wait", Remedy: "Comment `/regate retry` <b>."}}, perRule)
	for _, f := range other[7].Decision.Findings {
		if f.Waiver != nil {
			f.Waiver.Reason = "another reason"
		}
	}
	other[3].Decision.Findings = append(other[3].Decision.Findings, engine.Finding{Rule: "team.moot", Effect: engine.EffectHold})
	return append(steps, other...)
}

func (b *browser) filter(name, value string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`{ const f = document.forms.filters.elements[%q]; f.value = %q; f.dispatchEvent(new Event("input", {bubbles: true})) }`, name, value))
}

func (b *browser) back() {
	b.t.Helper()
	b.eval(`new Promise((done) => { addEventListener("popstate", done, {once: true}); history.back() }).then(() => true)`)
}

func (b *browser) wantText(selector, want string) {
	b.t.Helper()
	if got := b.eval(fmt.Sprintf("document.querySelector(%q).innerText", selector)); !strings.Contains(got, want) {
		b.t.Errorf("%s reads %q, without %q", selector, got, want)
	}
}

func theAddress(_ *testing.T, b *browser) {
	html := render(organisation(b.t))
	b.open(html, "", "light", 1240)
	b.filter("verdict", "close")
	b.filter("text", "gad")
	b.filter("text", "gadgets")
	b.eval(`document.querySelector("#rows button").click()`)
	b.want("location.hash", "#verdict=close&text=gadgets&record=000000abc003")
	b.back()
	b.want(isOpen+`+ " " +`+rows, "false 1")
	b.back()
	b.want(rows+`+ " " + document.forms.filters.text.value + document.forms.filters.verdict.value`, "2 close")
	b.eval(`document.querySelector(".skip").click()`)
	b.want("location.hash", "#verdict=close")
	b.quiet()

	b.open(html, "#verdict=close&text=gadgets&record=000000abc003", "light", 1240)
	b.want(isOpen+`+ " " +`+rows, "true 1")
	b.open(html, "#rule=gone&record=fffffff", "light", 1240)
	b.wantText("dialog", "This report has no decision fffffff")
	b.want(rows, "0")
}

func searchAndWaivers(t *testing.T, b *browser) {
	b.open(render(organisation(t)), "", "light", 1240)
	b.want(`document.querySelector("#rules").textContent.includes("team.moot")`, "false")
	b.want(`document.querySelectorAll("#waivers li").length`, "3")
	b.wantText("#waivers", "team.pinned on acme/gadgets#101")
	for filter, want := range map[string]string{
		"text=acme/gadgets#104": "2", "text=gadgets#104": "2", "text=#104": "4", "text=https://github.com/acme/gadgets/pull/104/files": "2",
		"text=waived": "3", "result=waived": "3", "result=failed": "3", "repository=acme/widgets": "6",
	} {
		name, value, _ := strings.Cut(filter, "=")
		b.filter(name, value)
		if got := b.eval(rows); got != want {
			t.Errorf("%s leaves %s rows, want %s", filter, got, want)
		}
		b.filter(name, "")
	}
	b.tabTo("summary")
	b.press("Enter")
	b.wantText(".counts", "2026-03-10\t2\t5\t0")
	b.eval(`document.querySelector(".column").click()`)
	b.wantText(".readout", "2026-03-10: 2 merge, 5 hold, 0 close")
}

func badDates(t *testing.T, b *browser) {
	html := render(fixture(t))
	b.open(html, "", "light", 1240)
	b.tabTo("input[name=since]")
	for _, digit := range "04312026" {
		b.call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": string(digit), "text": string(digit)}, nil)
		b.call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": string(digit)}, nil)
	}
	b.wantText("#problems", "From is not a day")
	b.screenshot("bad-date")
	b.filter("since", "2026-03-12")
	b.want(`document.querySelector("#problems").hidden`, "true")
	b.filter("until", "2026-03-11")
	b.wantText("#problems", "From is after To")
	b.open(html, "#until=2026-04-31", "light", 1240)
	b.wantText("#problems", "To is not a day")
}

func printing(t *testing.T, b *browser) {
	steps := season(t)
	b.open(render(steps), "#verdict=hold", "light", 1240)
	held := len(slices.DeleteFunc(slices.Clone(steps), func(s audit.Step) bool { return s.Decision.Verdict != engine.VerdictHold }))
	b.want(rows, "100")
	b.call("Page.printToPDF", params{"pageRanges": "1"}, nil)
	b.call("Emulation.setEmulatedMedia", params{"media": "print"}, nil)
	b.want(rows, fmt.Sprint(held))
	b.wantText("main", fmt.Sprintf("%d of %d decisions, filtered by verdict “hold”.", held, len(steps)))
	b.screenshot("print")
}

func onScreen(selector string) string {
	return fmt.Sprintf(`{ const box = document.querySelector(%q).getBoundingClientRect(); return box.left >= 0 && box.right <= 390 && box.top >= 0 && box.bottom <= innerHeight }`, selector)
}

func narrow(t *testing.T, b *browser) {
	b.open(render(organisation(t)), "", "light", 390)
	b.want("document.documentElement.scrollWidth", "390")
	b.screenshot("narrow")
	b.eval(`document.querySelector("#decisions").scrollIntoView()`)
	b.want(onScreen("#rows td:nth-child(4)"), "true")
	b.screenshot("narrow-rows")
	b.filter("text", "#1040")
	b.eval(`document.querySelector("#rows button").click()`)
	b.wantText("dialog p code", "/regate retry")
	b.wantText("dialog", "Comment /regate retry <b>.")
	b.want(`{ const d = document.querySelector("dialog"); d.scrollTop = 1e6; return d.scrollTop > 300 }`, "true")
	b.want(onScreen("dialog form button"), "true")
	b.screenshot("narrow-decision")
}

func coverageSection(t *testing.T, b *browser) {
	steps := fixture(t)
	report := coverage.Report{
		Branches: []coverage.Branch{{Repository: "acme/widgets", Branch: "main"}},
		Rewrites: []coverage.Rewrite{{Repository: "acme/widgets", Time: steps[0].Time, What: "mallory force-pushed main"}},
	}
	for i, class := range coverage.Classes {
		commit := strings.Repeat(fmt.Sprint(i), 40)
		row := coverage.Row{Repository: "acme/widgets", Commit: commit, Change: commit, Class: class, Title: attack, Author: "ann", MergedBy: "bob", MergedAt: steps[0].Time.Add(time.Duration(i) * time.Hour)}
		if class != coverage.Direct {
			row.Number, row.Title, row.Approvers = steps[i].Pull.Number, steps[i].Pull.Title, []string{"reviewer"}
		}
		if class == coverage.Overridden {
			row.Grounds = coverage.Grounds{Record: steps[i].ID, Rules: []string{"deps.breaking"}}
		}
		report.Rows = append(report.Rows, row)
	}
	var html bytes.Buffer
	page := must(html.Bytes, WriteCoverage(&html, &report, steps))()
	const changes = `document.querySelectorAll("#changes tr").length`
	b.open(page, "", "light", 390)
	b.want("document.documentElement.scrollWidth", "390")
	b.screenshot("narrow-coverage")
	b.open(page, "", "light", 1240)
	b.screenshot("coverage")
	b.wantText("#answer", "3 of 5 changes went around the gate, and history was rewritten.")
	b.want(changes+`+ " " + document.querySelectorAll("img").length`, "4 0")
	b.eval(`document.querySelectorAll("#classes button")[3].click()`)
	b.want(changes+"+ location.hash", "1#class=overridden")
	b.eval(`document.querySelector("#changes button").click()`)
	b.wantText("dialog", "deps.breaking")
}
