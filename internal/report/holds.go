package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/subset"
)

// pendingChecks is the rule whose messages change with each step of CI.
const pendingChecks = "checks.pending"

// isQuiet reports whether a finding is no reason to comment. One that sets a label must say why.
func isQuiet(f engine.Finding) bool {
	return f.Quiet && len(f.Labels)+len(f.TemporaryLabels) == 0
}

func asksForComment(f engine.Finding) bool { return f.Blocks() && !isQuiet(f) }

// CommentFindings returns what regate's comment lists. Quiet holds are there only
// beside one that is not. Those for unfinished CI become one fixed line, so that
// its progress does not edit the comment.
func CommentFindings(findings []engine.Finding) (listed []engine.Finding) {
	withQuietHolds, hasCI := slices.ContainsFunc(findings, asksForComment), false
	for _, f := range findings {
		switch {
		case f.Effect == engine.EffectAllow:
		case !isQuiet(f):
			listed = append(listed, f)
		case !f.Blocks() || !withQuietHolds:
		case f.Rule != pendingChecks:
			listed = append(listed, f)
		case !hasCI:
			hasCI = true
			listed = append(listed, engine.Finding{Rule: f.Rule, Effect: f.Effect, Message: "CI has not finished", Pending: true, Quiet: true})
		}
	}
	return listed
}

// otherHolds ends a status that names the first hold. It counts the others that
// [CommentFindings] lists. Where there is no comment to look in, it names their rules.
func otherHolds(findings []engine.Finding, first engine.Finding) string {
	// The comment on a closed pull request is about the close alone.
	sameEffect := subset.Where(CommentFindings(findings), func(f engine.Finding) bool { return f.Effect == first.Effect })
	if len(sameEffect) > 1 {
		return fmt.Sprintf(" (and %d more)", len(sameEffect)-1)
	}
	var rules []string
	for _, f := range findings {
		if f.Effect == first.Effect && f.Rule != first.Rule && !slices.Contains(rules, f.Rule) {
			rules = append(rules, f.Rule)
		}
	}
	if len(rules) == 0 {
		return ""
	}
	return " (and " + strings.Join(rules, ", ") + ")"
}
