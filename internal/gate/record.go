package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/bypass"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/subset"
)

// shutdownGrace bounds the writes that are made although the run has failed or was cancelled.
const shutdownGrace = time.Minute

// recordDecisions records in one write the decisions that the plans rest on.
func (j *job) recordDecisions(ctx context.Context, tasks []*task) {
	store := j.executor.records()
	tasks = subset.Where(tasks, func(t *task) bool { return t.active() && t.plan.Record })
	if store == nil || len(tasks) == 0 {
		return
	}
	var entries []audit.Entry
	for _, t := range tasks {
		entries = append(entries, audit.Entry{
			Snapshot: t.Snapshot, Input: t.Input, Engine: t.Engine, Decision: t.Decision, Intents: t.plan.Intents,
			// Trying again what GitHub refused, on the same facts, needs no new record.
			Fresh: len(t.plan.Intents) > 0 && !t.plan.Repeats && t.Input.PR.State == "open",
		})
	}
	records, err := store.RecordAll(ctx, entries)
	if err != nil && len(tasks) > 1 && errors.Is(err, audit.ErrTooLarge) {
		// One pull request's facts must not fail the others.
		for _, t := range tasks {
			j.recordDecisions(ctx, []*task{t})
		}
		return
	}
	for i, t := range tasks {
		if err != nil {
			t.Err = err
			continue
		}
		t.record = records[i]
		// A lasting refusal is not recorded again at each sweep.
		if t.plan.Repeats {
			steps, err := j.history(ctx, t)
			t.known, t.Err = audit.FailuresOf(steps, t.record.ID), err
		}
	}
}

func (t *task) keepForRecord(action audit.Action) {
	if !slices.Contains(t.known, action) {
		t.unrecorded = append(t.unrecorded, action)
	}
}

// recordOutcomes also runs after a failure or a signal: what was done must be on record.
func (j *job) recordOutcomes(ctx context.Context, tasks []*task) {
	tasks = subset.Where(tasks, func(t *task) bool { return t.record.ID != "" && len(t.unrecorded) > 0 })
	if len(tasks) == 0 {
		return
	}
	var outcomes []audit.Outcome
	for _, t := range tasks {
		outcomes = append(outcomes, audit.Outcome{For: t.record, Actions: t.unrecorded})
		t.unrecorded = nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := j.executor.records().AppendAll(ctx, outcomes); err != nil {
		for _, t := range tasks {
			t.Err = errors.Join(t.Err, fmt.Errorf("%s: %w", t.Ref, err))
		}
	}
}

// history returns a pull request's recorded steps. It only warns of damaged records,
// since nobody could lift an error that they caused.
func (j *job) history(ctx context.Context, t *task) ([]audit.Step, error) {
	if j.executor.records() == nil {
		return nil, nil
	}
	steps, err := j.executor.records().History(ctx, t.Input.Repository, t.Ref.Number)
	if errors.Is(err, audit.ErrDamaged) {
		j.log(t).Warn(err)
		return steps, nil
	}
	return steps, err
}

// recordEnd completes the records of an ended pull request. It returns the decision on which it was merged, if they had that.
func (j *job) recordEnd(ctx context.Context, t *task) (*engine.Decision, error) {
	steps, err := j.history(ctx, t)
	if err != nil {
		return nil, err
	}
	end, err := bypass.RecordEnd(ctx, j.executor.records(), steps, &t.Case)
	t.record, t.Bypass = end.Record, cmp.Or(t.Bypass, end.Bypass)
	return end.MergedOn, err
}

// recordReopening completes the record of a run that was killed just after it reopened the pull request.
func (j *job) recordReopening(ctx context.Context, t *task) error {
	if _, reopened := t.Did(plan.Reopen); reopened || !t.facts().WasClosedToWait() {
		return nil
	}
	steps, err := j.history(ctx, t)
	if missing := audit.MissedReopening(steps); err == nil && len(missing) > 0 {
		return j.executor.records().AppendAll(ctx, missing)
	}
	return err
}
