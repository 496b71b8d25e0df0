package queue

import (
	"fmt"
	"slices"
	"time"
)

// Outcome is what the policy makes of a commit's checks.
type Outcome string

// The outcomes. Any other counts as pending.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	TimedOut Outcome = "timed_out"
	// Cancelled is no verdict the first time. But so ends a job that overran its own time limit.
	Cancelled Outcome = "cancelled"
	// Unreported and Pending turn into NoCI when the checks that are missing do not start.
	Unreported Outcome = "unreported"
	NoCI       Outcome = "no_ci"
	Pending    Outcome = "pending"
	// Unpushed is a batch whose commit never reached the staging branch.
	Unpushed Outcome = "unpushed"
)

// Result is an outcome with its evidence.
type Result struct {
	Outcome  Outcome
	Why, URL string
}

// Red reports whether the run is over and has not passed.
func (r Result) Red() bool {
	return r.Outcome == Failed || r.Outcome == TimedOut || r.Outcome == Cancelled
}

// Facts are all that a plan depends on beside the queue.
type Facts struct {
	Now                time.Time
	BatchSize, Retries int
	// Commit and Tree are the base's tip. Base is the outcome of its own checks,
	// which matters only after a failure.
	Commit, Tree string
	Base         Outcome
	// Batch is the result of the queue's batch, if it has one.
	Batch Result
}

// Action is what a step asks for.
type Action int

// The actions.
const (
	// Wait until the facts change.
	Wait Action = iota
	// Test stages the first Size of Pulls that merge cleanly, and calls [Queue.Start].
	Test
	// Land merges the first of Pulls and calls [Queue.Merged]. The others are to follow.
	Land
	// Push puts the batch's commit on the staging branch.
	Push
)

// Step is what to do next. After it, plan again.
type Step struct {
	Action Action
	Pulls  []Pull
	Size   int
}

// trust is what is known of the base's tree. It decides when a run is spent on the base alone.
type trust string

const (
	trustNone trust = ""
	// trustLanded passed as a batch, and trustProven by itself.
	trustLanded trust = "landed"
	trustProven trust = "proven"
	// trustDoubted follows a timeout or a red base, and lasts until a run passes.
	trustDoubted trust = "doubted"
)

// maxFailures bounds the state while the base stands still and heads keep failing.
const maxFailures = 32

// Plan returns the queue after the facts, and the next step. It leaves its argument as it is.
func Plan(before *Queue, f Facts) (*Queue, Step) {
	q := before.Clone()
	q.followBase(f)
	if q.Batch != nil {
		q.followBatch(f)
	}
	if q.Pause != nil {
		q.limitPause(f.Now)
	}
	switch {
	case q.Pause != nil:
		return q, Step{}
	case q.Batch == nil:
		return q, q.choose(f)
	case f.Batch.Outcome == Unpushed:
		q.Batch.Started = f.Now
		return q, Step{Action: Push, Pulls: q.Batch.Pulls(), Size: len(q.Batch.Members)}
	case !q.Batch.Passed.IsZero():
		return q, Step{Action: Land, Pulls: q.Batch.Unlanded()}
	}
	return q, Step{}
}

func (q *Queue) limitPause(now time.Time) {
	switch {
	case q.Pause.Since.IsZero(): // an earlier release stored no time
		q.Pause.Since = now
	case now.Sub(q.Pause.Since) >= MaxPause:
		q.resume("the pause has run out")
		q.Batch = nil
	}
}

func (q *Queue) followBase(f Facts) {
	if q.Pause != nil && (q.Pause.Commit != f.Commit || len(q.Members) == 0) {
		q.resume("the base has moved")
		q.Batch = nil
	}
	if q.Tree == f.Tree {
		return
	}
	q.Tree, q.BaseFailures = f.Tree, 0
	if q.Trust != trustDoubted {
		q.Trust = trustNone
	}
	// A failure on an earlier base still guides the search, but its runs do not count towards putting a member out.
	q.Failures = slices.DeleteFunc(q.Failures, func(failure Failure) bool { return !q.allWaiting(failure.Pulls) })
	for i := range q.Failures {
		q.Failures[i].Runs = 0
	}
	for i, m := range q.Members {
		if m.Out.Cause == CauseConflict {
			q.readmit(&q.Members[i], "the base has changed")
		}
	}
}

