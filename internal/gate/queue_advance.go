package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/queue"
)

// advance is one run's work on a repository's merge queues. It changes a copy of
// their state, and saves that before each write that rests on it.
type advance struct {
	*Gate
	repo  github.Repo
	state queue.State
	// results are for the caller. latest has each pull request's last one, and
	// heard are those that the stored state does not know of yet.
	results []Result
	latest  map[int]Result
	heard   []Result
	// shown is what the pull requests' statuses are taken to say.
	shown map[int]notice
	// left counts the requests that may still be spent on statuses.
	left    func() int
	commits map[string]github.Commit
	// done has the things that a run does only once.
	done map[string]bool
}

// Bounds on a run among others that keep changing the queue. Those carry on.
const (
	maxRounds = 6
	maxTurns  = 200
)

// vanished is why a pull request leaves that GitHub has deleted or hidden, as it does a spammer's.
const vanished = "GitHub no longer has it"

// advanceQueues brings the queues in line with the results, and takes each as far
// as it can go. It returns the results with those of the members that it dealt
// with. With all, the results are of every open pull request.
func (g *Gate) advanceQueues(ctx context.Context, repo github.Repo, results []Result, all bool, left func() int) ([]Result, error) {
	defer func() { g.queues = nil }()
	if g.Fault != nil || !g.mayQueue(ctx, results) {
		return results, nil
	}
	stored, err := g.storedQueues(ctx, repo)
	if err != nil {
		return results, err
	}
	a := &advance{
		Gate: g, repo: repo, results: results, latest: map[int]Result{}, shown: maps.Clone(stored.notices), left: left,
		commits: map[string]github.Commit{}, done: map[string]bool{},
	}
	for _, r := range results {
		if r.Input != nil {
			a.latest[r.Ref.Number], a.heard = r, append(a.heard, r)
		}
	}
	for range maxRounds {
		again, err := a.round(ctx, all)
		if !errors.Is(err, github.ErrMoved) && (err != nil || !again) {
			return a.results, err
		}
	}
	g.Log.Info("the queue keeps changing, so the rest is left to the next run")
	return a.results, nil
}

// mayQueue spares the requests where the results show that there is no queue to advance.
func (g *Gate) mayQueue(ctx context.Context, results []Result) bool {
	for _, r := range results {
		if r.Pull != nil {
			policy, err := g.Policy(ctx, r.Pull.Config)
			return err == nil && policy.Settings.Queue.Enabled && !startsNoCI(r.Pull)
		}
	}
	return len(results) == 0
}

// round reports whether showing the members their places has turned up more to do.
func (a *advance) round(ctx context.Context, all bool) (again bool, err error) {
	stored, err := a.readQueues(ctx, a.repo)
	if err != nil {
		return false, err
	}
	if stored.damage != nil {
		return false, stored.damage
	}
	a.state = stored.state.Clone()
	if err := a.catchUp(ctx, stored.state); err != nil {
		return false, err
	}
	for _, number := range slices.Sorted(maps.Keys(stored.notices)) {
		if all && a.resultOf(number) == nil {
			if _, err := a.judge(ctx, number); err != nil {
				return false, err
			}
		}
	}
	// One base's trouble does not hold up the others.
	var trouble error
	for _, base := range a.state.Bases() {
		if err := a.advanceBase(ctx, base); errors.Is(err, github.ErrMoved) {
			return false, err
		} else if err != nil {
			trouble = errors.Join(trouble, fmt.Errorf("the queue of %s: %w", base, err))
		}
	}
	if err = a.saveAndRecord(ctx); err == nil && !a.DryRun {
		for _, base := range stored.state.Bases() {
			if last := stored.state[base].Batch; last != nil && a.state[base].Idle() {
				a.tidy(ctx, base, last.Commit)
			}
		}
		err = a.show(ctx)
	}
	return !a.DryRun && a.unsaved(), errors.Join(trouble, err)
}

