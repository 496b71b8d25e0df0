package page

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/browsertest"
)

func render(steps []audit.Step) []byte {
	var html bytes.Buffer
	return must(html.Bytes, Write(&html, steps))()
}

func fixture(t *testing.T) []audit.Step {
	return must(must(audit.Open("../../../testdata/audit/v1", audit.Options{})).Select(t.Context(), audit.Filter{}, nil))
}

const attack = `</script><img src=x onerror="document.title='run'"><!--{{script}}`

// hostile has markup in every field that a stranger, or a forged store, could fill.
func hostile() []audit.Step {
	const address = "javascript:document.title='run'"
	finding := engine.Finding{Rule: attack, Effect: attack, Message: attack, Remedy: attack, File: attack, URL: address, Waiver: &engine.Waiver{By: attack, Reason: attack, URL: address}}
	return []audit.Step{{
		Record: audit.Record{
			ID: "0123456789abcdef", Time: time.Unix(0, 0), Regate: attack, Run: audit.Run{ID: 1, URL: address}, Intents: []string{attack + "2"},
			Pull:     audit.Pull{Title: "\u202e" + attack, Author: attack, URL: address},
			Decision: engine.Decision{Verdict: attack, Repository: attack, HeadSHA: attack, Policy: attack, Findings: slices.Repeat([]engine.Finding{finding}, perRule+3)},
		},
		Done: []audit.Done{{Action: audit.Action{Time: time.Unix(0, 0), Kind: attack, Error: attack, Commit: attack, Detail: attack}}},
	}}
}

func TestTextCannotLeaveTheData(t *testing.T) {
	html := string(render(hostile()))
	if strings.Contains(html, "<img") || strings.Count(html, "</script>") != 2 || strings.Count(html, "function start()") != 1 {
		t.Error("the page holds the text as markup")
	}
}

const (
	rows    = `document.querySelectorAll("#rows tr").length`
	figures = `[...document.querySelectorAll("#totals dd")].map((dd) => dd.textContent).join("|")`
	isOpen  = `document.querySelector("dialog").open`
)

func TestInChromium(t *testing.T) {
	b := &browser{browsertest.New(t)}
	for name, scenario := range map[string]func(*testing.T, *browser){
		"figures": figuresAndFilters, "keyboard": byKeyboard, "hostile": hostileText, "themes": themes,
		"address": theAddress, "search": searchAndWaivers, "dates": badDates, "print": printing, "narrow": narrow, "coverage": coverageSection,
	} {
		t.Run(name, func(t *testing.T) {
			b.T = t
			scenario(t, b)
			b.Quiet()
		})
	}
}

func figuresAndFilters(t *testing.T, b *browser) {
	b.Open(render(nil), "", "light", 1240)
	b.Want(figures, "0|0|0|0|–|0")
	b.Quiet()
	b.Open(render(fixture(t)), "", "light", 1240)
	b.Want(figures, "6|4|1|3|40 min|1")
	b.Want(`document.querySelector(".column").title`, "2026-03-10: 1 merge, 2 hold, 0 close")
	b.Want(`document.querySelector("#rules li").textContent`, "checks.pending1")
	b.Want(`document.querySelector("#waivers").textContent`, "team.pinned on #101 by maintainer, 2026-03-12the pin was for 3.x only")
	for filter, want := range map[string]string{
		"text=#104": "2", "text=5e1f0c2": "1", "text=WEBKIT pin": "1", "text=#10": "0", "verdict=close": "1",
		"rule=lint.errors": "1", "author=renovate[bot]": "1", "since=2026-03-12": "2", "until=2026-03-11": "4",
	} {
		name, value, _ := strings.Cut(filter, "=")
		b.Eval(fmt.Sprintf(`{ const f = document.forms.filters; f.reset(); f.elements[%q].value = %q; f.dispatchEvent(new Event("input")) }`, name, value))
		if got := b.Eval(rows); got != want {
			t.Errorf("%s leaves %s rows, want %s", filter, got, want)
		}
	}
}

