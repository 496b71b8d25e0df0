package advance

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue"
)

// base is what a turn knows of a base branch.
type base struct {
	queue.Facts
	name string
	tip  github.Commit
	*policy.Policy
	// sample is the outline of one of the queue's pull requests, which has the branch's rules.
	sample *github.Pull
}

func (b *base) timeout() time.Duration { return b.Settings.Queue.Timeout.Value() }

// observe gathers the facts for a plan. It returns none where it had to correct
// the queue first, and then says whether to look again.
func (a *advance) observe(ctx context.Context, name string) (_ *base, again bool, err error) {
	b, q := &base{name: name}, a.state[name]
	if ok, again, err := a.readRules(ctx, b); err != nil || !ok {
		return nil, again, err
	}
	tip, err := a.client.Tip(ctx, a.Repo, name)
	if err != nil || tip == "" { // GitHub closes the pull requests into a deleted branch
		return nil, false, err
	}
	if b.tip, err = a.commit(ctx, tip); err != nil {
		return nil, false, err
	}
	settings := b.Settings.Queue
	b.Facts = queue.Facts{Now: a.client.Now().UTC(), BatchSize: int(settings.BatchSize), Retries: int(settings.Retries), Commit: tip, Tree: b.tip.Tree}
	// The base may have moved because a killed or concurrent run landed members.
	if batch := q.Batch; batch != nil && batch.ExpectedTree() != b.Tree && len(batch.Unlanded()) > 0 && a.firstTime("find landed", batch.Commit, tip) {
		for _, member := range batch.Unlanded() {
			if r, err := a.judge(ctx, member.Number, nil); err != nil || (r.Input == nil && !batch.Passed.IsZero() && !a.stalled(b, member, r)) {
				return nil, false, err
			}
		}
		return nil, true, nil
	}
	if q.Batch != nil {
		if err := a.observeBatch(ctx, b); err != nil {
			return nil, false, err
		}
	}
	if b.Batch.Red() || (len(q.Failures) > 0 && (q.Batch == nil || b.Batch.Outcome == queue.Passed || q.Batch.ExpectedTree() != b.Tree)) {
		own, err := a.judgeCommit(ctx, b, &queue.Batch{Commit: tip})
		if err != nil {
			return nil, false, err
		}
		b.Base = queue.Outcome(own.Outcome)
	}
	return b, false, nil
}

// readRules reads the settings and the branch rules through one of the queue's pull requests.
func (a *advance) readRules(ctx context.Context, b *base) (ok, again bool, err error) {
	q := a.state[b.name]
	var candidates []queue.Pull
	for _, m := range q.Members {
		candidates = append(candidates, m.Pull)
	}
	if q.Batch != nil {
		candidates = append(candidates, q.Batch.Pulls()...)
	}
	if len(candidates) == 0 {
		q.Batch, q.Pause = nil, nil
		return false, false, nil
	}
	var number int
	// One pull request that cannot be read must not hold up the rest.
	for _, candidate := range candidates[:min(len(candidates), 3)] {
		number, err = candidate.Number, nil
		if b.sample = a.lastRead(number); b.sample == nil {
			b.sample, err = a.client.Outline(ctx, pull.Ref{Repo: a.Repo, Number: number})
		}
		if err == nil || errors.Is(err, pull.ErrNotFound) || errors.Is(err, pull.ErrRateLimited) {
			break
		}
	}
	switch gone := errors.Is(err, pull.ErrNotFound); {
	case gone && q.Member(number) == nil:
		q.Drop("a member has left")
		return false, true, nil
	case gone:
		q.Leave(number, deleted)
		return false, true, nil
	case err != nil:
		return false, false, err
	}
	// The settings that stand in for broken ones have no queue, which is no reason to empty it.
	if b.Policy, err = a.Session.Policy(ctx, b.sample.Config); err != nil || b.Broken != nil || !plan.QueueCanRun(b.sample.Viewer) {
		return false, false, err
	}
	switch pr := b.sample.Snapshot.PullRequest; {
	case q.Member(number) == nil:
	case pr.State != "open" || pr.Base.Ref != b.name:
		r, err := a.judge(ctx, number, nil) // and so it leaves
		return false, true, errors.Join(err, r.Err)
	case !b.Settings.Queue.Enabled || b.sample.HasQueue:
		for _, member := range candidates {
			q.Leave(member.Number, "regate's queue is no longer in use for "+b.name)
		}
		return false, true, nil
	}
	return true, false, nil
}

