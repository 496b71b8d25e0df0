package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/subset"
)

// Bounds limit a back-test. Zero is no limit.
type Bounds struct {
	// Decisions is how many of the newest are tried.
	Decisions int
	// Repository, unless empty, is the only one whose decisions are tried.
	Repository string
	// Time covers the download too.
	Time time.Duration
}

// Backtest is what another policy would have made of the recorded decisions.
type Backtest struct {
	// Tried of the store's Total decisions were decided again, the newest first.
	Tried, Total int
	OutOfTime    bool
	// Changes are oldest first.
	Changes []Change
	// Broken has the message of pr.broken_policy for each tried decision that would have one, the newest first.
	Broken []string
	// Repaired counts those that pr.broken_policy held, and that would no longer have it.
	Repaired int
	// Failures are the decisions that could not be tried.
	Failures []error
	// Damage is set if the store has lost records.
	Damage error
}

// Change is a decision whose verdict, or whose auto_merge, would be another.
type Change struct {
	Record   Record
	Decision engine.Decision
}

// Difference returns the findings of the rules that would stop having an
// effect, and of those that would start. Warnings change no verdict, and are left out.
func (c Change) Difference() (lost, gained []engine.Finding) {
	key := func(f engine.Finding) string { return fmt.Sprint(f.Rule, " ", f.Effect, f.Auto) }
	warning := func(f engine.Finding) bool { return f.Effect == engine.EffectWarn }
	lost, gained = diffFindings(c.Record.Decision, c.Decision, key)
	return slices.DeleteFunc(lost, warning), slices.DeleteFunc(gained, warning)
}

// Backtest builds each Input anew from its snapshot, and decides it with
// policy. A branch takes three API requests, whatever its size. A store
// that was never written is [ErrNoStore].
func (s *Store) Backtest(ctx context.Context, policy *engine.Engine, bounds Bounds, progress func(done, total int)) (Backtest, error) {
	return s.BacktestWith(ctx, func(ctx context.Context, name string, stored []byte) (engine.Decision, error) {
		snapshot, err := inputs.ParseSnapshot(name, stored)
		if err != nil {
			return engine.Decision{}, err
		}
		return policy.Decide(ctx, inputs.Build(snapshot, policy.InputOptions()))
	}, bounds, progress)
}

// Decider judges the snapshot that is stored in the file name. It is called concurrently.
type Decider func(ctx context.Context, name string, snapshot []byte) (engine.Decision, error)

// BacktestWith is [Store.Backtest] for a policy that runs elsewhere.
func (s *Store) BacktestWith(ctx context.Context, decide Decider, bounds Bounds, progress func(done, total int)) (result Backtest, err error) {
	limited := ctx
	if bounds.Time > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, bounds.Time)
		defer cancel()
	}
	archive, err := s.Archive(limited)
	if err == nil {
		defer archive.Close()
		archive.Progress = progress
		err = archive.backtest(limited, decide, bounds, &result)
	}
	if err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) && ctx.Err() == nil {
		result.OutOfTime, err = true, nil
	}
	slices.Reverse(result.Changes)
	return result, err
}

func (a *Archive) backtest(ctx context.Context, decide Decider, bounds Bounds, result *Backtest) error {
	decisions, err := a.decisionsWithFacts()
	if err != nil {
		return err
	}
	result.Damage = a.checkComplete()
	if bounds.Repository != "" {
		decisions = subset.Where(decisions, func(l link) bool { return l.isOf(bounds.Repository) })
	}
	slices.Reverse(decisions)
	if result.Total = len(decisions); bounds.Decisions > 0 {
		decisions = decisions[:min(bounds.Decisions, len(decisions))]
	}
	return a.each(ctx, decisions, func(l link) func() {
		c, err := a.decideAgain(ctx, l, decide)
		return func() {
			if err != nil {
				result.Failures = append(result.Failures, fmt.Errorf("record %s: %w", ShortID(l.id), err))
				return
			}
			result.Tried++
			result.noteBrokenPolicy(c)
			if was := c.Record.Decision; was.Verdict != c.Decision.Verdict || was.AutoMerge != c.Decision.AutoMerge {
				result.Changes = append(result.Changes, c)
			}
		}
	})
}

func (b *Backtest) noteBrokenPolicy(c Change) {
	isBroken := func(f engine.Finding) bool { return f.Rule == "pr.broken_policy" }
	if i := slices.IndexFunc(c.Decision.Findings, isBroken); i >= 0 {
		b.Broken = append(b.Broken, c.Decision.Findings[i].Message)
	} else if slices.ContainsFunc(c.Record.Decision.Findings, func(f engine.Finding) bool { return isBroken(f) && f.Blocks() }) {
		b.Repaired++
	}
}

func (a *Archive) decideAgain(ctx context.Context, l link, decide Decider) (c Change, err error) {
	if c.Record, _, err = a.record(l); err != nil {
		return c, err
	}
	facts, err := readFacts(a.read, c.Record)
	if err != nil {
		return c, err
	}
	c.Decision, err = decide(ctx, c.Record.Facts, facts.Snapshot)
	return c, err
}
