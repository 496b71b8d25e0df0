package report

import (
	"strings"
	"testing"

	"github.com/regate-dev/regate/engine"
)

func TestWhatAStatusCountsIsInTheComment(t *testing.T) {
	hold := func(rule, message string, quiet bool) engine.Finding {
		return engine.Finding{Rule: rule, Effect: engine.EffectHold, Message: message, Quiet: quiet}
	}
	major, review := hold("deps.breaking", "major", false), hold("reviews.required", "no review", true)
	running, young := hold(pendingChecks, "waiting for test", true), hold(pendingChecks, "just pushed", true)
	warning, closing := engine.Finding{Effect: engine.EffectWarn, Message: "hm"}, engine.Finding{Effect: engine.EffectClose, Message: "blocked"}
	for _, c := range []struct {
		findings        []engine.Finding
		status, comment string
	}{
		{[]engine.Finding{major}, "", "major"},
		{[]engine.Finding{major, review, warning}, " (and 1 more)", "major|no review|hm"},
		{[]engine.Finding{major, running, young, review}, " (and 2 more)", "major|CI has not finished|no review"},
		{[]engine.Finding{running, young, review, warning}, " (and reviews.required)", "hm"},
		{[]engine.Finding{running, young, {Effect: engine.EffectAllow}}, "", ""},
		{[]engine.Finding{closing, major}, "", "blocked|major"},
	} {
		var messages []string
		for _, f := range CommentFindings(c.findings) {
			messages = append(messages, f.Message)
		}
		if status, comment := otherHolds(c.findings, c.findings[0]), strings.Join(messages, "|"); status != c.status || comment != c.comment {
			t.Errorf("got %q and %q, want %q and %q", status, comment, c.status, c.comment)
		}
	}
}
