package advance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue"
)

// maxUnsure is how long a batch waits for GitHub to answer in full about one member.
const maxUnsure = 45 * time.Second

// confirm reports whether this request has decided the member auto_merge at that
// head. CI gives a staging commit the repository's secrets, so no other is staged.
// wait means that GitHub may soon be able to tell.
func (a live) confirm(ctx context.Context, b *base, member queue.Pull) (ok, wait bool, err error) {
	r, judged := a.latest[member.Number]
	if !judged || r.unsure() || !r.Wanted || r.Input.PR.HeadSHA != member.Head {
		if r, err = a.judge(ctx, member.Number, nil); err != nil {
			return false, false, err
		}
	}
	q := a.state[b.name]
	if m := q.Member(member.Number); m == nil || m.Pull != member {
		return false, false, nil
	}
	if !r.unsure() {
		return r.Wanted, false, nil
	}
	if r.Err == nil && q.Stall(member.Number, b.Now) < maxUnsure {
		return false, true, nil
	}
	q.Leave(member.Number, "it cannot be judged")
	return false, false, nil
}

// stage puts a batch together and starts its CI run.
func (a live) stage(ctx context.Context, b *base, step queue.Step) (more bool, err error) {
	// A member that the plan has just let back in is judged on what is saved.
	if slices.ContainsFunc(step.Pulls, func(p queue.Pull) bool { return a.saved.Entry(p.Number).Out }) {
		if err := a.save(ctx); err != nil {
			return false, err
		}
	}
	for _, member := range step.Pulls[:min(len(step.Pulls), step.Size)] {
		if _, wait, err := a.confirm(ctx, b, member); err != nil {
			return false, err
		} else if wait {
			a.comeBack(pull.PollAfter(a.client.Now()))
			return false, nil
		}
	}
	branch := queue.ScratchPrefix + b.name
	scratch, err := a.client.NewScratch(ctx, a.Repo, branch, b.tip)
	if err != nil {
		return false, a.pauseIfRefused(b, err)
	}
	batch, conflicts, err := a.fill(ctx, b, scratch, step)
	// If none of the pull requests could be staged, the queue is planned again.
	more = len(batch.Members) == 0 && len(step.Pulls) > 0
	if err == nil && !more {
		err = a.start(ctx, b, scratch, batch, conflicts)
	}
	if err != nil {
		return false, err
	}
	if err := a.client.DeleteBranch(ctx, a.Repo, branch); err != nil {
		a.Session.Log.Warn(err)
	}
	return more, nil
}

// fill merges the step's pull requests into the scratch branch until the batch
// is full. conflicts are those that conflict only with the batch.
func (a live) fill(ctx context.Context, b *base, scratch *github.Scratch, step queue.Step) (batch queue.Batch, conflicts []queue.Pull, err error) {
	q := a.state[b.name]
	for _, member := range step.Pulls {
		if len(batch.Members) == step.Size {
			break
		}
		if m := q.Member(member.Number); m == nil || m.Pull != member {
			continue
		}
		ok, _, err := a.confirm(ctx, b, member)
		if err != nil {
			return batch, nil, err
		}
		// Judging it may have shown that it now wants a batch of its own.
		if !ok || q.Member(member.Number).Alone && step.Size > 1 {
			continue
		}
		switch tree, err := scratch.Merge(ctx, member.Head); {
		case err == nil:
			batch.Members = append(batch.Members, queue.Staged{Pull: member, Tree: tree})
			batch.HeadChecks = withSuccesses(batch.HeadChecks, a.latest[member.Number].Input.Checks)
		case errors.Is(err, pull.ErrConflict) && len(batch.Members) > 0:
			conflicts = append(conflicts, member)
		case errors.Is(err, pull.ErrConflict):
			q.PutOut(member.Number, queue.CauseConflict, "it conflicts with the base at "+b.tip.SHA, "")
		case github.IsPermanentRefusal(err):
			q.PutOut(member.Number, queue.CauseRefused, err.Error(), "")
		default:
			return batch, nil, err
		}
	}
	return batch, conflicts, nil
}

func withSuccesses(known []queue.Check, checks []inputs.Check) []queue.Check {
	for _, c := range checks {
		if check := (queue.Check{Name: c.Name, Kind: c.Kind, Workflow: c.Workflow}); c.State == pull.Success && !slices.Contains(known, check) {
			known = append(known, check)
		}
	}
	return known
}

func (a live) start(ctx context.Context, b *base, scratch *github.Scratch, batch queue.Batch, conflicts []queue.Pull) (err error) {
	q := a.state[b.name]
	// A pull request's own words could turn CI off. The batch's number makes a retry a new commit.
	message := fmt.Sprintf("Test batch %d: the base alone", q.Batches+1)
	if len(batch.Members) > 0 {
		message = fmt.Sprintf("Test batch %d: PRs %s", q.Batches+1, queue.List(batch.Pulls()))
	}
	if batch.Commit, err = scratch.Squash(ctx, message); err != nil {
		return err
	}
	batch.Started = a.client.Now().UTC()
	q.Start(batch, conflicts)
	return a.push(ctx, b)
}

// push saves the batch first, so that of two runs only one spends a CI run.
func (a live) push(ctx context.Context, b *base) error {
	if err := a.saveAndRecord(ctx); err != nil {
		return err
	}
	batch, branch := a.state[b.name].Batch, queue.StagingPrefix+b.name
	tip, err := a.client.Tip(ctx, a.Repo, branch)
	if err != nil || tip == batch.Commit {
		return err
	}
	// A path filter sees what a push changes on its branch. Over the last batch
	// that leaves out the members which both have, and so their tests. On a new
	// branch it is the whole batch. The base alone would be no change there,
	// whereas over the failed batch it starts the workflows which that did.
	if tip != "" && len(batch.Members) > 0 {
		err = a.client.DeleteBranch(ctx, a.Repo, branch)
	}
	if err == nil {
		err = a.client.ResetBranch(ctx, a.Repo, branch, batch.Commit)
	}
	return a.pauseIfRefused(b, err)
}

// deleteStaging deletes the staging branch of a queue that has nothing more to test.
// Git cannot have both regate/queue/release/1 and regate/queue/release, so one left behind could block another.
func (a live) deleteStaging(ctx context.Context, name, commit string) {
	branch := queue.StagingPrefix + name
	tip, err := a.client.Tip(ctx, a.Repo, branch)
	if err == nil && tip == commit {
		err = a.client.DeleteBranch(ctx, a.Repo, branch)
	}
	if err != nil {
		a.Session.Log.Warn(err)
	}
}

func (a live) pauseIfRefused(b *base, err error) error {
	if !github.IsPermanentRefusal(err) {
		return err
	}
	a.state[b.name].Halt(queue.Pause{Cause: queue.CauseRefused, Why: err.Error(), Commit: b.Commit, Since: b.Now})
	return nil
}
