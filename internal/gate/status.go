package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/text"
)

const (
	stateSuccess = "success"
	statePending = "pending"
	stateFailure = "failure"
	stateError   = "error"
)

// lastWords bounds the writes that are made although the run has failed.
const lastWords = time.Minute

// statusOf leads with the hold that most needs a person.
func statusOf(d engine.Decision) github.Status {
	holds := slices.DeleteFunc(slices.Clone(d.Findings), func(f engine.Finding) bool { return !f.Blocks() })
	if len(holds) == 0 {
		return newStatus(stateSuccess, "May merge: "+d.Findings[0].Message)
	}
	rank := func(f engine.Finding) int {
		return slices.Index([]bool{!f.Pending, !f.Quiet, true}, true)
	}
	first := slices.MinFunc(holds, func(x, y engine.Finding) int { return rank(x) - rank(y) })
	more := ""
	if len(holds) > 1 {
		more = fmt.Sprintf(" (and %d more)", len(holds)-1)
	}
	state := map[bool]string{true: statePending, false: stateFailure}[first.Pending]
	return newStatus(state, text.Shorten(text.Line(first.Rule+": "+first.Message), 120)+more)
}

func newStatus(state, description string) github.Status {
	return github.Status{Context: own.Status, State: state, Description: github.FitDescription(description)}
}

// worstStatus is the same whichever of the pull requests asks.
func worstStatus(results []Result) github.Status {
	rank := func(r Result) int {
		return slices.Index([]string{stateFailure, statePending, stateSuccess}, statusOf(r.Decision).State)
	}
	worst := slices.MinFunc(results, func(x, y Result) int { return cmp.Or(rank(x)-rank(y), x.Ref.Number-y.Ref.Number) })
	status := statusOf(worst.Decision)
	return newStatus(status.State, fmt.Sprintf("#%d, at this commit: %s", worst.Ref.Number, status.Description))
}

// ownStatus finds regate's status in a list that is newest first.
func ownStatus(statuses []inputs.RawStatus) inputs.RawStatus {
	for _, status := range statuses {
		if own.Check(status.Context) {
			return status
		}
	}
	return inputs.RawStatus{}
}

// sameStatus ignores which run the link leads to.
func sameStatus(shown inputs.RawStatus, want github.Status) bool {
	return shown.State == want.State && shown.Description == want.Description && stampOf(shown.TargetURL) == stampOf(want.TargetURL)
}

func (p *pass) setStatus(ctx context.Context) error {
	shown := ownStatus(p.Snapshot.Statuses)
	if sameStatus(shown, p.Status) {
		return nil
	}
	err := p.writeStatus(ctx, p.Input.PR.HeadSHA)
	if err == nil && shown.State == p.Status.State {
		p.unrecorded = p.unrecorded[:len(p.unrecorded)-1] // CI's progress is not worth a record
	}
	return err
}

func (p *pass) writeStatus(ctx context.Context, sha string) error {
	return p.write(actStatus, p.Status.State+": "+p.Status.Description, noCommit(func() error {
		return p.Client.SetStatus(ctx, p.Ref.Repo, sha, p.Status)
	}))
}

// withdraw posts the error status after a run has failed, so that a green one
// does not stand on facts that may have changed.
func (g *Gate) withdraw(ctx context.Context, result *Result, head string) {
	ended := slices.ContainsFunc(result.Actions, func(a audit.Action) bool { return a.Error == "" && (a.Kind == actMerge || a.Kind == actClose) })
	if g.DryRun || ended || result.Skipped != "" {
		return
	}
	// A cancelled run may have made way for a newer one, whose hold says more than an error.
	onlyGreen := errors.Is(ctx.Err(), context.Canceled)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
	defer cancel()
	if result.Input != nil {
		head = result.Input.PR.HeadSHA
	}
	if current, err := g.Client.HeadOf(ctx, result.Ref); err == nil {
		head = current
	}
	if head != "" {
		g.postError(ctx, result, head, onlyGreen)
	}
}

func (g *Gate) postError(ctx context.Context, result *Result, sha string, onlyGreen bool) {
	status := newStatus(stateError, "regate failed: "+result.Err.Error())
	statuses, err := g.Client.Statuses(ctx, result.Ref.Repo, sha)
	switch shown := ownStatus(statuses); {
	// GitHub keeps only 1,000 statuses, and a lasting failure would use them up.
	case shown.State == stateError && (shown.Description == status.Description || len(statuses) >= 100):
		result.Status = status
		return
	case onlyGreen && err == nil && shown.State != stateSuccess:
		return
	}
	_ = g.post(ctx, result, sha, status) // the result lists a failure among its actions
}

// post sets a status that follows from no decision of the pull request's own.
func (g *Gate) post(ctx context.Context, result *Result, sha string, status github.Status) error {
	status.TargetURL = g.RunURL
	result.Status = status
	return (&pass{Gate: g, Result: result}).writeStatus(ctx, sha)
}
