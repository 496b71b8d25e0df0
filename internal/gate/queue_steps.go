package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/queue"
)

// judgeSurely gives GitHub a little time to work out what it has not yet.
func (a *advance) judgeSurely(ctx context.Context, number int) (r Result, err error) {
	for attempt := 0; ; attempt++ {
		if r, err = a.judge(ctx, number); err != nil || r.Err != nil || !r.unsure() || attempt == 2 {
			return r, err
		}
		if err := a.Client.Sleep(ctx, 5*time.Second<<attempt); err != nil {
			return r, err
		}
	}
}

// vouch reports whether this run has decided the pull request auto_merge at that
// head. CI gives a staging commit the repository's secrets, so no other is staged.
func (a *advance) vouch(ctx context.Context, base string, pull queue.Pull) (ok bool, err error) {
	r, judged := a.latest[pull.Number]
	if !judged || r.unsure() || !r.queueing.wanted || r.Input.PR.HeadSHA != pull.Head {
		if r, err = a.judgeSurely(ctx, pull.Number); err != nil {
			return false, err
		}
	}
	q := a.state[base]
	if r.unsure() {
		q.Leave(pull.Number, "it cannot be judged")
	}
	m := q.Member(pull.Number)
	return m != nil && m.Pull == pull, nil
}

// stage puts a batch together and starts its CI run.
func (a *advance) stage(ctx context.Context, s *sight, step queue.Step) (more bool, err error) {
	q, branch := a.state[s.base], queue.ScratchPrefix+s.base
	var batch queue.Batch
	var conflicts []queue.Pull
	scratch, err := a.Client.NewScratch(ctx, a.repo, branch, s.tip)
	if err != nil {
		return false, a.pauseIfRefused(s, err)
	}
	for _, pull := range step.Pulls {
		if len(batch.Members) == step.Size {
			break
		}
		if ok, err := a.vouch(ctx, s.base, pull); err != nil {
			return false, err
		} else if !ok {
			continue
		}
		// Judging it may have shown that it now wants a batch of its own.
		if q.Member(pull.Number).Alone && step.Size > 1 {
			continue
		}
		switch tree, err := scratch.Merge(ctx, pull.Head); {
		case err == nil:
			batch.Members = append(batch.Members, queue.Staged{Pull: pull, Tree: tree})
			batch.HeadChecks = withSuccesses(batch.HeadChecks, a.latest[pull.Number].Input.Checks)
		case errors.Is(err, github.ErrConflict) && len(batch.Members) > 0:
			conflicts = append(conflicts, pull)
		case errors.Is(err, github.ErrConflict):
			q.PutOut(pull.Number, queue.CauseConflict, "it conflicts with the base at "+s.tip.SHA, "")
		case errors.Is(err, github.ErrRefused):
			q.PutOut(pull.Number, queue.CauseRefused, err.Error(), "")
		default:
			return false, err
		}
	}
	if more = len(batch.Members) == 0 && len(step.Pulls) > 0; !more {
		if err := a.start(ctx, s, scratch, batch, conflicts); err != nil {
			return false, err
		}
	}
	if err := a.Client.DeleteBranch(ctx, a.repo, branch); err != nil {
		a.Log.Warn(err)
	}
	return more, nil
}

func withSuccesses(known []queue.Check, checks []inputs.Check) []queue.Check {
	for _, c := range checks {
		if check := (queue.Check{Name: c.Name, Kind: c.Kind, Workflow: c.Workflow}); c.State == stateSuccess && !slices.Contains(known, check) {
			known = append(known, check)
		}
	}
	return known
}

func (a *advance) start(ctx context.Context, s *sight, scratch *github.Scratch, batch queue.Batch, conflicts []queue.Pull) (err error) {
	q := a.state[s.base]
	// A pull request's own words could turn CI off. The batch's number makes a retry a new commit.
	message := fmt.Sprintf("Test batch %d: the base alone", q.Batches+1)
	if len(batch.Members) > 0 {
		message = fmt.Sprintf("Test batch %d: PRs %s", q.Batches+1, queue.List(batch.Pulls()))
	}
	if batch.Commit, err = scratch.Squash(ctx, message); err != nil {
		return err
	}
	batch.Started = a.Client.Now().UTC()
	q.Start(batch, conflicts)
	return a.push(ctx, s)
}

