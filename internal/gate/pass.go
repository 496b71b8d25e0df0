package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
)

// The kinds of action.
const (
	actStatus       = "status"
	actComment      = "comment"
	actLabel        = "label"
	actUnlabel      = "unlabel"
	actApprove      = "approve"
	actDismiss      = "dismiss"
	actClose        = "close"
	actMerge        = audit.ActionMerge
	actEnqueue      = "enqueue"
	actDequeue      = "dequeue"
	actUpdateBranch = "update-branch"
	actDeleteBranch = "delete-branch"
)

// pass is one reading of a pull request, and the writes that follow from it.
type pass struct {
	*Gate
	*Result
	plan
	comments comments
	record   audit.Record
	// known are the failures that the record has already, and unrecorded the outcomes that it lacks.
	known, unrecorded []audit.Action
	// ended is set once the pull request is merged or closed.
	wrote, ended bool
}

// run reports whether the pull request has changed since it was read, and so needs another pass.
func (p *pass) run(ctx context.Context) (again bool, err error) {
	if p.Fault != nil {
		return false, p.Fault
	}
	subject, err := p.Open(ctx, p.Ref)
	if err != nil {
		return false, err
	}
	p.Subject, p.comments = subject, ownComments(subject.Pull)
	if state := p.Input.PR.State; state != "open" {
		p.Skipped = "it is " + state
		if err := p.tieUp(ctx); err != nil {
			return false, err
		}
		return p.revive(ctx)
	}
	if p.Input.PR.BaseRef == audit.Branch {
		return false, p.guardRecords(ctx)
	}
	if err := p.decide(ctx); err != nil {
		return false, err
	}
	if err := p.makePlan(ctx); err != nil {
		return false, err
	}
	if err := p.recordDecision(ctx); err != nil {
		return false, err
	}
	if err := p.publish(ctx); err != nil {
		return false, err
	}
	// Another run may have written from newer facts, and a merge must rest on the newest.
	if !p.DryRun && (p.wrote || p.final != "") {
		if current, err := p.stillCurrent(ctx); err != nil || !current {
			return true, err
		}
	}
	return p.finish(github.Rechecked(ctx, p.stillCurrent))
}

// publish writes all but the final action. The status goes first, so that a
// green one is withdrawn whatever fails after it.
func (p *pass) publish(ctx context.Context) error {
	if err := p.setStatus(ctx); err != nil {
		return err
	}
	if p.dequeue {
		if err := p.try(actDequeue, "", func() error { return p.Client.Dequeue(ctx, p.Pull) }); err != nil {
			return err
		}
	}
	// The comment remembers which labels are regate's, so it is written after
	// they are removed and before they are added.
	for _, name := range p.unlabel {
		if err := p.try(actUnlabel, name, func() error { return p.Client.RemoveLabel(ctx, p.Ref, name) }); err != nil {
			return err
		}
	}
	if err := p.askForRebase(ctx); err != nil {
		return err
	}
	if err := p.setComment(ctx); err != nil {
		return err
	}
	for _, name := range p.label {
		if err := p.try(actLabel, name, func() error { return p.Client.AddLabels(ctx, p.Ref, name) }); err != nil {
			return err
		}
	}
	if err := p.review(ctx); err != nil || p.final != "" {
		return err
	}
	return p.reportRefusal(ctx)
}

// write makes one write, or under DryRun only notes it. do returns the commit that it made, if any.
func (p *pass) write(kind, detail string, do func() (string, error)) (err error) {
	action := audit.Action{Kind: kind, Detail: detail}
	if !p.DryRun {
		if action.Commit, err = do(); err != nil {
			action.Error = err.Error()
		}
	}
	p.wrote = p.wrote || err == nil
	p.Actions = append(p.Actions, action)
	if !slices.Contains(p.known, action) {
		p.unrecorded = append(p.unrecorded, action)
	}
	return err
}

// try is write for an action that GitHub may refuse for good. That is no error
// of the run: the comment reports it.
func (p *pass) try(kind, detail string, do func() error) error {
	return p.bear(p.write(kind, detail, noCommit(do)))
}

