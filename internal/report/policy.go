package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
)

// RuleRows makes a table of rules.
func RuleRows(rules []engine.Rule) [][]string {
	rows := [][]string{{"RULE", "EFFECTS", "TITLE"}}
	for _, rule := range rules {
		var effects []string
		for _, effect := range rule.Effects {
			effects = append(effects, string(effect))
		}
		if rule.Mode == "warn" {
			effects = []string{"warn only"}
		}
		rows = append(rows, []string{rule.ID, strings.Join(effects, ", "), cmp.Or(rule.Title, rule.File)})
	}
	return rows
}

// Explanations writes the verdict, then why each rule fired or did not.
func (t Text) Explanations(d engine.Decision, title string, explanations []engine.Explanation) {
	t.heading(d, title)
	for _, e := range explanations {
		state := "did not fire"
		switch {
		case e.Rule.Mode == "off":
			state = "turned off by rules.disable"
		case e.Rule.Mode == "warn":
			state = "only warns, by rules.warn"
		case len(e.Findings) > 0:
			state = "fired"
		}
		t.printf("\nrule %s: %s\n", Plain(e.Rule.ID), state)
		t.Findings(e.Findings)
		for _, c := range e.Clauses {
			switch {
			case c.Fired:
				t.printf("  at %s:%d: %s matched\n", Plain(c.File), c.Line, c.Effect)
			case c.Text == "":
				t.printf("  at %s:%d: %s did not run\n", Plain(c.File), c.Line, c.Effect)
			default:
				t.printf("  at %s:%d: %s stopped at: %s\n", Plain(c.File), c.Line, c.Effect, Plain(c.Text))
			}
			for _, value := range c.Values {
				t.detail("where " + value)
			}
			t.helpers(c.Helpers, "         ")
		}
	}
}

func (t Text) helpers(helpers []engine.Helper, indent string) {
	for _, h := range helpers {
		outcome := "stopped at: " + h.Text
		if h.Matched {
			outcome = "matched"
		} else if h.Text == "" {
			outcome = "does not take these arguments"
		}
		t.printf("%sat %s:%d: %s %s\n", indent, Plain(h.File), h.Line, Plain(h.Name), Plain(outcome))
		for _, value := range h.Values {
			t.printf("%s  %s\n", indent, t.paint("quiet", Plain("where "+value)))
		}
		t.helpers(h.Helpers, indent+"  ")
	}
}

// Tests writes each test's outcome, the lines that none ran, and the totals.
func (t Text) Tests(r engine.TestReport) {
	for _, warning := range r.Warnings {
		t.printf("%s  %s\n", t.paint("warn", "warning"), Plain(warning))
	}
	counts := map[string]int{}
	for _, test := range r.Tests {
		counts[test.Outcome]++
		t.printf("%s  %s  %s:%d\n", t.paint(test.Outcome, test.Outcome), Plain(test.Name), Plain(test.File), test.Line)
		if test.Problem != "" {
			t.printf("      → %s\n", Plain(test.Problem))
		}
		for line := range strings.Lines(test.Output) {
			t.printf("      printed: %s\n", Plain(line))
		}
	}
	if len(r.Tests) == 0 {
		t.printf("The settings and policies load. They have no tests; those go in files named *_test.rego.\n")
		return
	}
	for _, file := range slices.Sorted(maps.Keys(r.Uncovered)) {
		t.printf("not covered: %s:%s\n", Plain(file), strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Uncovered[file]), "[]"), " ", ","))
	}
	t.printf("%d passed, %d failed, %d skipped; %.0f%% of lines covered\n", counts["pass"], counts["fail"], counts["skip"], r.Coverage)
}
