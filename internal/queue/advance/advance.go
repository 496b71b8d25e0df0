// Package advance takes a repository's merge queues as far as they can go: it
// reads the facts for [queue.Plan], and takes the steps that it returns. Start at [Queues].
package advance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/queue/store"
)

// Runner is what the queue needs of the gate.
type Runner interface {
	// Run judges a pull request and acts on it. Only with a landing may it merge a member.
	Run(ctx context.Context, number int, landing *plan.Landing) Result
	// Report lists a step of the queue among a pull request's actions.
	Report(number int, action audit.Action)
	// CanAffordRun reports whether the request budget has room for a run that only updates a status.
	CanAffordRun() bool
}

// Options say whose queues to advance, and with what.
type Options struct {
	Repo    pull.Repo
	Session *gather.Session
	Runner  Runner
	// Records is nil if nothing is recorded.
	Records audit.Log
	DryRun  bool
	// Results are the request's so far, also of pull requests that it listed and did not
	// judge. Complete means that they have every open one, so a member that they lack has ended.
	Results  []Result
	Complete bool
	// AwaitLimits asks for a retry also at the time limits of batches and pauses, which a command leaves to sweeps.
	AwaitLimits bool
}

// advance is one request's work on the queues. It changes a copy of their state,
// and saves that before each write that rests on it.
type advance struct {
	Options
	client   *github.Client
	executor executor
	store    *store.Branch
	// first is the version that the statuses of pull requests without a result are taken to show.
	first, saved *store.Version
	state        queue.State
	// latest has each pull request's last result, and unsaved those that the saved state does not know of yet.
	latest  map[int]Result
	unsaved []Result
	commits map[string]github.Commit
	// done has the things that a request does only once.
	done  map[string]bool
	retry pull.Retry
}

// executor makes the writes of an advance, or for a dry run only reports them.
type executor interface {
	// take takes a step, and reports whether another may follow at once.
	take(ctx context.Context, b *base, step queue.Step) (more bool, err error)
	// finish ends a round that began at before, and reports whether another must follow.
	finish(ctx context.Context, before queue.State) (again bool, err error)
}

// Bounds on a run among others that keep changing the queue. Those carry on.
const (
	maxRounds = 6
	maxTurns  = 200
)

// Queues brings the queues in line with the results, and takes each as far as it
// can go without waiting. It returns when to come back, if no event will say so.
func Queues(ctx context.Context, o Options) (pull.Retry, error) {
	a := &advance{
		Options: o, client: o.Session.Client, store: o.Session.Queues(o.Repo),
		latest: map[int]Result{}, commits: map[string]github.Commit{}, done: map[string]bool{},
	}
	a.executor = live{a}
	if o.DryRun {
		a.executor = dry{a}
	}
	a.first = a.store.Seen()
	for _, r := range o.Results {
		if r.Input != nil {
			a.latest[r.Number], a.unsaved = r, append(a.unsaved, r)
		}
	}
	for range maxRounds {
		a.retry = pull.Retry{}
		if again, err := a.round(ctx); !errors.Is(err, pull.ErrMoved) && (err != nil || !again) {
			return a.retry, err
		}
	}
	o.Session.Log.Info("the queue keeps changing, so the rest is left to the next run")
	return a.retry, nil
}

// round reads the queues and advances each. It reports whether updating the members' statuses has changed the state again.
func (a *advance) round(ctx context.Context) (again bool, err error) {
	if a.saved, err = a.store.Read(ctx); err != nil {
		return false, err
	}
	if a.saved.Damage != nil {
		return false, a.saved.Damage
	}
	before := a.saved.State
	a.first = cmp.Or(a.first, a.saved)
	a.state = before.Clone()
	if err := a.catchUp(ctx); err != nil {
		return false, err
	}
	// One base's error does not hold up the others.
	var baseErrs error
	for _, name := range a.state.Bases() {
		if err := a.advanceBase(ctx, name); errors.Is(err, pull.ErrMoved) {
			return false, err
		} else if err != nil {
			baseErrs = errors.Join(baseErrs, fmt.Errorf("the queue of %s: %w", name, err))
		}
	}
	again, err = a.executor.finish(ctx, before)
	return again, errors.Join(baseErrs, err)
}

// catchUp applies the request's results. Where another run has changed a pull
// request's entry since, that one may have known better, so it is judged again.
func (a *advance) catchUp(ctx context.Context) (err error) {
	results := a.unsaved
	a.unsaved = nil
	for _, r := range results {
		if r.readEntry() && r.Input.Merging.Queue.Head != a.saved.Entry(r.Number).Head {
			_, err = a.judge(ctx, r.Number, nil)
		} else {
			a.unsaved = append(a.unsaved, r)
			err = a.apply(ctx, r)
		}
		if err != nil {
			return err
		}
	}
	for _, number := range a.saved.Members() {
		if _, judged := a.latest[number]; a.Complete && !judged && !slices.ContainsFunc(a.Results, func(r Result) bool { return r.Number == number }) {
			if _, err := a.judge(ctx, number, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *advance) advanceBase(ctx context.Context, name string) error {
	for range maxTurns {
		if more, err := a.turn(ctx, name); err != nil || !more {
			return err
		}
	}
	return fmt.Errorf("it has not come to rest in %d steps; run regate again", maxTurns)
}

// turn observes, plans and takes one step. It reports whether another may follow at once.
func (a *advance) turn(ctx context.Context, name string) (more bool, err error) {
	if a.state[name].Idle() {
		return false, nil
	}
	b, again, err := a.observe(ctx, name)
	if err != nil || b == nil {
		return again, err
	}
	defer a.awaitLimits(b)
	next, step := queue.Plan(a.state[name], b.Facts)
	a.state[name] = next
	if step.Action == queue.Wait {
		return false, nil
	}
	return a.executor.take(ctx, b, step)
}

// awaitLimits asks the caller to return when a batch or a pause next runs out of time.
func (a *advance) awaitLimits(b *base) {
	var limits []time.Time
	switch q := a.state[b.name]; {
	case !a.AwaitLimits || q == nil:
	case q.Pause != nil:
		limits = append(limits, q.Pause.Since.Add(queue.MaxPause))
	case q.Batch != nil:
		limits = append(limits, q.Batch.Started.Add(b.Settings.Queue.StartTimeout.Value()), q.Batch.Started.Add(b.timeout()))
	}
	for _, limit := range limits {
		if !limit.Before(b.Now) {
			a.comeBack(pull.Retry{At: limit.Add(time.Second)})
		}
	}
}

// comeBack asks the caller to return at the earliest of the times given.
func (a *advance) comeBack(retry pull.Retry) { a.retry = a.retry.Sooner(retry) }

func (a *advance) commit(ctx context.Context, sha string) (commit github.Commit, err error) {
	if commit = a.commits[sha]; commit.SHA == "" {
		commit, err = a.client.Commit(ctx, a.Repo, sha)
		a.commits[sha] = commit
	}
	return commit, err
}

// firstTime reports true once in a request for the same arguments.
func (a *advance) firstTime(what ...string) bool {
	key := fmt.Sprintf("%q", what)
	asked := a.done[key]
	a.done[key] = true
	return !asked
}