func byKeyboard(t *testing.T, b *browser) {
	b.Open(render(fixture(t)), "", "light", 1240)
	b.TabTo("input[name=text]")
	b.Call("Input.insertText", browsertest.Params{"text": "tabular"}, nil)
	b.Press("Enter")
	b.Want(rows, "2")
	b.TabTo("#rows button")
	b.Press("Enter")
	b.Want(isOpen, "true")
	b.Want(`document.querySelector("dialog").textContent.includes("merge 5e1f0c2a7b9d (squash)")`, "true")
	b.TabTo("dialog li button")
	b.Press("Enter")
	b.Want(`document.querySelector("dialog").textContent.includes("checks.pending")`, "true")
	b.Want("location.hash", "#text=tabular&record="+audit.ShortID(fixture(t)[0].ID))
	b.Press("Escape")
	b.Want(isOpen, "false")
	b.Want(`document.activeElement.matches("#rows button")`, "true")
	b.TabTo("button[type=reset]")
	b.Press("Enter")
	b.Want(rows, "6")
	b.TabTo("#rules button")
	b.Press("Enter")
	b.Want(`document.forms.filters.rule.value`, "checks.pending")
}

func hostileText(_ *testing.T, b *browser) {
	b.Open(render(hostile()), "#0123456789ab", "light", 1240)
	b.Want(isOpen, "true")
	b.Want(`document.querySelector("dialog h2").textContent`, attack)
	b.Want(`document.querySelector("dialog").textContent.includes("And 3 more")`, "true")
	b.Want(`document.querySelectorAll("img, a:not(.skip)").length + " " + document.title`, "0 regate audit report")
}

func themes(t *testing.T, b *browser) {
	const background = "getComputedStyle(document.body).backgroundColor"
	steps := season(t)
	html := render(steps)
	b.Open(html, "", "light", 1240)
	b.Want(background, "rgb(245, 246, 248)")
	b.Screenshot("audit-report")
	b.Want(rows, "100")
	b.Eval(`document.querySelector("#more").click()`)
	b.Want(rows, "200")
	b.Open(html, "", "dark", 1240)
	b.Want(background, "rgb(15, 19, 25)")
	b.Screenshot("dark")
	b.Eval(`document.querySelector("#waivers button").click()`)
	b.Screenshot("decision")
	b.Eval(`document.querySelector("#theme").click()`)
	b.Want(background, "rgb(245, 246, 248)")
}

// season makes up two months of a repository, from the fixture's decisions.
func season(t *testing.T) (steps []audit.Step) {
	random, models := rand.New(rand.NewPCG(4, 4)), fixture(t)
	pending, merged, breaking, blocked, waived, lint := models[0], models[1], models[2], models[3], models[4], models[5]
	stories := [][]audit.Step{{pending, merged}, {pending, merged}, {pending, merged}, {pending, merged}, {merged}, {pending, lint, merged}, {breaking}, {pending, breaking}}
	for number := 1; number <= 220; number++ {
		opened := time.Date(2026, time.February, 2+number/4, 6+random.IntN(10), random.IntN(60), 0, 0, time.UTC)
		if day := opened.Weekday(); day == time.Sunday || day == time.Saturday && number%4 > 0 {
			continue
		}
		story, now := stories[random.IntN(len(stories))], opened
		if number%53 == 0 {
			story = []audit.Step{breaking, waived}
		} else if number%19 == 0 {
			story = []audit.Step{pending, blocked}
		}
		for _, s := range story {
			now = now.Add(time.Duration(1+random.IntN(4<<random.IntN(10))) * time.Minute)
			s.ID, s.Time, s.Decision.Number, s.Pull.CreatedAt = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, len(steps)))), now, number, opened
			s.Pull.Title, s.Pull.Author, s.Intents = story[len(story)-1].Pull.Title, story[len(story)-1].Pull.Author, nil
			s.Done = slices.Clone(s.Done)
			for i := range s.Done {
				s.Done[i].Time, s.Done[i].Error = now, ""
			}
			steps = append(steps, s)
		}
	}
	return steps
}