// catchUp applies what this run has heard. Where another run has changed a pull
// request's entry since, that one may have known better, so it is judged again.
func (a *advance) catchUp(ctx context.Context, stored queue.State) (err error) {
	heard := a.heard
	a.heard = nil
	for _, r := range heard {
		if q := r.queueing; q.looked && q.listed != listedHead(stored, r.Ref.Number) {
			_, err = a.judge(ctx, r.Ref.Number)
		} else {
			a.heard = append(a.heard, r)
			err = a.apply(ctx, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *advance) advanceBase(ctx context.Context, base string) error {
	for range maxTurns {
		if more, err := a.turn(ctx, base); err != nil || !more {
			return err
		}
	}
	return fmt.Errorf("it has not come to rest in %d steps; run regate again", maxTurns)
}

// turn takes one step, and reports whether another may follow at once.
func (a *advance) turn(ctx context.Context, base string) (more bool, err error) {
	if a.state[base].Idle() {
		return false, nil
	}
	seen, again, err := a.observe(ctx, base)
	if err != nil || seen == nil {
		return again, err
	}
	var step queue.Step
	switch a.state[base], step = queue.Plan(a.state[base], seen.Facts); {
	case step.Action == queue.Wait:
		return false, nil
	case a.DryRun:
		return false, a.pretend(ctx, step)
	case step.Action == queue.Test:
		return a.stage(ctx, seen, step)
	}
	return a.land(ctx, seen, step)
}

func (a *advance) pretend(ctx context.Context, step queue.Step) error {
	err := a.save(ctx)
	switch pulls := step.Pulls[:min(len(step.Pulls), step.Size)]; {
	case step.Action == queue.Land:
		a.report(step.Pulls, actMerge, "as its batch has passed")
	case len(pulls) == 0:
		a.Log.Info("would test the base alone")
	default:
		a.report(pulls, "queue-test", "a batch with PRs "+queue.List(pulls))
	}
	return err
}

// judge runs the gate on a pull request, and tells the queues of the result.
func (a *advance) judge(ctx context.Context, number int) (Result, error) {
	// The job's report files are about the pull request of its event.
	if reports := a.Reports; len(reports) > 0 && !slices.Contains(a.reportsFor, number) {
		a.Reports = nil
		defer func() { a.Reports = reports }()
	}
	r := a.run(ctx, github.PullRef{Repo: a.repo, Number: number}, "", false)
	a.latest[number], a.heard = r, append(a.heard, r)
	switch old := a.resultOf(number); {
	case old == nil && (len(r.Actions) > 0 || r.Err != nil):
		a.results = append(a.results, r)
	case old != nil:
		actions, err := slices.Concat(old.Actions, r.Actions), errors.Join(old.Err, r.Err)
		if r.Decision.Verdict != "" {
			*old = r
		}
		old.Actions, old.Err = actions, err
	}
	if errors.Is(r.Err, github.ErrRateLimited) || ctx.Err() != nil {
		return r, errors.Join(ctx.Err(), r.Err)
	}
	return r, a.apply(ctx, r)
}

// apply makes a pull request join, leave or count as merged.
func (a *advance) apply(ctx context.Context, r Result) error {
	if r.Input == nil {
		if errors.Is(r.Err, github.ErrNotFound) {
			for _, q := range a.state {
				q.Leave(r.Ref.Number, vanished)
			}
		}
		return nil
	}
	member, pr := r.member(), r.Input.PR
	for base, q := range a.state {
		switch listed, commit := q.Member(pr.Number), r.mergeCommit(); {
		case listed == nil:
		case commit != "" && base == pr.BaseRef:
			merge, err := a.commit(ctx, commit)
			if err != nil {
				return err
			}
			q.Merged(member.Pull, merge.Tree)
		case pr.State != "open":
			q.Leave(pr.Number, "it is "+pr.State)
		case base != pr.BaseRef:
			q.Leave(pr.Number, "its base is now another")
		case listed.Head != member.Head:
			q.Leave(pr.Number, "its head has moved")
		case !r.queueing.wanted && !r.unsure() && listed.Out.Cause == "":
			q.Leave(pr.Number, "it is no longer to be merged: "+r.Status.Description)
		}
	}
	if r.queueing.wanted && !r.unsure() && pr.State == "open" && r.mergeCommit() == "" {
		if a.state[pr.BaseRef] == nil {
			a.state[pr.BaseRef] = &queue.Queue{}
		}
		a.state[pr.BaseRef].Join(member)
	}
	return nil
}

// mergeCommit is empty unless the pull request is merged.
func (r *Result) mergeCommit() string {
	if i := slices.IndexFunc(r.Actions, func(a audit.Action) bool { return a.Kind == actMerge && a.Commit != "" }); i >= 0 {
		return r.Actions[i].Commit
	}
	if r.Input != nil && r.Input.PR.State == "merged" {
		return r.Pull.MergeCommit
	}
	return ""
}

// show runs the gate on those whose status no longer says where they stand. The stamp tells a sweep of any that it cannot afford.
func (a *advance) show(ctx context.Context) error {
	numbers := slices.Concat(slices.Collect(maps.Keys(a.shown)), slices.Collect(maps.Keys(a.queues.notices)))
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		stale := a.shown[number] != a.queues.notices[number]
		if r, ok := a.latest[number]; ok {
			open := r.Err == nil && r.Input.PR.State == "open" && r.mergeCommit() == ""
			stale = open && (r.queueing.due || r.queueing.shown != a.queues.notices[number])
		}
		if stale && a.left() >= runCost {
			if _, err := a.judge(ctx, number); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *advance) resultOf(number int) *Result {
	if i := slices.IndexFunc(a.results, func(r Result) bool { return r.Ref.Number == number }); i >= 0 {
		return &a.results[i]
	}
	return nil
}

// report lists a step of the queue among the pull requests' actions.
func (a *advance) report(pulls []queue.Pull, kind, detail string) {
	for _, pull := range pulls {
		if a.resultOf(pull.Number) == nil {
			r, judged := a.latest[pull.Number]
			if !judged {
				r = Result{Ref: github.PullRef{Repo: a.repo, Number: pull.Number}, Skipped: SkippedUnchanged}
			}
			a.results = append(a.results, r)
		}
		r := a.resultOf(pull.Number)
		r.Actions = append(r.Actions, audit.Action{Kind: kind, Detail: detail})
	}
}

func (a *advance) commit(ctx context.Context, sha string) (commit github.Commit, err error) {
	if commit = a.commits[sha]; commit.SHA == "" {
		commit, err = a.Client.Commit(ctx, a.repo, sha)
		a.commits[sha] = commit
	}
	return commit, err
}

// first reports whether this is the first time that the run asks about these.
func (a *advance) first(what ...string) bool {
	key := fmt.Sprintf("%q", what)
	defer func() { a.done[key] = true }()
	return !a.done[key]
}
