package plan

import "github.com/regate-dev/regate/internal/queue"

// JoiningQueue describes the status of a pull request until the queue has taken it in.
const JoiningQueue = "May merge: joining the queue"

// Queueing is how a pull request stands to regate's own merge queue.
type Queueing struct {
	// Wanted means that it belongs in the queue, and Due that the stored queue does not yet agree.
	Wanted, Due bool
}

// Landing lets a member of a batch that has passed be merged.
type Landing struct {
	queue.Pull
	// Tip is where the branch Base must be.
	Base, Tip string
	Batch     []queue.Pull
}

// Member returns the pull request as the queue is to list it.
func (f Facts) Member() queue.Member {
	pr := f.Input.PR
	return queue.Member{
		Pull:     queue.Pull{Number: pr.Number, Head: pr.HeadSHA},
		Priority: f.Decision.Priority, Alone: f.Decision.Alone, Opened: pr.CreatedAt, Retry: f.lastRetry(),
	}
}

// Unsure reports whether an open pull request may be held only because GitHub did
// not answer in full. After each merge it forgets whether the others are mergeable.
func (f Facts) Unsure() bool {
	return f.Input.PR.State == "open" && !f.Decision.AutoMerge && (f.Input.PR.Mergeability == "unknown" || len(f.Snapshot.Unknown) > 0)
}

// QueueCanRun is false for GITHUB_TOKEN, whose pushes start no workflow.
func QueueCanRun(account string) bool { return account != "github-actions[bot]" }

// wantQueue shows a pull request's place instead of merging it, until its batch lands.
func (w *wanted) wantQueue() {
	member, entry, base := w.Member(), w.Input.Merging.Queue, w.Input.PR.BaseRef
	if w.final.Kind != Merge {
		// A member that is out stays listed. Otherwise a short hold would let the same head back in.
		mustLeave := entry.Head != "" && (!entry.Out || entry.Head != member.Head)
		w.queueing.Due = mustLeave && QueueCanRun(w.Snapshot.Account) && !w.Unsure()
		return
	}
	listed := entry.Base == base && entry.Head == member.Head &&
		entry.Priority == member.Priority && entry.Alone == member.Alone && !member.Retry.After(entry.RetriedAt)
	w.queueing = Queueing{Wanted: true, Due: !listed}
	if listed {
		w.describe("May merge: " + entry.Standing)
		w.obstacle, w.evidence = entry.Problem, entry.URL
	} else {
		w.describe(JoiningQueue)
	}
	if l := w.Landing; l == nil || l.Pull != member.Pull || l.Base != base || l.Tip != w.Snapshot.Merging.BaseTip {
		w.final = Action{}
	}
}