func (a *advance) observeBatch(ctx context.Context, b *base) error {
	q := a.state[b.name]
	batch := q.Batch
	result, err := a.judgeCommit(ctx, b, batch)
	switch {
	case errors.Is(err, pull.ErrNotFound): // GitHub may prune a commit that is on no branch
		q.Drop("its commit is gone")
		return nil
	case github.IsPermanentRefusal(err) && b.Now.Sub(batch.Started) >= b.timeout():
		q.Drop("its checks cannot be read")
		q.Halt(queue.Pause{Cause: queue.CauseRefused, Why: err.Error(), Commit: b.Commit, Since: b.Now})
		return nil
	case err != nil:
		return err
	}
	b.Batch = queue.Result{Outcome: queue.Outcome(result.Outcome), Why: result.Why, URL: result.URL}
	if batch.ExpectedTree() != b.Tree {
		return nil
	}
	if !result.Until.IsZero() {
		a.comeBack(pull.Retry{At: result.Until.Add(time.Second)})
	}
	silent := b.Batch.Outcome == queue.Unreported || b.Batch.Outcome == queue.NoCI
	if q.Pause != nil || batch.StartedLanding() || (!silent && !b.Batch.Red()) {
		return nil
	}
	switch tip, err := a.client.Tip(ctx, a.Repo, queue.StagingPrefix+b.name); {
	case err != nil:
		return err
	case silent && tip != batch.Commit: // a run was killed between noting the batch and pushing it
		b.Batch = queue.Result{Outcome: queue.Unpushed}
	case tip != batch.Commit && tip != "": // CI may have cancelled the batch for that push, or built that instead
		q.Drop("another commit was pushed over it")
		b.Batch = queue.Result{}
	}
	return nil
}

// judgeCommit has the policy judge the checks of a commit that is no pull request's head.
func (a *advance) judgeCommit(ctx context.Context, b *base, batch *queue.Batch) (engine.BatchResult, error) {
	checks, err := a.client.Checks(ctx, a.Repo, batch.Commit)
	if err != nil {
		return engine.BatchResult{}, err
	}
	rules := b.sample.Snapshot
	input := inputs.Build(&inputs.Snapshot{
		Now: a.client.Now(), PullRequest: inputs.RawPull{Head: inputs.RawBranch{SHA: batch.Commit}}, RequiredChecks: rules.RequiredChecks,
		CheckRuns: checks.CheckRuns, Statuses: checks.Statuses, WorkflowRuns: checks.WorkflowRuns,
	}, b.Engine.InputOptions())
	input.PR.PushedAt = batch.Started
	input.Unknown = slices.DeleteFunc(append([]inputs.Unknown{}, rules.Unknown...), func(u inputs.Unknown) bool { return u.What != "required_checks" })
	var heads []inputs.Check
	for _, c := range batch.HeadChecks {
		heads = append(heads, inputs.Check{Name: c.Name, Kind: c.Kind, Workflow: c.Workflow})
	}
	return b.Engine.JudgeBatch(ctx, input, heads)
}

// lastRead returns the pull request as the request has it already, or nil.
func (a *advance) lastRead(number int) *github.Pull {
	if r, judged := a.latest[number]; judged {
		return r.Pull
	}
	if i := slices.IndexFunc(a.Results, func(r Result) bool { return r.Number == number }); i >= 0 {
		return a.Results[i].Pull
	}
	return nil
}