// followPause ends a pause when CI reports a better result for the batch, or the batch has
// lost a member. It returns the result to go on with.
func (q *Queue) followPause(f Facts) Result {
	switch outcome := f.Batch.Outcome; {
	case !q.allWaiting(q.Batch.Unlanded()):
		q.resume("a member of its batch has left or changed")
	case outcome == Passed, q.Pause.Cause == CauseNoCI && outcome != NoCI:
		q.resume("CI has reported")
		// The pause does not count towards the batch's timeout.
		if outcome == TimedOut || outcome == Pending {
			q.Batch.Started = f.Now
			return Result{Outcome: Pending}
		}
	}
	return f.Batch
}

func (q *Queue) followBatch(f Facts) {
	b, result := q.Batch, f.Batch
	left, started := b.Unlanded(), b.StartedLanding()
	if q.Pause != nil {
		if result = q.followPause(f); q.Pause != nil {
			return
		}
	}
	switch {
	case started && len(left) == 0:
		q.finish(f)
	case result.Outcome == Cancelled && !started && !q.Cancelled:
		q.Cancelled = true
		q.Drop("its run was cancelled")
	case result.Red() && !started && len(left) > 0 && b.ExpectedTree() == f.Tree:
		q.fail(result, f.Now) // also if a member has left: it may come back
	case len(b.Members) > 0 && len(left) == 0:
		q.Drop("its members were merged by other means")
	case !q.allWaiting(left):
		q.Drop(fmt.Sprintf("PR %d has left or changed", left[slices.IndexFunc(left, q.absent)].Number))
	case b.ExpectedTree() != f.Tree:
		if result.Red() && !started && len(left) > 0 {
			q.addFailure(Failure{Pulls: left})
		}
		q.Drop("the base has moved")
	case started: // to stop now would leave a tree that never passed
	case len(left) > 1 && slices.ContainsFunc(left, q.alone):
		q.Drop("a member is now to go alone")
	case result.Outcome == Passed:
		q.pass(f)
	case result.Red():
		q.failBase(f)
	case result.Outcome == NoCI:
		q.Halt(Pause{Cause: CauseNoCI, Why: result.Why, Commit: f.Commit, Since: f.Now})
	default:
		b.Passed = time.Time{} // a check may be running again
	}
}

func (q *Queue) finish(f Facts) {
	b := q.Batch
	q.Batch = nil
	last := b.Members[len(b.Members)-1]
	if last.Landed != last.Tree {
		q.addEvent(KindUntested, b.Pulls(), "batch %d landed as the tree %s, but %s was tested", b.ID, last.Landed, last.Tree)
		return
	}
	q.addEvent("queue-land", b.Pulls(), "batch %d landed as the tested tree %s", b.ID, last.Tree)
	if f.Tree == last.Tree {
		q.Trust = trustLanded
	}
}

// Drop gives up the batch without counting it as a failure.
func (q *Queue) Drop(why string) {
	b := q.Batch
	q.Batch = nil
	if b.StartedLanding() {
		q.addEvent(KindUntested, b.Pulls(), "batch %d stopped before PRs %s, since %s; the base is at a tree that was not tested", b.ID, List(b.Unlanded()), why)
	} else {
		q.addEvent("queue-drop", b.Pulls(), "batch %d: %s", b.ID, why)
	}
}

func (q *Queue) pass(f Facts) {
	b := q.Batch
	q.Cancelled = false
	switch {
	case len(b.Members) == 0:
		q.addEvent("queue-pass", q.suspects().Pulls, "batch %d, the base alone", b.ID)
		q.Batch, q.Trust, q.BaseFailures = nil, trustProven, 0
	case b.Passed.IsZero():
		q.addEvent("queue-pass", b.Pulls(), "batch %d", b.ID)
		b.Passed, q.Trust = f.Now, trustNone
	}
}

