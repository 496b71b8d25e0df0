//go:build !noserver

package pages

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/githubtest"
)

const rulePackage = "package regate.rules.team.a\n\n"

func (v visitor) tryRule(rule string) answer {
	return v.do(http.MethodPost, "/repos/acme/app/try", url.Values{"name": {newRuleFile}, "text": {rulePackage + rule}}.Encode())
}

func TestARunawayRuleIsAFailure(t *testing.T) {
	defer func(usual time.Duration) { tryLimits.Decision = usual }(tryLimits.Decision)
	tryLimits.Decision = 50 * time.Millisecond
	w := inSQLite(t)
	w.open(w.private("acme/app", nil), githubtest.PR{})
	w.as("reviewer").tryRule(`hold contains "never" if {
	some x in numbers.range(1, 3000)
	some y in numbers.range(1, 3000)
	some z in numbers.range(1, 3000)
	x + y + z < input.pr.number
}`).want(http.StatusOK, "banner failed", "A rule does not finish", "loop inside a loop", "would hold every pull request").without("The policy loads")
}

func TestATrialTellsOfARuleThatFailsAndOfItsRepair(t *testing.T) {
	const conflict = "size := 1\n\nsize := 2 if input.pr.number == 1\n\nhold contains \"large\" if size > 5\n"
	w := inSQLite(t)
	repo := w.private("acme/app", githubtest.Files{newRuleFile: rulePackage + conflict})
	w.open(repo, githubtest.PR{})
	w.open(repo, githubtest.PR{})
	v := w.as("reviewer")
	v.tryRule(conflict).want(http.StatusOK, "banner failed", "fails on 1 of 2 decisions", "new_rule.rego:").without("The policy loads", "It repairs")
	v.tryRule(`hold contains "large" if input.pr.number > 5`).want(http.StatusOK, "The policy loads", "0 of 2 decisions", "would no longer hold 1 decision")
}

func TestATrialThatReachesNoDecisionIsNoSuccess(t *testing.T) {
	if result := resultOf(audit.Backtest{Total: 3, OutOfTime: true}); result.Untried == "" {
		t.Errorf("got %+v", result)
	}
}
