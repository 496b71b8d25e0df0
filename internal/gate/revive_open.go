package gate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/judge"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/report"
)

// This file is the part of waiting that an open pull request sees: it is
// remembered as it is closed or parked, and welcomed back when the wait is over.

// The formats of the bots that can be asked for a rebase, and how each is asked.
const (
	renovate, renovateRebase     = "renovate", "rebase"
	dependabot, dependabotRebase = "dependabot", "@dependabot rebase"
)

// waitMemory is the part of memory that is about blockers.
type waitMemory struct {
	judge.Memory
	Revived revival `json:"revived,omitzero"`
}

// revival is what the comment goes on saying after a wait.
type revival struct {
	Words string `json:"words"`
	// Head is the commit that wants a rebase, if any.
	Head string `json:"head,omitzero"`
	// At is when a release ended the wait, if one did.
	At time.Time `json:"at,omitzero"`
}

// waitPlan is the part of plan that is about blockers.
type waitPlan struct {
	rebase bool
	// unseen is set if the outline lacks a blocker, and so will not change when that clears.
	unseen bool
}

// planWait follows the rest of the plan, which it may correct.
func (p *pass) planWait(ctx context.Context, earlier memory) error {
	waited, indexed := earlier.Waiting, p.labelled(own.ClosedLabel)
	if indexed && github.ClosedBy(p.Snapshot).Login != "" {
		waited = cmp.Or(waited, new(p.Input.AsClose())) // the comment is edited, or another account's
		if err := p.recordReopening(ctx); err != nil {
			return err
		}
	}
	parked := slices.ContainsFunc(p.Decision.Findings, func(f engine.Finding) bool { return f.Blocks() && f.Blocker != "" && len(f.Labels) > 0 })
	_, unsure := doubt(p.Input)
	switch {
	case waited != nil && unsure:
		// A blocker that cannot be seen has not cleared, so its labels stay.
		p.memory.Waiting, p.memory.Labels, p.unlabel = waited, append(p.memory.Labels, p.unlabel...), nil
		return nil
	case p.closesForBlocker(), parked, waited != nil && waits(p.Decision):
		p.memory.Waiting = new(p.Input.AsClose())
	case waited != nil:
		p.memory.Revived.Words = p.waitIsOver(*waited)
		if slices.ContainsFunc(p.Input.Blockers, func(b inputs.Blocker) bool { return b.ReleasedIn != "" }) {
			p.memory.Revived.At = p.releaseSeenAt()
		}
		p.awaitEvidence()
		ending := slices.Contains([]string{actMerge, actEnqueue, actClose}, p.final)
		if p.rebase = waited.HeadSHA == p.Input.PR.HeadSHA && !ending && !p.waived() && p.untouched(); p.rebase {
			p.memory.Revived.Head = waited.HeadSHA
		}
	case !waits(p.Decision):
		p.memory.Revived = earlier.Revived
		p.awaitEvidence()
	}
	p.planHeldLabel(unsure)
	if indexed && !p.closesForBlocker() {
		p.unlabel = append(p.unlabel, own.ClosedLabel)
	}
	if !waits(p.Decision) {
		return nil
	}
	outline, err := p.Outline(ctx, p.Pull)
	p.unseen = err == nil && len(outline.Input.Blockers) < len(p.Input.Blockers)
	return err
}

// releaseSeenAt is the time of regate's reopening, so that a second attempt finds the same, or else now.
func (p *pass) releaseSeenAt() time.Time {
	if p.labelled(own.ClosedLabel) {
		return p.lastEvent("reopened")
	}
	return p.Input.Now
}

// awaitEvidence keeps an update from merging on checks and approvals that are
// all older than the release that it waited for.
func (p *pass) awaitEvidence() {
	at := p.memory.Revived.At
	fresh := at.IsZero() || p.retriedSince(at) ||
		slices.ContainsFunc(p.Input.Checks, func(c inputs.Check) bool { return c.State == "success" && !c.StartedAt.Before(at) }) ||
		slices.ContainsFunc(p.Input.Reviews, func(r inputs.Review) bool {
			return r.State == "approved" && writes(r.Permission) && r.Author != p.Pull.Viewer && !r.SubmittedAt.Before(at)
		})
	if !fresh && (p.final == actMerge || p.final == actEnqueue) {
		p.final = ""
		p.hindrance = "Its checks are older than the release that it waited for. It merges after a new check or approval, or a comment `/regate retry`."
	}
}

func writes(permission string) bool {
	return slices.Contains([]string{"admin", "maintain", "write"}, permission)
}