func (q *Queue) fail(result Result, now time.Time) {
	pulls := q.Batch.Unlanded()
	q.addEvent("queue-fail", pulls, "batch %d: %s %s", q.Batch.ID, result.Why, result.URL)
	failure := Failure{Pulls: pulls, Why: result.Why, URL: result.URL}
	// A retry may be seen before the failure that it answers.
	m := q.Member(pulls[0].Number)
	retried := m != nil && m.Retry.After(q.Batch.Started) && !m.Retry.After(now)
	if !retried && len(pulls) == len(q.Batch.Members) { // else some were merged by hand
		failure.Runs = 1
	}
	q.addFailure(failure)
	q.Batch, q.Cancelled = nil, false
	// A run that did not end by itself is slow to narrow down, and more often CI's fault than a member's.
	if result.Outcome != Failed && q.Trust != trustProven {
		q.Trust = trustDoubted
	}
}

func (q *Queue) addFailure(failure Failure) {
	q.Failures = slices.DeleteFunc(q.Failures, func(f Failure) bool {
		same := slices.Equal(f.Pulls, failure.Pulls)
		if same {
			failure.Runs += f.Runs
		}
		return same
	})
	q.Failures = append(q.Failures[max(0, len(q.Failures)+1-maxFailures):], failure)
}

// failBase keeps the batch through the pause, so that running its checks again can end that.
func (q *Queue) failBase(f Facts) {
	q.addEvent("queue-fail", q.suspects().Pulls, "batch %d, the base alone: %s %s", q.Batch.ID, f.Batch.Why, f.Batch.URL)
	q.Trust, q.Cancelled = trustDoubted, false
	q.BaseFailures++
	if q.BaseFailures <= f.Retries {
		q.Batch = nil
		return
	}
	q.Failures = nil
	for i, m := range q.Members {
		if m.Out.Cause == CauseFailed && m.Out.Tree == q.Tree {
			q.readmit(&q.Members[i], "the base fails by itself")
		}
	}
	q.Halt(Pause{Cause: CauseFailed, Why: f.Batch.Why, URL: f.Batch.URL, Commit: f.Commit, Since: f.Now})
}

// suspects is the smallest failure whose pull requests all still wait. It is zero if there is none.
func (q *Queue) suspects() (smallest Failure) {
	for _, f := range q.Failures {
		if q.allWaiting(f.Pulls) && (smallest.Pulls == nil || len(f.Pulls) <= len(smallest.Pulls)) {
			smallest = f
		}
	}
	return smallest
}

// choose searches a failure for its first culprit. A half that passes lands, and
// the other half is then known to fail without a run. Once a culprit is out,
// nothing is known of those behind it, so they start a full batch again.
func (q *Queue) choose(f Facts) Step {
	suspects := q.suspects()
	isCulprit := len(suspects.Pulls) == 1 && suspects.Runs > f.Retries
	switch {
	case suspects.Pulls == nil:
		return q.fill(f.BatchSize)
	case q.mustTestBase(f.Base, isCulprit):
		return Step{Action: Test}
	case isCulprit:
		q.PutOut(suspects.Pulls[0].Number, CauseFailed, suspects.Why, suspects.URL)
		q.Trust = trustNone // the base may have gone bad since it passed
		return q.choose(f)
	}
	half := max(1, min(len(suspects.Pulls)/2, f.BatchSize))
	// Since the failure, a member may have been told to go alone.
	if i := slices.IndexFunc(suspects.Pulls[:half], q.alone); i >= 0 {
		half = max(1, i)
	}
	return Step{Action: Test, Pulls: suspects.Pulls[:half], Size: half}
}

// mustTestBase reports whether the base must pass alone before the search goes
// on. Its own checks do not settle that: a red one may be a deployment's, and a
// green one need not be the one that failed.
func (q *Queue) mustTestBase(own Outcome, hasCulprit bool) bool {
	switch q.Trust {
	case trustProven:
		return false
	case trustLanded:
		return hasCulprit && own == Failed
	case trustNone:
		return hasCulprit || own == Failed
	default:
		return true
	}
}

// fill offers as many again as a batch holds, to take the places of those that conflict.
func (q *Queue) fill(size int) Step {
	var pulls []Pull
	for _, m := range q.Members {
		switch {
		case m.Out.Cause != "":
		case m.Alone && pulls == nil:
			return Step{Action: Test, Pulls: []Pull{m.Pull}, Size: 1}
		case !m.Alone && len(pulls) < 2*size:
			pulls = append(pulls, m.Pull)
		}
	}
	if pulls == nil {
		return Step{}
	}
	return Step{Action: Test, Pulls: pulls, Size: size}
}
