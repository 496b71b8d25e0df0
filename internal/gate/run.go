package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
)

// task is one pull request on its way through a run.
type task struct {
	Result
	// eventHead is the commit that the event named, if any. Should all reading fail, its status is withdrawn.
	eventHead string
	landing   *plan.Landing
	// held are the report files that hold a head, as far as any pass got.
	held inputs.RawHeldReports
	passState
}

// passState starts afresh with each pass.
type passState struct {
	planner plan.Planner
	plan    plan.Plan
	tried   []plan.Tried
	// claim is the id of the status with which this pass claimed its new comments.
	claim  int64
	record audit.Record
	// known are the failures that the record has already, and unrecorded the outcomes that it lacks.
	known, unrecorded []audit.Action
	// stopped drops the rest of the plan, and done the rest of the pass.
	stopped, done bool
	// again asks for another pass, and alone for one without other pull requests.
	again, alone bool
}

// pass takes pull requests through the flow once. They are read, recorded and
// read again together, so that a sweep costs few requests. One's failure ends only its own pass.
func (j *job) pass(ctx context.Context, tasks []*task) {
	// Gather and decide: GitHub to a Snapshot, that to an Input, and that to a Decision.
	read := j.session.ReadWhole(ctx, j.request.Repo, activeNumbers(tasks))
	each(tasks, func(t *task) error { return j.decide(ctx, t, read) })

	// Plan: what GitHub shows and the Decision, to the actions that differ.
	each(tasks, func(t *task) error { return j.makePlan(ctx, t, len(tasks) > 1) })

	// Record, then act: a decision that cannot be recorded has no effect.
	j.recordDecisions(ctx, tasks)
	each(tasks, func(t *task) error { return j.applyActions(ctx, t) })

	// Another run may have written from newer facts, and a merge must rest on the newest.
	j.executor.confirm(ctx, j, tasks)
	each(tasks, func(t *task) error { return j.applyFinal(ctx, t) })

	j.recordOutcomes(ctx, tasks)
}

func (j *job) makePlan(ctx context.Context, t *task, amongOthers bool) (err error) {
	if t.planner, err = j.plannerFor(ctx, t); err != nil {
		return err
	}
	t.adopt(t.planner.Plan())
	// A merge changes the facts of the others, so it waits for a run of its own.
	t.alone = amongOthers && t.plan.Final.Kind != ""
	t.done = t.alone
	return nil
}

func (t *task) adopt(p plan.Plan) {
	t.plan, t.Status, t.Obstacle, t.Skipped, t.Retry, t.Queueing = p, p.Status, p.Obstacle, p.Skipped, p.Retry, p.Queue
}

func (t *task) active() bool { return t.Err == nil && !t.done }

// each calls stage for the tasks that are still active.
func each(tasks []*task, stage func(*task) error) {
	for _, t := range tasks {
		if t.active() {
			t.Err = callRecovering(t, stage)
		}
	}
}

func callRecovering(t *task, stage func(*task) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("regate has a bug; please report it with `regate snapshot %s`: %v", t.Ref, cause)
		}
	}()
	return stage(t)
}

// These end a run on a pull request that keeps changing. Each change starts a run of its own, which takes over.
const (
	// maxHeldPasses is for one that is held: a hold that is a moment out of date is safe to leave.
	maxHeldPasses = 3
	// maxPasses is for a green one, which then gets the error status.
	maxPasses = 6
)

// run passes over the pull requests until GitHub shows what their decisions want.
func (j *job) run(ctx context.Context, tasks ...*task) {
	pending := slices.Clone(tasks)
	for n := 1; len(pending) > 0; n++ {
		for _, t := range pending {
			t.passState, t.Err = passState{}, j.Fault
		}
		j.pass(ctx, pending)
		pending = slices.DeleteFunc(pending, func(t *task) bool {
			finished := t.Err != nil || !t.again || (n >= maxHeldPasses && t.Status.State != pull.Success)
			if !finished && n == maxPasses {
				t.Err = fmt.Errorf("%s changed %d times while it was being judged; run regate again", t.Ref, maxPasses)
			}
			return finished || t.Err != nil
		})
	}
	for _, t := range tasks {
		if t.Err != nil {
			j.withdraw(ctx, t)
		}
		if t.Skipped != "" {
			t.Decision = engine.Decision{}
		}
		j.latest[t.Ref.Number] = t.Result
	}
}

// runOne runs the gate on one pull request.
func (j *job) runOne(ctx context.Context, t *task) Result {
	if j.request.Lease != nil {
		release, err := j.request.Lease(ctx, t.Ref.Number)
		if err != nil {
			return Result{Ref: t.Ref, Err: err}
		}
		defer release()
	}
	j.run(ctx, t)
	return t.Result
}

func (j *job) newTask(number int, eventHead string) *task {
	return &task{Result: Result{Ref: j.ref(number)}, eventHead: eventHead}
}

func (j *job) log(t *task) logrus.FieldLogger {
	fields := logrus.Fields{"repository": t.Ref.Repo.String(), "pull_request": t.Ref.Number}
	if t.Input != nil {
		fields["head"] = t.Input.PR.HeadSHA
	}
	return j.Log.WithFields(fields)
}