// planHeldLabel marks a bot's pull request that has a blocker of its own, since
// the bot may replace it at any time and its successor must find it.
func (p *pass) planHeldLabel(unsure bool) {
	wanted := p.Input.PR.TrustedBot && p.final != actClose && slices.ContainsFunc(p.Input.Blockers, func(b inputs.Blocker) bool {
		return (b.Source == "command" || b.Source == "prose") &&
			slices.ContainsFunc(p.Decision.Findings, func(f engine.Finding) bool { return f.Blocks() && f.Blocker == b.Target })
	})
	switch has := p.labelled(own.HeldLabel); {
	case wanted && !has:
		p.label = append(p.label, own.HeldLabel)
	case has && !wanted && !unsure:
		p.unlabel = append(p.unlabel, own.HeldLabel)
	}
}

// waived reports whether a blocker is only waived. A rebase would end the waiver, and close the pull request again.
func (p *pass) waived() bool {
	return slices.ContainsFunc(p.Decision.Findings, func(f engine.Finding) bool { return f.Blocker != "" && f.Waiver != nil })
}

// untouched reports whether the branch is all the bot's. Its rebase would discard anyone else's commits.
func (p *pass) untouched() bool {
	author := p.Input.PR.Author
	return p.Input.PR.TrustedBot && !slices.ContainsFunc(p.Input.Commits, func(c inputs.Commit) bool {
		return !c.UpdateBranch && (c.Author != author || (c.Committer != author && !c.SignedByGitHub))
	})
}

// waitIsOver says what became of each blocker.
func (p *pass) waitIsOver(waited inputs.RawClose) string {
	var news []string
	for _, blocker := range p.Input.Blockers {
		switch {
		case blocker.ReleasedIn != "":
			news = append(news, blocker.Target+" is released in "+blocker.ReleasedIn)
		case blocker.State == "closed":
			news = append(news, blocker.Target+" was closed without being merged")
		default:
			news = append(news, blocker.Target+" no longer blocks it")
		}
	}
	for _, blocker := range waited.Blockers {
		if !slices.ContainsFunc(p.Input.Blockers, func(b inputs.Blocker) bool { return b.Target == blocker.Target }) {
			news = append(news, blocker.Target+" no longer blocks it")
		}
	}
	lead := "The wait is over: "
	if slices.ContainsFunc(p.Input.Blockers, func(b inputs.Blocker) bool { return b.State == "closed" }) {
		lead = "Waiting will not help: "
	}
	return lead + report.Escape(cmp.Or(strings.Join(news, "; "), "nothing blocks it any more")) + "."
}

// revivalWords is the paragraph that ends the comment after a wait, or "".
func (p *pass) revivalWords() string {
	revived := p.memory.Revived
	switch {
	case revived.Words == "":
		return ""
	case revived.Head != p.Input.PR.HeadSHA:
	case p.Input.Bot.Format == renovate:
		revived.Words += " The label `" + renovateRebase + "` asks Renovate to rebase it."
	case p.Input.Bot.Format == dependabot && !p.mayCommand():
		revived.Words += " Dependabot takes no commands from an App, so to have it rebased and tested again, comment `" + dependabotRebase + "`."
	}
	return "\n" + revived.Words
}

// mayCommand reports whether Dependabot would obey regate's account.
func (p *pass) mayCommand() bool { return !strings.HasSuffix(p.Pull.Viewer, "[bot]") }

// askForRebase comes before the comment, which remembers that the wait was seen to end.
func (p *pass) askForRebase(ctx context.Context) error {
	asked := slices.ContainsFunc(p.Snapshot.Comments, func(c inputs.RawComment) bool {
		return c.User.Login == p.Pull.Viewer && c.Body == dependabotRebase && c.CreatedAt.After(p.lastEvent("reopened"))
	})
	switch format := p.Input.Bot.Format; {
	case p.rebase && format == renovate && !p.labelled(renovateRebase):
		return p.try(actRebase, "with the label "+renovateRebase, func() error { return p.Client.AddLabels(ctx, p.Ref, renovateRebase) })
	case p.rebase && format == dependabot && p.mayCommand() && !asked:
		return p.try(actRebase, "with a comment", func() error {
			_, err := p.Client.CreateComment(ctx, p.Ref, dependabotRebase)
			return err
		})
	}
	return nil
}

// lastEvent is when such an event last happened, or the push of the head if that is later.
func (p *pass) lastEvent(name string) time.Time {
	last := p.Input.PR.PushedAt
	for _, event := range p.Snapshot.Timeline {
		if event.Event == name && event.CreatedAt.After(last) {
			last = event.CreatedAt
		}
	}
	return last
}

// recordReopening completes the record of a run that was killed just after it reopened the pull request.
func (p *pass) recordReopening(ctx context.Context) error {
	if p.Store == nil || p.DryRun || slices.ContainsFunc(p.Actions, func(a audit.Action) bool { return a.Kind == actReopen }) {
		return nil
	}
	steps, err := p.history(ctx)
	if err != nil || len(steps) == 0 || !slices.Contains(steps[len(steps)-1].Unfinished(), actReopen) {
		return err
	}
	return p.Store.Append(ctx, steps[len(steps)-1].Record, audit.Action{Kind: actReopen, Detail: "found reopened by a later run"})
}
