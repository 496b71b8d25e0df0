package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/judge"
	"github.com/regate-dev/regate/internal/queue"
)

// sight is what a turn knows of a base branch.
type sight struct {
	queue.Facts
	base string
	tip  github.Commit
	*judge.Policy
	// witness is a member's outline, which has the branch's rules.
	witness *github.Pull
}

// observe gathers the facts for a plan. It returns none where it had to put
// something right first, and then says whether to look again.
func (a *advance) observe(ctx context.Context, base string) (_ *sight, again bool, err error) {
	s, q := &sight{base: base}, a.state[base]
	if ok, again, err := a.findWitness(ctx, s); err != nil || !ok {
		return nil, again, err
	}
	tip, err := a.Client.Tip(ctx, a.repo, base)
	if err != nil || tip == "" { // GitHub closes the pull requests into a deleted branch
		return nil, false, err
	}
	if s.tip, err = a.commit(ctx, tip); err != nil {
		return nil, false, err
	}
	// The base may have moved because a killed or concurrent run landed members.
	if b := q.Batch; b != nil && b.Expects() != s.tip.Tree && len(b.Left()) > 0 && a.first("explain", b.Commit, tip) {
		for _, pull := range b.Left() {
			if r, err := a.judge(ctx, pull.Number); err != nil || (r.Input == nil && !b.Passed.IsZero() && !a.giveUp(s, pull)) {
				return nil, false, err
			}
		}
		return nil, true, nil
	}
	settings := s.Settings.Queue
	s.Facts = queue.Facts{Now: a.Client.Now().UTC(), BatchSize: int(settings.BatchSize), Retries: int(settings.Retries), Commit: tip, Tree: s.tip.Tree}
	if q.Batch != nil {
		if ok, again, err := a.observeBatch(ctx, s); err != nil || !ok {
			return nil, again, err
		}
	}
	if s.Batch.Red() || (len(q.Failures) > 0 && (q.Batch == nil || s.Batch.Outcome == queue.Passed || q.Batch.Expects() != s.Tree)) {
		own, err := a.judgeCommit(ctx, s, &queue.Batch{Commit: tip})
		if s.Base = queue.Outcome(own.Outcome); err != nil {
			return nil, false, err
		}
	}
	return s, false, nil
}

// findWitness reads the settings and the branch rules through one of the queue's pull requests.
func (a *advance) findWitness(ctx context.Context, s *sight) (ok, again bool, err error) {
	q := a.state[s.base]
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
	number := candidates[0].Number
	if s.witness = a.latest[number].Pull; s.witness == nil {
		s.witness, err = a.Client.Outline(ctx, github.PullRef{Repo: a.repo, Number: number})
	}
	switch gone := errors.Is(err, github.ErrNotFound); {
	case gone && q.Member(number) == nil:
		q.Drop("a member has left")
		return false, true, nil
	case gone:
		q.Leave(number, vanished)
		return false, true, nil
	case err != nil:
		return false, false, err
	}
	// The settings that stand in for broken ones have no queue, which is no reason to empty it.
	if s.Policy, err = a.Policy(ctx, s.witness.Config); err != nil || s.Broken != nil || startsNoCI(s.witness) {
		return false, false, err
	}
	switch {
	case q.Member(number) == nil:
	case s.witness.Snapshot.PullRequest.State != "open" || s.witness.Snapshot.PullRequest.Base.Ref != s.base:
		r, err := a.judge(ctx, number) // and so it leaves
		return false, true, errors.Join(err, r.Err)
	case !s.Settings.Queue.Enabled || s.witness.HasQueue:
		for _, pull := range candidates {
			q.Leave(pull.Number, "regate's queue is no longer in use for "+s.base)
		}
		return false, true, nil
	}
	return true, false, nil
}

func (a *advance) observeBatch(ctx context.Context, s *sight) (ok, again bool, err error) {
	q := a.state[s.base]
	b := q.Batch
	result, err := a.judgeCommit(ctx, s, b)
	if errors.Is(err, github.ErrNotFound) { // GitHub may prune a commit that is on no branch
		q.Drop("its commit is gone")
		return false, true, nil
	} else if err != nil {
		return false, false, err
	}
	s.Batch = queue.Result{Outcome: queue.Outcome(result.Outcome), Why: result.Why, URL: result.URL}
	if a.DryRun || b.Expects() != s.Tree {
		return true, false, nil
	}
	if wait := result.Until.Add(time.Second).Sub(s.Now); !result.Until.IsZero() && wait <= maxSleep && a.first("settle", b.Commit) {
		a.Log.Infof("waiting %v for more checks to start on batch %d", wait.Round(time.Second), b.ID)
		return false, true, a.Client.Sleep(ctx, wait)
	}
	silent := s.Batch.Outcome == queue.Unreported || s.Batch.Outcome == queue.NoCI
	if q.Pause != nil || b.Begun() || (!silent && !s.Batch.Red()) {
		return true, false, nil
	}
	switch tip, err := a.Client.Tip(ctx, a.repo, queue.StagingPrefix+s.base); {
	case err != nil:
		return false, false, err
	case silent && tip != b.Commit: // a run was killed between noting the batch and pushing it
		b.Started = s.Now
		return false, false, a.push(ctx, s)
	case tip != b.Commit && tip != "": // CI may have cancelled the batch for that push, or built that instead
		q.Drop("another commit was pushed over it")
		return false, true, nil
	}
	return true, false, nil
}

// judgeCommit has the policy judge the checks of a commit that is no pull request's head.
func (a *advance) judgeCommit(ctx context.Context, s *sight, b *queue.Batch) (engine.BatchResult, error) {
	checks, err := a.Client.Checks(ctx, a.repo, b.Commit)
	if err != nil {
		return engine.BatchResult{}, err
	}
	rules := s.witness.Snapshot
	input := inputs.Build(&inputs.Snapshot{
		Now: a.Client.Now(), PullRequest: inputs.RawPull{Head: inputs.RawBranch{SHA: b.Commit}}, RequiredChecks: rules.RequiredChecks,
		CheckRuns: checks.CheckRuns, Statuses: checks.Statuses, WorkflowRuns: checks.WorkflowRuns,
	}, s.Engine.InputOptions())
	input.PR.PushedAt = b.Started
	input.Unknown = slices.DeleteFunc(append([]inputs.Unknown{}, rules.Unknown...), func(u inputs.Unknown) bool { return u.What != "required_checks" })
	var heads []inputs.Check
	for _, c := range b.HeadChecks {
		heads = append(heads, inputs.Check{Name: c.Name, Kind: c.Kind, Workflow: c.Workflow})
	}
	return s.Engine.JudgeBatch(ctx, input, heads)
}