func (p *pass) bear(err error) error {
	if errors.Is(err, github.ErrRefused) || errors.Is(err, github.ErrBlocked) || errors.Is(err, github.ErrConflict) {
		p.refusal = "GitHub would not let regate " + err.Error()
		return nil
	}
	return err
}

func noCommit(do func() error) func() (string, error) {
	return func() (string, error) { return "", do() }
}

// reportRefusal puts this pass's refusal in the comment, in place of the last one's.
func (p *pass) reportRefusal(ctx context.Context) error {
	p.memory.Refusal = p.refusal
	p.Obstacle = p.obstacle()
	return p.setComment(ctx)
}

// stillCurrent reads the pull request once more, and compares it with what was judged and written.
func (p *pass) stillCurrent(ctx context.Context) (bool, error) {
	pull, err := p.Client.Outline(ctx, p.Ref)
	if err != nil {
		return false, err
	}
	facts, err := p.factsDigest(ctx, pull)
	if err != nil {
		return false, err
	}
	return facts == p.facts && p.landsOn(pull) && sameStatus(ownStatus(pull.Snapshot.Statuses), p.Status) &&
		slices.Equal(ownComments(pull).bodies(), p.comments.bodies()), nil
}

// timeLeft is how long until time alone releases every hold, or 0 if it will not.
func (p *pass) timeLeft() (left time.Duration) {
	if p.Skipped != "" {
		return 0
	}
	for _, finding := range p.Decision.Findings {
		if finding.Blocks() && finding.Until.IsZero() {
			return 0
		}
		left = max(left, finding.Until.Add(time.Second).Sub(p.Input.Now))
	}
	return left
}

// recordDecision comes before every write: if it fails, nothing is done.
func (p *pass) recordDecision(ctx context.Context) error {
	if p.Store == nil || p.DryRun {
		return nil
	}
	entry := audit.Entry{Snapshot: p.Snapshot, Input: p.Input, Engine: p.Engine, Decision: p.Decision}
	if p.approve {
		entry.Intents = append(entry.Intents, actApprove)
	}
	if p.final != "" {
		entry.Intents = append(entry.Intents, p.final)
	}
	// To try again what GitHub refused is no news while the facts stand, as the status's stamp shows.
	retry := p.memory.Refusal != "" && sameStatus(ownStatus(p.Snapshot.Statuses), p.Status)
	entry.Fresh = len(entry.Intents) > 0 && !retry
	var err error
	if p.record, _, err = p.Store.Record(ctx, entry); err != nil || !retry {
		return err
	}
	steps, err := p.history(ctx)
	for _, step := range steps {
		for _, done := range step.Done {
			if step.ID == p.record.ID && done.Error != "" {
				p.known = append(p.known, audit.Action{Kind: done.Kind, Detail: done.Detail, Error: done.Error})
			}
		}
	}
	return err
}

// history passes over damaged records: nobody could release a pull request that they held.
func (p *pass) history(ctx context.Context) ([]audit.Step, error) {
	steps, err := p.Store.History(ctx, p.Input.Repository, p.Ref.Number)
	if errors.Is(err, audit.ErrDamaged) {
		p.Log.Warn(err)
		return steps, nil
	}
	return steps, err
}

// guardRecords turns away a pull request into the branch of the records. Its
// merge would damage them, and each record of it would move its base.
func (p *pass) guardRecords(ctx context.Context) error {
	p.Skipped = "its base, " + audit.Branch + ", holds regate's records and takes no pull requests"
	if p.Status = newStatus(stateFailure, "Not judged: "+p.Skipped); sameStatus(ownStatus(p.Snapshot.Statuses), p.Status) {
		return nil
	}
	return p.post(ctx, p.Result, p.Input.PR.HeadSHA, p.Status)
}

// recordActions also runs after a signal: what was done must be on record.
func (p *pass) recordActions(ctx context.Context) error {
	if p.record.ID == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
	defer cancel()
	if err := p.Store.Append(ctx, p.record, p.unrecorded...); err != nil {
		return fmt.Errorf("%s: %w", p.Ref, err)
	}
	return nil
}

func hasEffect(d engine.Decision, effect engine.Effect) bool {
	return slices.ContainsFunc(d.Findings, func(f engine.Finding) bool { return f.Effect == effect })
}
