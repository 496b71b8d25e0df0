package gate

import (
	"context"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue/advance"
)

// advanceQueues hands the results to the merge queues. complete means that they have every open pull request.
func (j *job) advanceQueues(ctx context.Context, complete bool) (err error) {
	if j.Fault != nil || j.request.NoQueue || !j.mayHaveQueue(ctx, complete) {
		return nil //nolint:nilerr // each run has reported the fault
	}
	options := advance.Options{
		Repo: j.request.Repo, Session: j.session, Runner: queueRunner{j}, Records: j.executor.records(), DryRun: j.DryRun,
		Complete: complete, AwaitLimits: j.request.Lease != nil,
	}
	for _, r := range j.Results {
		options.Results = append(options.Results, r.forQueue())
	}
	j.QueueRetry, err = advance.Queues(ctx, options)
	return err
}

// mayHaveQueue is false where what was read already shows that there is no queue to advance.
func (j *job) mayHaveQueue(ctx context.Context, complete bool) bool {
	for _, r := range j.Results {
		if r.Pull != nil {
			policy, err := j.session.Policy(ctx, r.Pull.Config)
			return err == nil && policy.Settings.Queue.Enabled && plan.QueueCanRun(r.Pull.Viewer)
		}
	}
	return len(j.Results) == 0 || complete
}

func (r Result) forQueue() advance.Result {
	result := advance.Result{
		Number: r.Ref.Number, Facts: r.facts(), Pull: r.Pull, Queueing: r.Queueing,
		Description: r.Status.Description, MergeRefusal: r.mergeRefusal, Err: r.Err,
	}
	if merge, merged := r.Did(plan.Merge); merged {
		result.MergeCommit = merge.Commit
	} else if r.Input != nil && r.Input.PR.State == "merged" {
		result.MergeCommit = r.Pull.MergeCommit
	}
	return result
}

// queueRunner lets the queue run the gate within a job.
type queueRunner struct{ *job }

// Run lists a member among the results only if there is something to tell.
func (q queueRunner) Run(ctx context.Context, number int, landing *plan.Landing) advance.Result {
	t := q.newTask(number, "")
	t.landing = landing
	r := q.runOne(ctx, t)
	if r.Retry.Poll {
		r.Retry = pull.Retry{} // the queue polls for the members that it needs
	}
	if len(r.Actions) > 0 || r.Err != nil || q.listed(number) {
		q.Add(r)
	}
	return r.forQueue()
}

func (q queueRunner) Report(number int, action audit.Action) {
	if !q.listed(number) {
		r, judged := q.latest[number]
		if !judged {
			r = Result{Ref: q.ref(number), Skipped: SkippedUnchanged}
		}
		q.Add(r)
	}
	r := q.find(number)
	r.Actions = append(r.Actions, action)
}

func (q queueRunner) CanAffordRun() bool { return q.requestsLeft() >= plan.RunCost }
