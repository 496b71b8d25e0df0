package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/judge"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/text"
)

// A pull request that is closed for a blocker gets the label own.ClosedLabel
// first, and loses it last: until then every sweep finds it, and takes its
// revival up where a killed run left it.

const (
	actRestoreBranch = "restore-branch"
	actReopen        = "reopen"
	actRename        = "rename"
	actRebase        = "ask-rebase"
)

// reviveCost is a generous count of the requests of a revival and the run that follows it.
const reviveCost = 2 * runCost

// waits reports whether a blocker still keeps the pull request closed or parked.
func waits(d engine.Decision) bool {
	return slices.ContainsFunc(d.Findings, func(f engine.Finding) bool { return f.Blocks() && f.Blocker != "" && !f.Reopen })
}

// blocked reports whether a blocker holds the pull request, even one that waiting will not clear.
func blocked(d engine.Decision) bool {
	return slices.ContainsFunc(d.Findings, func(f engine.Finding) bool { return f.Blocks() && f.Blocker != "" })
}

// stays reports whether a closed pull request is to be left as it is. One that
// its bot dropped is kept for as long as it has a blocker to hand on.
func stays(update *inputs.RawClose, d engine.Decision) bool {
	return waits(d) || update.Dropped && blocked(d)
}

// doubt returns a fact for want of which a blocker may only seem to be gone.
// Reports are none: their artifacts expire while the pull request waits.
func doubt(input *inputs.Input) (inputs.Unknown, bool) {
	for _, fact := range input.Unknown {
		if fact.What != "reports" && fact.What != "report_content" {
			return fact, true
		}
	}
	return inputs.Unknown{}, false
}

func (p *pass) labelled(name string) bool {
	return text.ContainsFold(p.Input.PR.Labels, name)
}

func (p *pass) closesForBlocker() bool {
	return slices.ContainsFunc(p.Decision.Findings, func(f engine.Finding) bool { return f.Effect == engine.EffectClose && f.Blocker != "" })
}

// close does not close what it could not find again.
func (p *pass) close(ctx context.Context) error {
	if p.closesForBlocker() && !p.labelled(own.ClosedLabel) {
		if err := p.write(actLabel, own.ClosedLabel, noCommit(func() error { return p.Client.AddLabels(ctx, p.Ref, own.ClosedLabel) })); err != nil {
			return err
		}
	}
	return p.write(actClose, "", noCommit(func() error { return p.Client.Close(ctx, p.Ref) }))
}

// reviveAll runs the gate on those of the closed pull requests that may be due,
// as far as left allows. open are the outlines of the open ones.
func (g *Gate) reviveAll(ctx context.Context, repo github.Repo, open []*github.Pull, left func() int) (results []Result, err error) {
	if left() < runCost {
		return nil, nil
	}
	closes, err := g.Closes(ctx, repo, closedIndex(open))
	// The dropped ones come last, so that their heirs can still name the release.
	dropped := func(c judge.Close) bool { return c.Update != nil && c.Update.Dropped }
	closes = slices.Concat(slices.DeleteFunc(slices.Clone(closes), dropped), slices.DeleteFunc(slices.Clone(closes), func(c judge.Close) bool { return !dropped(c) }))
	for _, closed := range closes {
		switch {
		case ctx.Err() != nil:
			return results, ctx.Err()
		case left() >= runCost && !g.due(ctx, closed, open):
		case left() >= reviveCost:
			results = append(results, g.run(ctx, closed.Pull.Ref, "", false))
		default:
			results = append(results, skipped(closed.Pull, SkippedBudget))
		}
	}
	return results, err
}

func closedIndex(pulls []*github.Pull) []int {
	if len(pulls) == 0 {
		return nil
	}
	return pulls[0].Closed
}

// due is false if the outline shows that a closed pull request has nothing coming.
func (g *Gate) due(ctx context.Context, closed judge.Close, open []*github.Pull) bool {
	if closed.Update == nil {
		return true
	}
	if succeeded(closed, open) {
		return false
	}
	_, decision, err := g.decideOutline(ctx, closed.Pull)
	return err != nil || !stays(closed.Update, decision)
}

// succeeded reports whether a closed pull request has made way for one that is still open.
func succeeded(closed judge.Close, open []*github.Pull) bool {
	return slices.ContainsFunc(open, func(pull *github.Pull) bool { return pull.Ref.Number == closed.Successor })
}

