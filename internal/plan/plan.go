// Package plan compares what GitHub shows of a pull request with what its
// Decision wants, and lists the actions that make up the difference. Start at
// [Open.Plan]. It does no I/O and reads no clock.
package plan

import (
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/text"
)

// The kinds of action, as the records and the output name them.
const (
	Status        = "status"
	Comment       = "comment"
	Label         = "label"
	Unlabel       = "unlabel"
	RequestReview = "request-review"
	Assign        = "assign"
	Approve       = "approve"
	Dismiss       = "dismiss"
	Close         = "close"
	Merge         = "merge"
	Enqueue       = "enqueue"
	Dequeue       = "dequeue"
	UpdateBranch  = "update-branch"
	DeleteBranch  = "delete-branch"
	RestoreBranch = "restore-branch"
	Reopen        = "reopen"
	Rename        = "rename"
	AskRebase     = "ask-rebase"
)

// Action is one write to GitHub.
type Action struct {
	// Kind and Detail are what the records and the output show.
	Kind, Detail string
	// Name is the label, branch, reviewer, assignee or merge method.
	Name string
	// ID is the comment or the review. A Comment with none is created.
	ID int64
	// Text is a comment's or review's body, or the end of a title. A Comment with none is deleted.
	Text   string
	Status pull.Status

	OnRefusal OnRefusal
	// Claimed marks a new comment that is left to another run if that one's status claimed it first.
	Claimed bool
	// AfterRecord marks a write after which no sweep finds the pull request again, so the outcomes so far are recorded first.
	AfterRecord bool
	// Unrecorded writes are left out of the records, and Unlisted ones out of the output too.
	Unrecorded, Unlisted bool
}

// OnRefusal says what follows when GitHub refuses an action for good.
type OnRefusal int

const (
	// Report goes on, and tells of the refusal in the comment.
	Report OnRefusal = iota
	// Stop is Report, but drops the rest of the plan.
	Stop
	// Warn goes on, and only logs the refusal.
	Warn
	// Fail ends the run with an error.
	Fail
)

// Tried is an action that was made, or refused.
type Tried struct {
	Action
	// Refusal is GitHub's answer, if it refused.
	Refusal string
	// Forbidden means that the token lacks a permission, which can be granted.
	Forbidden bool
	// CommentID is that of a comment which the action created.
	CommentID int64
}

// Plan is what is to be done about one pull request.
type Plan struct {
	// Status is what the head's status says once the plan is carried out.
	Status  pull.Status
	Actions []Action
	// Final, unless it is zero, ends the pull request's turn, as a merge does. It
	// comes after Actions, and only if a fresh read still shows the same facts.
	Final Action

	// Provisional is set if the status says that something is still to do. Another pass settles it.
	Provisional bool

	// Record is set if the Decision must be on record first, with Intents.
	Record  bool
	Intents []string
	// Repeats is set if the plan only tries again what GitHub refused, on the same facts.
	Repeats bool

	// Obstacle says why regate cannot do what the Decision asks, and Skipped why none applies.
	Obstacle, Skipped string
	Queue             Queueing
	Retry             pull.Retry
}

// Planner plans for one pull request.
type Planner interface {
	Plan() Plan
	// FollowUp returns what the tried actions call for in turn, with the Obstacle as it then stands.
	FollowUp(tried []Tried) Plan
}

// Facts are a pull request as it was read and decided.
type Facts struct {
	Snapshot *inputs.Snapshot
	Input    *inputs.Input
	Decision engine.Decision
	Settings *config.Settings
}

// HasLabel reports whether the pull request has the label, in any letter case.
func (f Facts) HasLabel(name string) bool { return text.ContainsFold(f.Input.PR.Labels, name) }

// lastRetry is the time of the latest /regate retry, or zero.
func (f Facts) lastRetry() (last time.Time) {
	for _, command := range f.Input.Commands {
		if command.Name == "retry" && command.CreatedAt.After(last) {
			last = command.CreatedAt
		}
	}
	return last
}

// Find returns the last of the tried actions of a kind.
func Find(tried []Tried, kind string) (last Tried, found bool) {
	for _, t := range tried {
		if t.Kind == kind {
			last, found = t, true
		}
	}
	return last, found
}

// Made reports whether an action of that kind was made, and not refused.
func Made(tried []Tried, kind string) bool {
	last, found := Find(tried, kind)
	return found && last.Refusal == ""
}

// RefusalWords is how the comment tells of a refusal.
func RefusalWords(refusal string) string { return "GitHub would not let regate " + refusal }

// CountRefused returns how many of the tried actions GitHub refused.
func CountRefused(tried []Tried) (n int) {
	for _, t := range tried {
		if t.Refusal != "" {
			n++
		}
	}
	return n
}

// Untried returns those of the actions that have not been tried.
func Untried(actions []Action, tried []Tried) []Action {
	return slices.DeleteFunc(actions, func(a Action) bool {
		return slices.ContainsFunc(tried, func(t Tried) bool { return t.Action == a })
	})
}
