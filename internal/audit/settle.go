package audit

import (
	"slices"
	"time"
)

// Settled is an intent with no recorded outcome that a later record accounts for.
type Settled struct {
	Kind string `json:"kind"`
	// Record is the ID of that later record, and Reason says what it shows.
	Record string `json:"record"`
	Reason string `json:"reason"`
}

// Unknown returns the unfinished intents that no later record accounts for.
func (s Step) Unknown() []string {
	return slices.DeleteFunc(s.Unfinished(), func(kind string) bool {
		return slices.ContainsFunc(s.Settled, func(settled Settled) bool { return settled.Kind == kind })
	})
}

// settle sets Settled in steps, which are in the order recorded.
func settle(steps []Step) []Step {
	byPull := map[string][]*Step{}
	for i, s := range steps {
		if !s.Trial {
			byPull[s.pullKey()] = append(byPull[s.pullKey()], &steps[i])
		}
	}
	for _, history := range byPull {
		for i, s := range history {
			for _, kind := range s.Unfinished() {
				if settled, ok := settleIntent(kind, history[i:]); ok {
					s.Settled = append(s.Settled, settled)
				}
			}
		}
	}
	return steps
}

// settleIntent looks for what accounts for an intent of the first of the steps.
func settleIntent(kind string, steps []*Step) (Settled, bool) {
	format := func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }
	for _, s := range steps {
		// A slower run can record older facts later, and those show nothing.
		isLater := s != steps[0] && !s.Time.Before(steps[0].Time)
		switch merge, merged := s.Merge(); {
		case isLater && s.Pull.State == "open" && (kind == ActionMerge || kind == "close"):
			return Settled{kind, s.ID, "the pull request was open on " + format(s.Time)}, true
		case merged:
			return Settled{kind, merge.Record, "the pull request was merged on " + format(merge.Time)}, true
		case isLater:
			return Settled{kind, s.ID, "regate decided again on " + format(s.Time)}, true
		}
	}
	return Settled{}, false
}
