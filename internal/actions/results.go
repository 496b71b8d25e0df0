package actions

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/report"
)

// Publish writes the summary, the annotations and the outputs. With several
// pull requests the outputs are those of the one furthest from merging, and
// with none they are empty.
func (j Job) Publish(log io.Writer, summary string, outcomes []report.Outcome) error {
	var decisions []engine.Decision
	for _, outcome := range outcomes {
		if outcome.Decision != nil {
			decisions = append(decisions, *outcome.Decision)
		}
	}
	j.annotate(log, decisions)
	var verdict, line string
	autoMerge := false
	if len(decisions) > 0 {
		worst := slices.MaxFunc(decisions, func(x, y engine.Decision) int { return distance(x) - distance(y) })
		var encoded strings.Builder
		if err := report.JSONLine(&encoded, worst); err != nil {
			return err
		}
		verdict, autoMerge, line = string(worst.Verdict), worst.AutoMerge, strings.TrimSpace(encoded.String())
	}
	// A sweep has no decision for a pull request that it passed over, only its status.
	skippedHold := slices.ContainsFunc(outcomes, func(o report.Outcome) bool { return o.Decision == nil && o.Status != "" && o.Status != "success" })
	if skippedHold && verdict != string(engine.VerdictClose) && verdict != string(engine.VerdictHold) {
		verdict, autoMerge, line = string(engine.VerdictHold), false, ""
	}
	return errors.Join(j.Summary(summary), j.output("verdict", verdict), j.output("auto-merge", strconv.FormatBool(autoMerge)), j.output("decision", line))
}

// distance ranks a decision by how far it is from merging.
func distance(d engine.Decision) int {
	if d.AutoMerge {
		return 0
	}
	return 1 + slices.Index([]engine.Verdict{engine.VerdictMerge, engine.VerdictHold, engine.VerdictClose}, d.Verdict)
}