func (g *Gate) decideOutline(ctx context.Context, pull *github.Pull) (*inputs.Input, engine.Decision, error) {
	outline, err := g.Outline(ctx, pull)
	if err != nil {
		return nil, engine.Decision{}, err
	}
	decision, err := outline.Engine.Decide(ctx, outline.Input)
	return outline.Input, decision, err
}

// revive is the rest of the pass over a pull request that is no longer open. It
// reports whether it has reopened it.
func (p *pass) revive(ctx context.Context) (again bool, err error) {
	if p.Input.PR.State != "closed" || !p.labelled(own.ClosedLabel) && !p.labelled(own.HeldLabel) {
		return false, nil
	}
	if fact, ok := doubt(p.Input); ok {
		return false, fmt.Errorf("cannot tell whether %s still waits: %s", p.Ref, fact.Why)
	}
	decision, err := p.Engine.Decide(ctx, p.Input)
	if err != nil {
		return false, err
	}
	update := judge.CloseOf(p.Pull, p.Input).Update
	switch {
	case update != nil && stays(update, decision):
		p.Skipped = "it is closed, and still waits"
		return false, p.answer(ctx, decision, update)
	case update == nil, update.Dropped:
		p.Skipped = "somebody else closed it"
		return false, p.retire(ctx, decision, "")
	}
	p.memory = p.comments.memory()
	if p.memory.Waiting == nil {
		p.memory.Waiting = update
	}
	if decision.Verdict == engine.VerdictClose {
		p.Skipped = "another rule closes it"
		return false, p.retire(ctx, decision, p.staysClosed()+"\n\n"+report.Findings(slices.DeleteFunc(slices.Clone(decision.Findings),
			func(f engine.Finding) bool { return f.Effect != engine.EffectClose })))
	}
	switch why, openNumber, err := p.superseded(ctx, *update); {
	case err != nil:
		return false, err
	case openNumber != 0:
		// It keeps the label: the successor inherits from it, and the bot may yet drop that one.
		p.Skipped, p.memory.Successor = why, openNumber
		if err := p.recordRevival(ctx, decision); err != nil {
			return false, err
		}
		return false, p.say(ctx, p.staysClosed(), false)
	case why != "":
		p.Skipped = why
		return false, p.retire(ctx, decision, p.staysClosed())
	}
	return p.reopen(ctx, decision)
}

// answer shows what the commands given since the close have made of the wait.
func (p *pass) answer(ctx context.Context, decision engine.Decision, update *inputs.RawClose) error {
	if update.Dropped || !slices.ContainsFunc(p.Input.Commands, func(c inputs.Command) bool { return c.CreatedAt.After(p.Pull.ClosedAt) }) {
		return nil
	}
	p.memory = p.comments.memory()
	p.memory.Waiting = update
	if err := p.recordRevival(ctx, decision); err != nil {
		return err
	}
	return p.say(ctx, "**regate** keeps this pull request closed.\n\n"+report.Findings(aboutTheWait(decision.Findings)), false)
}

// aboutTheWait leaves out the other rules' holds: nothing that they ask for brings a closed pull request back.
func aboutTheWait(findings []engine.Finding) []engine.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f engine.Finding) bool {
		return f.Effect != engine.EffectClose && !slices.ContainsFunc(findings, func(other engine.Finding) bool { return other.Blocker != "" && other.Rule == f.Rule })
	})
}

func (p *pass) staysClosed() string {
	return fmt.Sprintf("%s\n\n**regate** leaves this pull request closed, since %s.", p.waitIsOver(*p.memory.Waiting), p.Skipped)
}

func (p *pass) reopen(ctx context.Context, decision engine.Decision) (again bool, err error) {
	pr, repo := p.Input.PR, p.Ref.Repo
	tip, err := p.Client.Tip(ctx, repo, pr.HeadRef)
	if err == nil {
		err = p.recordRevival(ctx, decision, actReopen)
	}
	if err != nil {
		return false, err
	}
	// Both bots delete the branch of a closed pull request. One that is there is never overwritten.
	if tip == "" && !pr.Fork {
		err = p.write(actRestoreBranch, pr.HeadRef, noCommit(func() error { return p.Client.CreateBranch(ctx, repo, pr.HeadRef, pr.HeadSHA) }))
	}
	if err == nil || errors.Is(err, github.ErrMoved) {
		err = p.write(actReopen, "", noCommit(func() error { return p.Client.Reopen(ctx, p.Ref) }))
	} else if github.RefusedForGood(err) {
		p.unrecorded = append(p.unrecorded, audit.Action{Kind: actReopen, Error: "its branch could not be restored"})
	}
	switch {
	case github.RefusedForGood(err):
		return false, p.giveUp(ctx, err)
	case err != nil:
		return false, err
	case p.DryRun:
		p.Skipped = "its wait is over"
		return false, nil
	}
	p.Skipped, p.ended = "", false
	return true, nil
}

