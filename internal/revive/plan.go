// Package revive brings back the pull requests that regate closed for a blocker.
// [Read] gathers what that takes, and [Closed.Plan] is pure.
//
// Such a pull request gets the label [own.ClosedLabel] first, and loses it last.
// Until then every sweep finds it, and goes on where a killed run left off.
package revive

import (
	"fmt"
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/shown"
	"github.com/regate-dev/regate/internal/subset"
)

// Closed plans for a closed pull request that has one of regate's two labels.
type Closed struct {
	plan.Ended
	// Update is nil unless regate closed it, or its bot dropped it.
	Update   *inputs.RawClose
	ClosedAt time.Time

	// The rest is read only once the wait is over.

	// Superseded says why the update is no longer wanted, or is "".
	Superseded string
	// Successor is the pull request that has its place, while that is open.
	Successor int
	// BranchExists is false once the bot has deleted the head branch.
	BranchExists bool
}

// staysClosed reports whether a closed pull request is to be left as it is. One
// that its bot dropped is kept for as long as it has a blocker to hand on.
func staysClosed(update *inputs.RawClose, d engine.Decision) bool {
	blocked := slices.ContainsFunc(d.Findings, func(f engine.Finding) bool { return f.Blocks() && f.Blocker != "" })
	return plan.Waits(d) || update.Dropped && blocked
}

// mayReopen reports whether only a later update can still be a reason to leave it closed.
func (c Closed) mayReopen() bool {
	return c.Uncertainty() == "" && c.Update != nil && !c.Update.Dropped &&
		!staysClosed(c.Update, c.Decision) && c.Decision.Verdict != engine.VerdictClose
}

// Plan is that of any ended pull request, followed by the reopening or by why there is none.
func (c Closed) Plan() plan.Plan {
	p, memory := c.Ended.Plan(), c.memory()
	var actions []plan.Action
	switch {
	case c.Uncertainty() != "":
		p.Skipped = "regate cannot tell whether it still waits: " + c.Uncertainty()
		return p
	case c.Update != nil && staysClosed(c.Update, c.Decision):
		p.Skipped, actions = "it is closed, and still waits", c.answerCommands()
	case c.Update == nil, c.Update.Dropped:
		p.Skipped, actions = "somebody else closed it", c.forget()
	case c.Decision.Verdict == engine.VerdictClose:
		p.Skipped = "another rule closes it"
		closes := subset.Where(c.Decision.Findings, func(f engine.Finding) bool { return f.Effect == engine.EffectClose })
		actions = slices.Concat(c.edit(memory, c.leftClosed(p.Skipped)+"\n\n"+report.Findings(closes)), c.forget())
	case c.Successor != 0:
		// It keeps the label: the successor inherits from it, and the bot may yet drop that one.
		memory.Successor = c.Successor
		p.Skipped, actions = c.Superseded, c.edit(memory, c.leftClosed(c.Superseded))
	case c.Superseded != "":
		p.Skipped, actions = c.Superseded, slices.Concat(c.edit(memory, c.leftClosed(c.Superseded)), c.forget())
	default:
		p.Skipped, actions = "its wait is over", c.reopen()
		p.Intents, p.Repeats = []string{plan.Reopen}, memory.Refusal != ""
	}
	p.Record, p.Actions = len(actions) > 0, slices.Concat(p.Actions, actions)
	return p
}

func (c Closed) memory() inputs.RawMemory {
	memory := c.Snapshot.Memory
	if memory.Waiting == nil {
		memory.Waiting = c.Update
	}
	return memory
}

func (c Closed) edit(memory inputs.RawMemory, words string) []plan.Action {
	return plan.SetComment(shown.Comments(c.Snapshot), plan.CommentBody(memory, words))
}

func (c Closed) leftClosed(why string) string {
	return fmt.Sprintf("%s\n\n**regate** leaves this pull request closed, since %s.", c.WaitEndWords(*c.memory().Waiting), why)
}

// answerCommands shows what the commands given since the close have made of the wait.
func (c Closed) answerCommands() []plan.Action {
	if c.Update.Dropped || !slices.ContainsFunc(c.Input.Commands, func(command inputs.Command) bool { return command.CreatedAt.After(c.ClosedAt) }) {
		return nil
	}
	memory := c.Snapshot.Memory
	memory.Waiting = c.Update
	return c.edit(memory, "**regate** keeps this pull request closed.\n\n"+report.Findings(plan.WaitFindings(c.Decision.Findings)))
}

// forget takes off the labels. No run finds the pull request after that, so its record is completed first.
func (c Closed) forget() (actions []plan.Action) {
	for _, name := range []string{own.HeldLabel, own.ClosedLabel} {
		if c.HasLabel(name) {
			actions = append(actions, plan.Action{Kind: plan.Unlabel, Detail: name, Name: name, AfterRecord: true, OnRefusal: plan.Fail})
		}
	}
	return actions
}

// reopen restores a branch that the bot has deleted. One that is there is never overwritten.
func (c Closed) reopen() (actions []plan.Action) {
	if pr := c.Input.PR; !c.BranchExists && !pr.Fork {
		actions = append(actions, plan.Action{Kind: plan.RestoreBranch, Detail: pr.HeadRef, Name: pr.HeadRef, OnRefusal: plan.Stop})
	}
	return append(actions, plan.Action{Kind: plan.Reopen, OnRefusal: plan.Stop})
}
