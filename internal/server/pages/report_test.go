//go:build !noserver

package pages

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/browsertest"
)

// TestAuditAgreesWithTheReport holds the sums and filters in Go against those in the report's script.
func TestAuditAgreesWithTheReport(t *testing.T) {
	const figures = `['#totals', '#rules', '#durations', '.legend', '.scale', '.axis', '.counts'].map((s) => page.querySelector(s)?.textContent.replace(/\s/g, '')).join('|')`
	b, w := browsertest.New(t), inSQLite(t)
	random, policy := rand.New(rand.NewPCG(1, 9)), must(engine.Load(engine.Source{}))
	for _, name := range []string{"acme/app", "acme/webapp"} {
		w.private(name, nil)
		for number := 1; number <= 30; number++ {
			w.recordRandomStory(random, policy, name, number)
		}
	}
	v := w.as("reader")
	b.Open([]byte(v.get("/audit/export").want(http.StatusOK).body), "", "light", 1240)
	day := func(ago int) string { return w.Now().AddDate(0, 0, -ago).Format(time.DateOnly) }
	for _, query := range []string{
		"", "repository=acme/app", "verdict=hold", "verdict=merge", "verdict=close", "rule=team.a_b", "author=writer",
		"result=merged", "result=closed", "result=waived", "result=failed", "result=unknown", "result=trial",
		"since=" + day(60), "until=" + day(100), "since=" + day(150) + "&until=" + day(50) + "&verdict=hold",
		"text=%237", "text=app%237", "text=acme/webapp%237", "text=https://github.com/acme/app/pull/7/files", "text=CHANGE+1",
		"text=objects+team.b", "text=generated", "text=waived", "text=abc0007", "text=fed0007", "text=webapp",
	} {
		served := v.get("/audit?" + query).want(http.StatusOK).body
		want := b.Eval(fmt.Sprintf("{ const page = new DOMParser().parseFromString(%q, 'text/html'); return %s }", served, figures))
		b.Eval(fmt.Sprintf("{ history.replaceState(null, '', %q); followAddress() }", "#"+query))
		if got := b.Eval("{ const page = document; return " + figures + " }"); got != want {
			t.Errorf("with %q the report has\n%s\nand the page\n%s", query, got, want)
		}
		if b.Eval("document.querySelector('#totals dd').textContent") == "0" {
			t.Errorf("%q matches nothing, so it compares nothing", query)
		}
	}
}

// recordRandomStory records a few decisions on a pull request, with every kind of result.
func (w *world) recordRandomStory(random *rand.Rand, policy *engine.Engine, repository string, number int) {
	opened := w.Now().AddDate(0, 0, -30-random.IntN(170)).Add(time.Duration(random.IntN(24)) * time.Hour)
	now := opened
	for step := range 1 + random.IntN(4) {
		now = now.Add(time.Duration(3<<random.IntN(12)) * time.Minute)
		entry := audit.Entry{Snapshot: &inputs.Snapshot{}, Engine: policy, Trial: random.IntN(10) == 0, Input: &inputs.Input{Repository: repository, Now: now, PR: inputs.PullRequest{
			Number: number, Title: fmt.Sprint("Change ", number), Author: []string{"writer", "renovate[bot]"}[number%2],
			State: "open", HeadSHA: fmt.Sprintf("abc%04d%033d", number, step/2), CreatedAt: opened,
		}}}
		entry.Decision = randomDecision(random)
		entry.Decision.HeadSHA, entry.Decision.Repository, entry.Decision.Number = entry.Input.PR.HeadSHA, repository, number
		action := audit.Action{Kind: string(entry.Decision.Verdict), Time: now}
		switch entry.Decision.Verdict {
		case engine.VerdictHold:
			action.Kind = "status"
		case engine.VerdictMerge:
			action.Commit = fmt.Sprintf("fed%04d%033d", number, 0)
		}
		entry.Intents = []string{action.Kind}
		record := must(w.records.RecordAll(w.t.Context(), []audit.Entry{entry}))[0]
		outcome := random.IntN(6)
		if entry.Trial || outcome == 0 {
			continue
		} else if outcome == 1 {
			action.Error = "refused"
		}
		if err := w.records.AppendAll(w.t.Context(), []audit.Outcome{{For: record, Actions: []audit.Action{action}}}); err != nil {
			w.t.Fatal(err)
		}
		if action.Kind == audit.ActionMerge && action.Error == "" {
			return
		}
	}
}

func randomDecision(random *rand.Rand) engine.Decision {
	rules := []string{"team.a", "team.a_b", "team.ab", "team.b", "team.c", "team.d", "team.e", "team.f", "team.g", "team.h"}
	d, effect := engine.Decision{Verdict: engine.VerdictHold}, engine.EffectHold
	switch random.IntN(7) {
	case 0, 1, 2:
		d.Verdict, effect = engine.VerdictMerge, engine.EffectAllow
	case 3:
		d.Verdict, effect = engine.VerdictClose, engine.EffectClose
	}
	for range 1 + random.IntN(3) {
		d.Findings = append(d.Findings, engine.Finding{Rule: rules[random.IntN(len(rules))], Effect: effect, Message: "it objects"})
	}
	if random.IntN(4) == 0 {
		d.Findings = append(d.Findings, engine.Finding{Rule: "team.size", Effect: engine.EffectWarn, Waiver: &engine.Waiver{By: "admin", Reason: "generated data"}})
	}
	return d
}