// giveUp gets the update raised afresh, or says how to, once GitHub has refused to reopen it.
func (p *pass) giveUp(ctx context.Context, refusal error) error {
	pr := p.Input.PR
	p.Obstacle = "GitHub would not let regate " + refusal.Error()
	next := fmt.Sprintf("To have it back, put its branch, %s, at %s again and reopen it. Or make the update by hand.", report.Escape(pr.HeadRef), pr.HeadSHA)
	switch p.Input.Bot.Format {
	case renovate:
		// Renovate knows what was closed by its branch and its title.
		err := p.write(actRename, "", noCommit(func() error { return p.Client.AppendToTitle(ctx, p.Ref, pr.Title, " - unblocked") }))
		if err != nil && !github.RefusedForGood(err) {
			return err
		}
		if next = "regate has renamed it, so that Renovate raises the update afresh."; err != nil {
			next = "Rename it, and Renovate raises the update afresh."
		}
	case dependabot:
		next += " Otherwise Dependabot raises it only with the package's next release."
	}
	words := p.waitIsOver(*p.memory.Waiting) + "\n\n" + report.Obstacle(p.Obstacle) + "\n" + next
	if err := p.say(ctx, words, true); err != nil {
		return err
	}
	return p.forget(ctx)
}

// retire ends the wait of a pull request that stays closed, with last words if there are any.
func (p *pass) retire(ctx context.Context, decision engine.Decision, words string) error {
	err := p.recordRevival(ctx, decision)
	if err == nil && words != "" {
		err = p.say(ctx, words, false)
	}
	if err != nil {
		return err
	}
	return p.forget(ctx)
}

// forget is the last write, since no later run would find the pull request to complete its record.
func (p *pass) forget(ctx context.Context) error {
	if err := p.flushActions(ctx); err != nil {
		return err
	}
	for _, name := range []string{own.HeldLabel, own.ClosedLabel} {
		if !p.labelled(name) {
			continue
		}
		if err := p.write(actUnlabel, name, noCommit(func() error { return p.Client.RemoveLabel(ctx, p.Ref, name) })); err != nil {
			return err
		}
	}
	return nil
}

// say replaces the comment of a closed pull request. An edit notifies nobody,
// so words that must be heard get a new comment.
func (p *pass) say(ctx context.Context, words string, aloud bool) error {
	body := strings.TrimSpace(github.FitComment(own.Head(p.memory) + words))
	switch {
	case len(p.comments) > 0 && p.comments[0].Body == body:
		return nil
	case len(p.comments) > 0 && !aloud:
		return p.write(actComment, "edit", noCommit(func() error { return p.Client.EditComment(ctx, p.Ref.Repo, p.comments[0].ID, body) }))
	case len(p.comments) > 0:
		if err := p.write(actComment, "delete", noCommit(func() error { return p.Client.DeleteComment(ctx, p.Ref.Repo, p.comments[0].ID) })); err != nil {
			return err
		}
	}
	return p.write(actComment, "create", func() (string, error) {
		_, err := p.Client.CreateComment(ctx, p.Ref, body)
		return "", err
	})
}

// recordRevival comes before every write to a closed pull request. A second
// attempt goes on with the first one's record.
func (p *pass) recordRevival(ctx context.Context, decision engine.Decision, intents ...string) error {
	if p.Store == nil || p.DryRun {
		return nil
	}
	// What tieUp found belongs to the record of the close.
	if err := p.flushActions(ctx); err != nil {
		return err
	}
	entry := audit.Entry{Snapshot: p.Snapshot, Input: p.Input, Engine: p.Engine, Decision: decision, Intents: intents}
	record, _, err := p.Store.Record(ctx, entry)
	if entry.Fresh = !slices.Equal(record.Intents, intents); err == nil && entry.Fresh {
		record, _, err = p.Store.Record(ctx, entry)
	}
	p.record = record
	return err
}

func (p *pass) flushActions(ctx context.Context) error {
	err := p.recordActions(ctx)
	if err == nil {
		p.unrecorded = nil
	}
	return err
}
