package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/shown"
	"github.com/regate-dev/regate/internal/subset"
)

// This file plans an open pull request's part in a wait for upstream: it is
// remembered as it is closed or parked, and the end of the wait is announced.

// Waits reports whether a blocker still keeps the pull request closed or parked.
func Waits(d engine.Decision) bool {
	return slices.ContainsFunc(d.Findings, func(f engine.Finding) bool { return f.Blocks() && f.Blocker != "" && !f.Reopen })
}

// Uncertainty says why a blocker may only seem to be gone, or is "". Missing
// reports are no such reason: their artifacts expire while a pull request waits.
func (f Facts) Uncertainty() string {
	for _, finding := range f.Decision.Findings {
		if finding.Rule == "pr.broken_policy" {
			return finding.Message // the settings or rules that declare the blocker are not in force
		}
	}
	for _, fact := range f.Input.Unknown {
		if !slices.Contains([]string{"reports", "report_content", "held_reports"}, fact.What) {
			return fact.Why
		}
	}
	return ""
}

// WaitFindings returns the closes, and the findings of the rules that name a blocker.
// Nothing that the other holds ask for brings a closed pull request back.
func WaitFindings(findings []engine.Finding) []engine.Finding {
	return subset.Where(findings, func(f engine.Finding) bool {
		return f.Effect == engine.EffectClose || slices.ContainsFunc(findings, func(other engine.Finding) bool { return other.Blocker != "" && other.Rule == f.Rule })
	})
}

func (w *wanted) closesForBlocker() bool {
	return slices.ContainsFunc(w.Decision.Findings, func(f engine.Finding) bool { return f.Effect == engine.EffectClose && f.Blocker != "" })
}

// WasClosedToWait reports whether an open pull request has been reopened since regate closed it for a blocker.
func (f Facts) WasClosedToWait() bool {
	return f.HasLabel(own.ClosedLabel) && shown.ClosedBy(f.Snapshot).Login != ""
}

func (w *wanted) wantWait() {
	earlier := w.Snapshot.Memory
	waited, uncertain := earlier.Waiting, w.Uncertainty() != ""
	if w.WasClosedToWait() {
		waited = cmp.Or(waited, new(w.Input.AsClose())) // the comment is gone, or another account's
	}
	// The release's time is kept even while a failed look-up makes the pull request wait again.
	w.memory.Revived.At = earlier.Revived.At
	parked := slices.ContainsFunc(w.Decision.Findings, func(f engine.Finding) bool { return f.Blocks() && f.Blocker != "" && len(f.Labels) > 0 })
	switch {
	case waited != nil && uncertain:
		// A blocker that cannot be seen has not cleared, so its labels stay.
		for _, name := range earlier.Labels {
			w.memory.Labels = addName(w.memory.Labels, name)
		}
		w.memory.Waiting, w.unlabels = waited, nil
		return
	case w.closesForBlocker(), parked, waited != nil && Waits(w.Decision):
		w.memory.Waiting = new(w.Input.AsClose())
	case waited != nil:
		w.memory.Revived = inputs.RawRevival{Words: w.WaitEndWords(*waited), At: w.Input.Merging.ReleasedAt}
		if w.rebase = w.wantsRebase(*waited); w.rebase {
			w.memory.Revived.Head = waited.HeadSHA
		}
	case !Waits(w.Decision):
		w.memory.Revived = earlier.Revived
	}
	if w.wantsHeldLabel() {
		w.labels = append(w.labels, own.HeldLabel)
	} else if !uncertain {
		w.unlabels = append(w.unlabels, own.HeldLabel)
	}
	if !w.closesForBlocker() {
		w.unlabels = append(w.unlabels, own.ClosedLabel)
	}
}

// wantsHeldLabel marks a bot's pull request that has a blocker of its own, since
// the bot may replace it at any time and its successor must find it.
func (w *wanted) wantsHeldLabel() bool {
	return w.Input.PR.TrustedBot && w.final.Kind != Close && slices.ContainsFunc(w.Input.Blockers, func(b inputs.Blocker) bool {
		return (b.Source == "command" || b.Source == "prose") &&
			slices.ContainsFunc(w.Decision.Findings, func(f engine.Finding) bool { return f.Blocks() && f.Blocker == b.Target })
	})
}

// markClosed sets the label by which a closed pull request is found again. Without it, nothing is closed.
func (w *wanted) markClosed() []Action {
	if !w.closesForBlocker() || w.HasLabel(own.ClosedLabel) {
		return nil
	}
	return []Action{{Kind: Label, Detail: own.ClosedLabel, Name: own.ClosedLabel, OnRefusal: Stop}}
}

// WaitEndWords returns the sentence that says what became of each blocker.
func (f Facts) WaitEndWords(waited inputs.RawClose) string {
	var news []string
	lead := "The wait is over: "
	for _, blocker := range f.Input.Blockers {
		switch {
		case blocker.ReleasedIn != "":
			news = append(news, blocker.Target+" is released in "+blocker.ReleasedIn)
		case blocker.State == "closed":
			news = append(news, blocker.Target+" was closed without being merged")
			lead = "Waiting will not help: "
		default:
			news = append(news, blocker.Target+" no longer blocks it")
		}
	}
	for _, blocker := range waited.Blockers {
		if !slices.ContainsFunc(f.Input.Blockers, func(b inputs.Blocker) bool { return b.Target == blocker.Target }) {
			news = append(news, blocker.Target+" no longer blocks it")
		}
	}
	return lead + report.Escape(cmp.Or(strings.Join(news, "; "), "nothing blocks it any more")) + "."
}
