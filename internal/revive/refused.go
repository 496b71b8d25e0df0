package revive

import (
	"fmt"
	"slices"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/report"
)

// FollowUp deals with GitHub's refusal to restore the branch, or to reopen.
func (c Closed) FollowUp(tried []plan.Tried) plan.Plan {
	restore, _ := plan.Find(tried, plan.RestoreBranch)
	reopen, _ := plan.Find(tried, plan.Reopen)
	switch {
	case restore.Refusal != "": // the usual case under GITHUB_TOKEN, once any workflow file has changed
		return c.askForHelp(tried, plan.RefusalWords(restore.Refusal), "Press **Restore branch** on this page, or put that right.")
	case reopen.Forbidden:
		return c.askForHelp(tried, plan.RefusalWords(reopen.Refusal), "Press **Reopen pull request** on this page, or put that right.")
	case reopen.Refusal != "":
		return c.giveUp(tried, plan.RefusalWords(reopen.Refusal))
	}
	return plan.Plan{}
}

// askForHelp keeps the pull request remembered, so each sweep tries again.
func (c Closed) askForHelp(tried []plan.Tried, refusal, remedy string) plan.Plan {
	memory := c.memory()
	memory.Refusal = refusal
	return plan.Plan{Obstacle: refusal, Actions: c.notify(tried, memory, refusal, remedy+" regate goes on at its next sweep.")}
}

// giveUp gets the update raised afresh, or says how to.
func (c Closed) giveUp(tried []plan.Tried, refusal string) plan.Plan {
	pr := c.Input.PR
	next := fmt.Sprintf("To have it back, put its branch, %s, at %s again and reopen it. Or make the update by hand.", report.Escape(pr.HeadRef), pr.HeadSHA)
	switch c.Input.Bot.Format {
	case plan.Renovate:
		// Renovate knows what was closed by its branch and its title.
		rename, found := plan.Find(tried, plan.Rename)
		if !found {
			return plan.Plan{Obstacle: refusal, Actions: []plan.Action{{Kind: plan.Rename, Text: " - unblocked"}}}
		}
		next = "regate has renamed it, so that Renovate raises the update afresh."
		if rename.Refusal != "" {
			next = "Rename it, and Renovate raises the update afresh."
		}
	case plan.Dependabot:
		next += " Otherwise Dependabot raises it only with the package's next release."
	}
	return plan.Plan{Obstacle: refusal, Actions: slices.Concat(c.notify(tried, c.memory(), refusal, next), c.forget())}
}

// notify replaces the comment with a new one, since an edit notifies nobody. It
// does so once for each refusal: other changes of the words are edits.
func (c Closed) notify(tried []plan.Tried, memory inputs.RawMemory, refusal, next string) []plan.Action {
	existing := plan.CommentsAfter(c.Snapshot, tried)
	body := plan.CommentBody(memory, c.WaitEndWords(*memory.Waiting)+"\n\n"+report.Obstacle(refusal)+"\n"+next)
	if len(existing) == 0 || existing[0].Body == body || c.Snapshot.Memory.Refusal == refusal {
		return plan.SetComment(existing, body)
	}
	remove := plan.Action{Kind: plan.Comment, Detail: "delete", ID: existing[0].ID, OnRefusal: plan.Fail}
	return append([]plan.Action{remove}, plan.SetComment(nil, body)...)
}
