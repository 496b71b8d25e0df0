package plan

import (
	"cmp"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/pull"
)

// wantFinal picks the way to carry out a close or an auto_merge. It vetoes
// neither: whatever can stop them is a finding in the Decision.
func (w *wanted) wantFinal() {
	merging := w.Input.Merging
	switch {
	case w.Decision.Verdict == engine.VerdictClose:
		w.final = Action{Kind: Close}
	case !w.Decision.AutoMerge:
		if w.Decision.UpdateBranch {
			w.final = Action{Kind: UpdateBranch}
		}
	case merging.InMergeQueue:
		w.describe("May merge: in the merge queue")
	case merging.MergeQueue:
		w.final = Action{Kind: Enqueue}
	case merging.Behind:
		w.final = Action{Kind: UpdateBranch}
	default:
		method := cmp.Or(w.Decision.Method, string(w.Settings.Merge.Method))
		if method == "auto" {
			method = merging.Methods[0]
		}
		w.final = Action{Kind: Merge, Detail: method, Name: method}
	}
	if w.Settings.Queue.Enabled {
		w.wantQueue()
	}
}

// dequeue takes a held pull request out of GitHub's merge queue. Its group's
// commit may be green already, and would take it along.
func (w *wanted) dequeue() []Action {
	if !w.Input.Merging.InMergeQueue || w.status.State == pull.Success {
		return nil
	}
	return []Action{{Kind: Dequeue}}
}

// deleteBranch deletes the head branch after a merge. A refusal is only logged, since the pull request has ended.
func (f Facts) deleteBranch() []Action {
	pr := f.Input.PR
	if !f.Settings.Merge.DeleteBranch || f.Snapshot.Merging.DeletesBranch || pr.Fork || pr.HeadRef == pr.DefaultBranch || len(f.Input.Merging.SharedHead) > 0 {
		return nil
	}
	return []Action{{Kind: DeleteBranch, Detail: pr.HeadRef, Name: pr.HeadRef, OnRefusal: Warn}}
}
