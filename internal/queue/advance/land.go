package advance

import (
	"context"
	"time"

	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue"
)

// refusalGrace is how long a refused merge may be no more than GitHub catching up with the one before.
const refusalGrace = 10 * time.Second

// land merges the next member of a batch that has passed. Before the first it
// judges them all, since to stop half way leaves a tree that was not tested.
func (a live) land(ctx context.Context, b *base, step queue.Step) (more bool, err error) {
	q := a.state[b.name]
	if key := "confirmed " + q.Batch.Commit; !q.Batch.StartedLanding() && !a.done[key] {
		for _, member := range step.Pulls {
			if r, err := a.judge(ctx, member.Number, nil); err != nil || r.unsure() {
				return err == nil && a.stalled(b, member, r), err
			}
		}
		a.done[key] = true
		return true, nil
	}
	if !q.Batch.StartedLanding() {
		if err := a.saveAndRecord(ctx); err != nil {
			return false, err
		}
	}
	member := step.Pulls[0]
	r, err := a.judge(ctx, member.Number, &plan.Landing{Pull: member, Base: b.name, Tip: b.Commit, Batch: q.Batch.Pulls()})
	switch m := q.Member(member.Number); {
	case err != nil:
		return false, err
	case m == nil || m.Pull != member: // it is merged, or has left
		return true, nil
	case r.MergeRefusal == "" && !r.unsure() && r.Snapshot.Merging.BaseTip != b.Commit && a.firstTime("moved", member.Head, b.Commit):
		return true, nil
	case r.MergeRefusal == "":
		return a.stalled(b, member, r), nil
	case q.Stall(member.Number, b.Now) < refusalGrace:
		a.comeBack(pull.Retry{At: m.Stalled.Add(refusalGrace), Poll: true})
		return false, nil
	}
	q.PutOut(member.Number, queue.CauseRefused, r.MergeRefusal, "")
	return true, nil
}

// stalled deals with a member that holds up a batch which has passed, for
// whatever reason. It reports whether the member is out of the way, which it is
// once that has lasted for queue.timeout. Until then a later run tries again.
func (a *advance) stalled(b *base, member queue.Pull, r Result) bool {
	q := a.state[b.name]
	switch m := q.Member(member.Number); {
	case m == nil || m.Pull != member:
	case b.Now.Sub(q.Batch.Passed) < b.timeout():
		if r.Err == nil {
			a.comeBack(pull.PollAfter(a.client.Now()))
		}
		return false
	case r.unsure():
		q.Leave(member.Number, "it cannot be judged")
	default:
		q.PutOut(member.Number, queue.CauseRefused, "merge it within `queue.timeout` of its batch's passing", "")
	}
	return true
}