// push saves the batch first, so that of two runs only one spends a CI run.
func (a *advance) push(ctx context.Context, s *sight) error {
	if err := a.saveAndRecord(ctx); err != nil {
		return err
	}
	batch, branch := a.state[s.base].Batch, queue.StagingPrefix+s.base
	tip, err := a.Client.Tip(ctx, a.repo, branch)
	if err != nil || tip == batch.Commit {
		return err
	}
	// A path filter sees what a push changes on its branch. Over the last batch
	// that leaves out the members which both have, and so their tests. On a new
	// branch it is the whole batch. The base alone would be no change there,
	// whereas over the failed batch it starts the workflows which that did.
	if tip != "" && len(batch.Members) > 0 {
		err = a.Client.DeleteBranch(ctx, a.repo, branch)
	}
	if err == nil {
		err = a.Client.ResetBranch(ctx, a.repo, branch, batch.Commit)
	}
	return a.pauseIfRefused(s, err)
}

// tidy deletes the staging branch of a queue that has nothing more to test. Left
// behind by a base such as release/1, it would bar that of a later base release.
func (a *advance) tidy(ctx context.Context, base, commit string) {
	branch := queue.StagingPrefix + base
	tip, err := a.Client.Tip(ctx, a.repo, branch)
	if err == nil && tip == commit {
		err = a.Client.DeleteBranch(ctx, a.repo, branch)
	}
	if err != nil {
		a.Log.Warn(err)
	}
}

func (a *advance) pauseIfRefused(s *sight, err error) error {
	if !errors.Is(err, github.ErrRefused) {
		return err
	}
	a.state[s.base].Halt(queue.Pause{Cause: queue.CauseRefused, Why: err.Error(), Commit: s.Commit})
	return nil
}

// land merges the next member of a batch that has passed. Before the first it
// judges them all, since to stop half way leaves a tree that was not tested.
func (a *advance) land(ctx context.Context, s *sight, step queue.Step) (more bool, err error) {
	q := a.state[s.base]
	if key := "verified " + q.Batch.Commit; !a.done[key] {
		for _, pull := range step.Pulls {
			if r, err := a.judgeSurely(ctx, pull.Number); err != nil || r.unsure() {
				return err == nil && a.giveUp(s, pull), err
			}
		}
		a.done[key] = true
		return true, nil
	}
	if !q.Batch.Begun() {
		if err := a.saveAndRecord(ctx); err != nil {
			return false, err
		}
	}
	pull := step.Pulls[0]
	a.landing = &landing{Pull: pull, base: s.base, tip: s.Commit, batch: q.Batch.Pulls()}
	defer func() { a.landing = nil }()
	r, err := a.judgeSurely(ctx, pull.Number)
	refusal := slices.IndexFunc(r.Actions, func(action audit.Action) bool { return action.Kind == actMerge && action.Error != "" })
	switch {
	case err != nil:
		return false, err
	case r.mergeCommit() != "":
	case r.unsure():
		return a.giveUp(s, pull), nil
	case !r.queueing.wanted || r.Input.PR.HeadSHA != pull.Head:
	case refusal < 0: // the base has moved, or two of GitHub's answers do not yet agree on its tip
		if !a.first("unmoved", pull.Head, s.Commit) {
			return false, fmt.Errorf("GitHub does not yet show #%d on the base's tip %s; the next run goes on with the landing", pull.Number, s.Commit)
		}
		return true, a.Client.Sleep(ctx, 10*time.Second)
	case a.first("refused", pull.Head):
		// It may be no more than GitHub catching up with the merge before.
		return true, a.Client.Sleep(ctx, 10*time.Second)
	default:
		q.PutOut(pull.Number, queue.CauseRefused, r.Actions[refusal].Error, "")
	}
	return true, nil
}

// giveUp reports whether a member that cannot be judged has held up its batch
// for too long, and then removes it. Until then the next run tries again.
func (a *advance) giveUp(s *sight, pull queue.Pull) bool {
	q := a.state[s.base]
	if a.Client.Now().Sub(q.Batch.Passed) >= s.Settings.Queue.Timeout.Value() {
		q.Leave(pull.Number, "it cannot be judged")
	}
	m := q.Member(pull.Number)
	return m == nil || m.Pull != pull
}
