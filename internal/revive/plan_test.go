package revive_test

import (
	"strings"
	"testing"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/revive"
)

// closed returns Renovate's update, which regate closed and nothing blocks any more.
func closed() revive.Closed {
	return revive.Closed{Update: &inputs.RawClose{}, Ended: plan.Ended{Facts: plan.Facts{
		Snapshot: &inputs.Snapshot{}, Settings: config.Defaults(), Decision: engine.Decision{Verdict: engine.VerdictHold},
		Input: &inputs.Input{Bot: inputs.Bot{Format: plan.Renovate}, PR: inputs.PullRequest{State: "closed", Labels: []string{own.ClosedLabel}}},
	}}}
}

func kinds(p plan.Plan) string {
	var kinds []string
	for _, action := range p.Actions {
		kinds = append(kinds, action.Kind)
	}
	return strings.Join(kinds, " ")
}

func TestThePlanForAClosedUpdate(t *testing.T) {
	holds := func(f engine.Finding) func(*revive.Closed) {
		f.Effect, f.Message = engine.EffectHold, "it is not so"
		return func(c *revive.Closed) { c.Decision.Findings = []engine.Finding{f} }
	}
	for name, c := range map[string]struct {
		change func(*revive.Closed)
		want   string
	}{
		"its branch is gone":     {func(*revive.Closed) {}, "restore-branch reopen"},
		"its branch is there":    {func(c *revive.Closed) { c.BranchExists = true }, "reopen"},
		"it still waits":         {holds(engine.Finding{Blocker: "a/b#1"}), ""},
		"waiting will not help":  {holds(engine.Finding{Blocker: "a/b#1", Reopen: true}), "restore-branch reopen"},
		"the policy is broken":   {holds(engine.Finding{Rule: "pr.broken_policy"}), ""},
		"a fact is unknown":      {func(c *revive.Closed) { c.Input.Unknown = []inputs.Unknown{{What: "comments", Why: "502"}} }, ""},
		"a report has expired":   {func(c *revive.Closed) { c.Input.Unknown = []inputs.Unknown{{What: "reports", Why: "410"}} }, "restore-branch reopen"},
		"a person closed it":     {func(c *revive.Closed) { c.Update = nil }, "unlabel"},
		"another rule closes it": {func(c *revive.Closed) { c.Decision.Verdict = engine.VerdictClose }, "comment unlabel"},
		"it has landed":          {func(c *revive.Closed) { c.Superseded = "#2 has brought it" }, "comment unlabel"},
		"it has a successor":     {func(c *revive.Closed) { c.Superseded, c.Successor = "#2 has its place", 2 }, "comment"},
	} {
		facts := closed()
		c.change(&facts)
		if p := facts.Plan(); kinds(p) != c.want || p.Record != (c.want != "") {
			t.Errorf("%s: got %q, want %q; recorded: %t", name, kinds(p), c.want, p.Record)
		}
	}
}

func TestWhatFollowsARefusal(t *testing.T) {
	refused := func(kind string) plan.Tried { return plan.Tried{Action: plan.Action{Kind: kind}, Refusal: "do it"} }
	for want, tried := range map[string][]plan.Tried{
		"":                {{Action: plan.Action{Kind: plan.Reopen}}},
		"comment":         {refused(plan.RestoreBranch)},
		"rename":          {refused(plan.Reopen)},
		"comment unlabel": {refused(plan.Reopen), refused(plan.Rename)},
	} {
		if got := kinds(closed().FollowUp(tried)); got != want {
			t.Errorf("after %+v: got %q, want %q", tried, got, want)
		}
	}
}
