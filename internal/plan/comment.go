package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/shown"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

// CommentBody returns regate's main comment as GitHub will show it.
func CommentBody(memory inputs.RawMemory, words string) string {
	return strings.TrimSpace(pull.FitComment(own.Head(memory) + words))
}

// commentBody is "" if there is nothing to say, and no comment yet.
func (w *wanted) commentBody(existing []inputs.RawComment) string {
	findings := report.CommentFindings(subset.Without(w.Decision.Findings, func(f engine.Finding) bool { return f.Obstacle }))
	if w.closesForBlocker() {
		findings = WaitFindings(findings)
	}
	obstacle := cmp.Or(w.obstacle, w.memory.Refusal)
	asks := slices.ContainsFunc(findings, func(f engine.Finding) bool { return f.Blocks() || f.Remedy != "" })
	if obstacle == "" && !asks && len(w.memory.Labels)+len(existing) == 0 {
		return ""
	}
	words := report.Comment(w.Decision.Verdict, findings, obstacle) + w.revivalWords()
	if w.evidence != "" {
		words += "\n" + report.Link("The run that failed", w.evidence) + "\n"
	}
	return CommentBody(w.memory, words)
}

func (w *wanted) comment(existing []inputs.RawComment) []Action {
	body := w.commentBody(existing)
	// Without the list, there is no telling whether the comment is there already.
	if body == "" || w.Snapshot.Comments == nil {
		return nil
	}
	actions := slices.Concat(DropDuplicates(existing), SetComment(existing, body))
	for i := range actions {
		actions[i].Claimed = actions[i].ID == 0
		// The status says why it waits even where regate may not comment, as on a
		// locked conversation. But a close needs its comment.
		if w.final.Kind != Close {
			actions[i].OnRefusal = Warn
		}
	}
	return actions
}

// SetComment creates or edits the main comment.
func SetComment(existing []inputs.RawComment, body string) []Action {
	switch {
	case len(existing) == 0:
		return []Action{{Kind: Comment, Detail: "create", Text: body, OnRefusal: Fail}}
	case existing[0].Body != body:
		return []Action{{Kind: Comment, Detail: "edit", ID: existing[0].ID, Text: body, OnRefusal: Fail}}
	}
	return nil
}

// DropDuplicates deletes all main comments but the oldest.
func DropDuplicates(existing []inputs.RawComment) (actions []Action) {
	for _, comment := range existing[min(1, len(existing)):] {
		actions = append(actions, Action{Kind: Comment, Detail: "delete a duplicate", ID: comment.ID, OnRefusal: Fail})
	}
	return actions
}

// CommentsAfter returns the main comments as the tried actions have left them.
func CommentsAfter(s *inputs.Snapshot, tried []Tried) []inputs.RawComment {
	comments := shown.Comments(s)
	for _, t := range tried {
		i := slices.IndexFunc(comments, func(c inputs.RawComment) bool { return c.ID == t.ID })
		switch {
		case t.Kind != Comment || t.Refusal != "":
		case t.ID == 0 && own.MainComment(t.Text, false):
			comments = append(comments, inputs.RawComment{ID: t.CommentID, Body: t.Text})
		case i >= 0 && t.Text == "":
			comments = slices.Delete(comments, i, i+1)
		case i >= 0:
			comments[i].Body = t.Text
		}
	}
	return comments
}

// ruleComments posts each rule's own comment once. It is never edited.
func (w *wanted) ruleComments() (actions []Action) {
	for _, comment := range w.Decision.Comments {
		head := own.RuleHead(comment.Rule)
		posted := slices.ContainsFunc(w.Snapshot.Comments, func(c inputs.RawComment) bool {
			return c.User.Login == w.Snapshot.Account && strings.Contains(text.Clean(c.Body), head)
		})
		if !posted && w.Snapshot.Comments != nil {
			actions = append(actions, Action{Kind: Comment, Detail: "for " + comment.Rule, Text: head + report.RuleComment(comment.Text), Claimed: true})
		}
	}
	return actions
}

// claimLease is how long a run is given to create the comment that it has claimed.
const claimLease = 20 * time.Second

// LostClaim reports whether another run claimed a pull request's new comments
// first, and may still create them. Each new comment notifies people, and GitHub
// has no way to create one only if there is none. But it orders statuses.
//
// statuses are the head's. mine is the id of this run's claim, or 0 if it found one there.
func (f Facts) LostClaim(statuses []inputs.RawStatus, mine int64) bool {
	return slices.ContainsFunc(statuses, func(s inputs.RawStatus) bool {
		return own.Check(s.Context) && own.ParseLink(s.TargetURL).Claim == f.Input.PR.Number &&
			(mine == 0 || s.ID < mine) && s.CreatedAt.After(f.Input.Now.Add(-claimLease))
	})
}
