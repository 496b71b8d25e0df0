// Package coverage accounts for every commit of a branch: whether it went
// through the gate, and if not, how it went around. Start at [Auditor.Cover];
// [Classify] is the rule for one merged pull request.
package coverage

import (
	"slices"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
)

// Class says how a change reached a branch.
type Class string

// The classes.
const (
	// Gated was merged on a decision to merge.
	Gated Class = "gated"
	// Waived is Gated, by a decision that needed a waiver.
	Waived Class = "waived"
	// Overridden was merged over a decision to hold or close.
	Overridden Class = "overridden"
	// Unjudged was merged with no decision on its head.
	Unjudged Class = "unjudged"
	// Direct came with no pull request.
	Direct Class = "direct"
)

// Classes lists them in the order of reports.
var Classes = []Class{Gated, Waived, Overridden, Unjudged, Direct}

// IsBypass reports whether a change of this class went around the gate.
func (c Class) IsBypass() bool { return c != Gated && c != Waived }

// Classify returns the class of a pull request that was merged at head into
// base, and the decision that stood then, which is zero for Unjudged. steps are
// that pull request's, in the order recorded.
//
// A decision counts only if it found the pull request open. That shows, with no
// need to compare clocks, that its facts are from before the merge.
func Classify(steps []audit.Step, head, base string) (Class, audit.Step) {
	var standing audit.Step
	for _, s := range steps {
		if s.Trial || s.Pull.State != "open" || s.Pull.HeadSHA != head || s.Pull.Base != base {
			continue
		}
		if merge, ok := s.Merge(); ok && !merge.Found() {
			standing = s // regate merged on this one, whatever a run beside it decided
			break
		}
		if !s.Time.Before(standing.Time) {
			standing = s
		}
	}
	switch {
	case standing.ID == "":
		return Unjudged, audit.Step{}
	case standing.Decision.Verdict != engine.VerdictMerge:
		return Overridden, standing
	case slices.ContainsFunc(standing.Decision.Findings, func(f engine.Finding) bool { return f.Waiver != nil }):
		return Waived, standing
	}
	return Gated, standing
}
