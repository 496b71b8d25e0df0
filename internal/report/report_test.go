package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/regate-dev/regate/engine"
)

const hostile = "x\n::error::a ##[group]b \x1b[2J @maintainer #12 GH-2 gh-3 <!-- regate --> <img src=x> **b** [l](https://a.example) www.a.example `c` | &lt; ![i](x)"

var hostileDecision = engine.Decision{Verdict: engine.VerdictHold, Repository: "acme/widgets", Number: 7, Findings: []engine.Finding{{
	Rule: "team.a", Effect: engine.EffectWarn, Message: hostile, File: hostile, URL: "javascript:alert(1)",
	Remedy: "Comment `/retest` for @maintainer ``<b>`", Waiver: &engine.Waiver{By: "admin", Reason: hostile},
}}}

func TestStrangersTextIsNoCommandInALog(t *testing.T) {
	var plain, lines strings.Builder
	NewText(&plain).Decision(hostileDecision, hostile)
	if err := JSONLine(&lines, hostile); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(plain.String() + lines.String()) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.Contains(line, "\x1b") {
			t.Errorf("unsafe line: %q", line)
		}
	}
	var back string
	if err := json.Unmarshal([]byte(lines.String()), &back); err != nil || back != hostile {
		t.Errorf("JSON gives %q, %v", back, err)
	}
}

func TestStrangersTextIsNoMarkup(t *testing.T) {
	var page strings.Builder
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := renderer.Convert([]byte(Markdown(hostileDecision, hostile)), &page); err != nil {
		t.Fatal(err)
	}
	for _, markup := range []string{"<!--", "<img", "<a ", "<b>", "<strong>b", "<code>c", "@maintainer", "#12", "GH-2", "gh-3"} {
		if strings.Contains(page.String(), markup) {
			t.Errorf("%s survives in %s", markup, page.String())
		}
	}
	if !strings.Contains(page.String(), "<code>/retest</code>") || !strings.Contains(page.String(), "&lt;img src=x&gt; **b**") {
		t.Errorf("text is lost: %s", page.String())
	}
}

func TestManyFindingsFitAComment(t *testing.T) {
	var findings []engine.Finding
	for i := range 500 {
		findings = append(findings, engine.Finding{Rule: "a.b", Message: fmt.Sprint(i, strings.Repeat("@", 9000))})
	}
	if list := Findings(findings); len(list) > 65_000 || !strings.Contains(list, "more, which") {
		t.Errorf("%d bytes", len(list))
	}
}

func TestColourIsOnlyForTerminals(t *testing.T) {
	var piped, painted strings.Builder
	NewText(&piped).Decision(engine.Decision{Verdict: engine.VerdictClose}, "t")
	Text{w: &painted, colour: true}.Decision(engine.Decision{Verdict: engine.VerdictClose}, "t")
	if !strings.HasPrefix(piped.String(), "close ") || !strings.HasPrefix(painted.String(), "\x1b[1;31mclose\x1b[0m") {
		t.Errorf("%q and %q", piped.String(), painted.String())
	}
}

func TestProgressInALog(t *testing.T) {
	for total, lines := range map[int]int{50: 0, 10_000: 10} {
		var log strings.Builder
		progress := Progress(&log, "verified")
		for done := range total {
			progress(done+1, total)
		}
		if strings.Count(log.String(), "\n") != lines || lines > 0 && !strings.HasSuffix(log.String(), "regate: verified 10000 of 10000\n") {
			t.Errorf("for %d:\n%s", total, &log)
		}
	}
}

func TestASweepNamesEachKindOfWriteOnce(t *testing.T) {
	actions := []Action{{Kind: "status"}, {Kind: "comment"}, {Kind: "label", Error: "403"}, {Kind: "comment"}, {Kind: "label"}}
	if got := OutcomeRows([]Outcome{{Actions: actions}})[1][4]; got != "status, comment, label (failed), label" {
		t.Errorf("got %q", got)
	}
}
