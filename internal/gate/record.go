package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/plan"
)

// shutdownGrace bounds the writes that are made although the run has failed or was cancelled.
const shutdownGrace = time.Minute

// recordDecisions records in one write the decisions that the plans rest on.
func (j *job) recordDecisions(ctx context.Context, tasks []*task) {
	store := j.executor.records()
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return !t.active() || !t.plan.Record })
	if store == nil || len(tasks) == 0 {
		return
	}
	var entries []audit.Entry
	for _, t := range tasks {
		entries = append(entries, audit.Entry{
			Snapshot: t.Snapshot, Input: t.Input, Engine: t.Engine, Decision: t.Decision, Intents: t.plan.Intents,
			// To try again what GitHub refused is no news while the facts stand.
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
		if t.Err = err; err == nil {
			t.record = records[i]
			t.Err = j.findKnownFailures(ctx, t)
		}
	}
}

// findKnownFailures keeps a lasting refusal from being recorded at each sweep.
func (j *job) findKnownFailures(ctx context.Context, t *task) error {
	if !t.plan.Repeats {
		return nil
	}
	steps, err := j.history(ctx, t)
	for _, step := range steps {
		for _, done := range step.Done {
			if step.ID == t.record.ID && done.Error != "" {
				t.known = append(t.known, audit.Action{Kind: done.Kind, Detail: done.Detail, Error: done.Error})
			}
		}
	}
	return err
}

func (t *task) keepForRecord(action audit.Action) {
	if !slices.Contains(t.known, action) {
		t.unrecorded = append(t.unrecorded, action)
	}
}

// recordOutcomes also runs after a failure or a signal: what was done must be on record.
func (j *job) recordOutcomes(ctx context.Context, tasks []*task) {
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return t.record.ID == "" || len(t.unrecorded) == 0 })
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

// history passes over damaged records: nobody could release a pull request that they held.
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

// recordEnd adds a merge or close that the records lack. It returns the decision
// on which the pull request was merged, if they had that already.
func (j *job) recordEnd(ctx context.Context, t *task) (mergedOn *engine.Decision, err error) {
	steps, err := j.history(ctx, t)
	steps = slices.DeleteFunc(steps, func(s audit.Step) bool { return s.Pull.HeadSHA != t.Input.PR.HeadSHA })
	if err != nil || len(steps) == 0 {
		return nil, err
	}
	step := steps[len(steps)-1]
	for _, earlier := range steps {
		if _, merged := earlier.Merge(); merged {
			step, mergedOn = earlier, &earlier.Decision
		}
	}
	found := audit.Action{Kind: plan.Close, Time: t.Pull.ClosedAt, Detail: "found afterwards"}
	if t.Input.PR.State == "merged" {
		found = audit.FoundMerge(t.Snapshot.PullRequest)
	}
	t.record = step.Record
	recorded := slices.ContainsFunc(step.Done, func(d audit.Done) bool { return d.Kind == found.Kind && d.Error == "" })
	if recorded || found.Kind == plan.Close && !slices.Contains(step.Intents, plan.Close) {
		return mergedOn, nil
	}
	return mergedOn, j.executor.records().AppendAll(ctx, []audit.Outcome{{For: step.Record, Actions: []audit.Action{found}}})
}

// recordReopening completes the record of a run that was killed just after it reopened the pull request.
func (j *job) recordReopening(ctx context.Context, t *task) error {
	if _, reopened := t.Did(plan.Reopen); reopened || !t.facts().WasClosedToWait() {
		return nil
	}
	steps, err := j.history(ctx, t)
	if err != nil || len(steps) == 0 || !slices.Contains(steps[len(steps)-1].Unfinished(), plan.Reopen) {
		return err
	}
	found := audit.Action{Kind: plan.Reopen, Detail: "found reopened by a later run"}
	return j.executor.records().AppendAll(ctx, []audit.Outcome{{For: steps[len(steps)-1].Record, Actions: []audit.Action{found}}})
}
