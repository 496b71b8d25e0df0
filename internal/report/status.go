package report

import (
	"slices"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

// NewStatus returns regate's status as GitHub will show it.
func NewStatus(state, description string) pull.Status {
	return pull.Status{Context: own.Status, State: state, Description: pull.FitDescription(description)}
}

// Status renders a decision as a status. It leads with the hold that most needs a person.
func Status(d engine.Decision) pull.Status {
	holds := Holds(d)
	if len(holds) == 0 {
		return NewStatus(pull.Success, "May merge: "+d.Findings[0].Message)
	}
	first := holds[0]
	others := otherHolds(d.Findings, first)
	// A description has 140 characters. The first hold gets at least 80 of them, however many others there are.
	room := min(120, max(140-len(others), 80))
	description := text.Shorten(text.Line(first.Rule+": "+first.Message), room) + others
	if first.Pending {
		return NewStatus(pull.Pending, description)
	}
	return NewStatus(pull.Failure, description)
}

// Holds returns the findings that hold or close, those that most need a person first.
func Holds(d engine.Decision) []engine.Finding {
	holds := subset.Where(d.Findings, engine.Finding.Blocks)
	slices.SortStableFunc(holds, func(x, y engine.Finding) int { return urgency(y) - urgency(x) })
	return holds
}

func urgency(hold engine.Finding) int {
	switch {
	case !hold.Pending:
		return 2
	case !hold.Quiet:
		return 1
	}
	return 0
}
