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
	"github.com/regate-dev/regate/internal/browsertest"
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

// browser adds the report's own steps.
type browser struct{ *browsertest.Browser }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (b *browser) filter(name, value string) {
	b.T.Helper()
	b.Eval(fmt.Sprintf(`{ const f = document.forms.filters.elements[%q]; f.value = %q; f.dispatchEvent(new Event("input", {bubbles: true})) }`, name, value))
}

func (b *browser) back() {
	b.T.Helper()
	b.Eval(`new Promise((done) => { addEventListener("popstate", done, {once: true}); history.back() }).then(() => true)`)
}

func theAddress(_ *testing.T, b *browser) {
	html := render(organisation(b.T))
	b.Open(html, "", "light", 1240)
	b.filter("verdict", "close")
	b.filter("text", "gad")
	b.filter("text", "gadgets")
	b.Eval(`document.querySelector("#rows button").click()`)
	b.Want("location.hash", "#verdict=close&text=gadgets&record=000000abc003")
	b.back()
	b.Want(isOpen+`+ " " +`+rows, "false 1")
	b.back()
	b.Want(rows+`+ " " + document.forms.filters.text.value + document.forms.filters.verdict.value`, "2 close")
	b.Eval(`document.querySelector(".skip").click()`)
	b.Want("location.hash", "#verdict=close")
	b.Quiet()

	b.Open(html, "#verdict=close&text=gadgets&record=000000abc003", "light", 1240)
	b.Want(isOpen+`+ " " +`+rows, "true 1")
	b.Open(html, "#rule=gone&record=fffffff", "light", 1240)
	b.WantText("dialog", "This report has no decision fffffff")
	b.Want(rows, "0")
}

func searchAndWaivers(t *testing.T, b *browser) {
	b.Open(render(organisation(t)), "", "light", 1240)
	b.Want(`document.querySelector("#rules").textContent.includes("team.moot")`, "false")
	b.Want(`document.querySelectorAll("#waivers li").length`, "3")
	b.WantText("#waivers", "team.pinned on acme/gadgets#101")
	for filter, want := range map[string]string{
		"text=acme/gadgets#104": "2", "text=gadgets#104": "2", "text=#104": "4", "text=https://github.com/acme/gadgets/pull/104/files": "2",
		"text=waived": "3", "result=waived": "3", "result=failed": "3", "repository=acme/widgets": "6",
	} {
		name, value, _ := strings.Cut(filter, "=")
		b.filter(name, value)
		if got := b.Eval(rows); got != want {
			t.Errorf("%s leaves %s rows, want %s", filter, got, want)
		}
		b.filter(name, "")
	}
	b.TabTo("summary")
	b.Press("Enter")
	b.WantText(".counts", "2026-03-10\t2\t5\t0")
	b.Eval(`document.querySelector(".column").click()`)
	b.WantText(".readout", "2026-03-10: 2 merge, 5 hold, 0 close")
}

func badDates(t *testing.T, b *browser) {
	html := render(fixture(t))
	b.Open(html, "", "light", 1240)
	b.TabTo("input[name=since]")
	for _, digit := range "04312026" {
		b.Call("Input.dispatchKeyEvent", browsertest.Params{"type": "keyDown", "key": string(digit), "text": string(digit)}, nil)
		b.Call("Input.dispatchKeyEvent", browsertest.Params{"type": "keyUp", "key": string(digit)}, nil)
	}
	b.WantText("#problems", "From is not a day")
	b.Screenshot("bad-date")
	b.filter("since", "2026-03-12")
	b.Want(`document.querySelector("#problems").hidden`, "true")
	b.filter("until", "2026-03-11")
	b.WantText("#problems", "From is after To")
	b.Open(html, "#until=2026-04-31", "light", 1240)
	b.WantText("#problems", "To is not a day")
}

func printing(t *testing.T, b *browser) {
	steps := season(t)
	b.Open(render(steps), "#verdict=hold", "light", 1240)
	held := len(slices.DeleteFunc(slices.Clone(steps), func(s audit.Step) bool { return s.Decision.Verdict != engine.VerdictHold }))
	b.Want(rows, "100")
	b.Call("Page.printToPDF", browsertest.Params{"pageRanges": "1"}, nil)
	b.Call("Emulation.setEmulatedMedia", browsertest.Params{"media": "print"}, nil)
	b.Want(rows, fmt.Sprint(held))
	b.WantText("main", fmt.Sprintf("%d of %d decisions, filtered by verdict “hold”.", held, len(steps)))
	b.Screenshot("print")
}

func onScreen(selector string) string {
	return fmt.Sprintf(`{ const box = document.querySelector(%q).getBoundingClientRect(); return box.left >= 0 && box.right <= 390 && box.top >= 0 && box.bottom <= innerHeight }`, selector)
}

func narrow(t *testing.T, b *browser) {
	b.Open(render(organisation(t)), "", "light", 390)
	b.Want("document.documentElement.scrollWidth", "390")
	b.Screenshot("narrow")
	b.Eval(`document.querySelector("#decisions").scrollIntoView()`)
	b.Want(onScreen("#rows td:nth-child(4)"), "true")
	b.Screenshot("narrow-rows")
	b.filter("text", "#1040")
	b.Eval(`document.querySelector("#rows button").click()`)
	b.WantText("dialog p code", "/regate retry")
	b.WantText("dialog", "Comment /regate retry <b>.")
	b.Want(`{ const d = document.querySelector("dialog"); d.scrollTop = 1e6; return d.scrollTop > 300 }`, "true")
	b.Want(onScreen("dialog form button"), "true")
	b.Screenshot("narrow-decision")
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
	b.Open(page, "", "light", 390)
	b.Want("document.documentElement.scrollWidth", "390")
	b.Screenshot("narrow-coverage")
	b.Open(page, "", "light", 1240)
	b.Screenshot("coverage")
	b.WantText("#answer", "3 of 5 changes went around the gate, and history was rewritten.")
	b.Want(changes+`+ " " + document.querySelectorAll("img").length`, "4 0")
	b.Eval(`document.querySelectorAll("#classes button")[3].click()`)
	b.Want(changes+"+ location.hash", "1#class=overridden")
	b.Eval(`document.querySelector("#changes button").click()`)
	b.WantText("dialog", "deps.breaking")
}
