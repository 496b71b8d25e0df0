package view

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
)

func TestNoCellIsAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "\t\r+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1",
		`a;=1;b; "=2`: `a;'=1;b;' "=2`, "a\n=1": "a =1", "a-b=c": "a-b=c", "": "",
	} {
		if got := cell(text); got != want {
			t.Errorf("cell(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestProposal(t *testing.T) {
	open := func(name string) *audit.Store {
		store, err := audit.Open(name, audit.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return store
	}
	rule := func(body string) engine.Source {
		return engine.Source{Policies: []engine.File{{Name: "new.rego", Text: "package regate.rules.team.new\n\n" + body}}}
	}
	fixture := open("../../../testdata/audit/v1")
	for want, c := range map[string]struct {
		store  *audit.Store
		source engine.Source
	}{
		"| merge (auto) | **hold** | + hold team.new: &lt;b&gt;a \\| @&#8203;b |": {fixture, rule(`hold contains "<b>a | @b"`)},
		"**They do not load.**": {fixture, rule(`hold contains http.send({}).body`)},
		"With auditing off":     {nil, engine.Source{}},
		"No decision has been":  {open(t.TempDir()), engine.Source{}},
	} {
		if got := Proposal(t.Context(), c.store, c.source, audit.Bounds{}); !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestALongBacktestSaysWhatItLeavesOut(t *testing.T) {
	change := audit.Change{Decision: engine.Decision{Findings: slices.Repeat([]engine.Finding{{Message: strings.Repeat("<", 1000)}}, 50)}}
	got := BacktestMarkdown(audit.Backtest{Tried: 900, Total: 1000, OutOfTime: true, Changes: slices.Repeat([]audit.Change{change}, 500), Failures: []error{errors.New("record 1: gone")}})
	for _, want := range []string{"500 of 900 decisions", "with 99 older decisions not tried", "1 decision could not", "and 46 more", "400 older changes", "record 1: gone"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q", want)
		}
	}
	if len(got) > 1<<19 {
		t.Errorf("%d bytes are over half of a job summary", len(got))
	}
}
