package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
)

// A merged or closed pull request keeps its stamp until all is done that follows
// from its end. That is how a sweep finds the run that was killed after its
// merge, and the merge that somebody else made.

// looseEnds reports whether a pull request with these statuses has ended with work left.
func (g *Gate) looseEnds(merged bool, statuses []inputs.RawStatus) bool {
	stamp := stampOf(ownStatus(statuses).TargetURL)
	return strings.HasSuffix(stamp, retryMark) || (stamp != "" && merged && g.Store != nil)
}

// endedWithLooseEnds lists them for a sweep. A failure only puts them off.
func (g *Gate) endedWithLooseEnds(ctx context.Context, repo github.Repo) (refs []github.PullRef) {
	ended, err := g.Client.RecentlyEnded(ctx, repo)
	if err != nil {
		g.Log.Warn(err)
	}
	for _, pull := range ended {
		if g.looseEnds(pull.Merged, pull.Statuses) {
			refs = append(refs, github.PullRef{Repo: repo, Number: pull.Number})
		}
	}
	return refs
}

// tieUp is the pass over a pull request that is no longer open.
func (p *pass) tieUp(ctx context.Context) error {
	merged, shown := p.Input.PR.State == "merged", ownStatus(p.Snapshot.Statuses)
	if err := p.dropDuplicates(ctx); err != nil {
		return err
	}
	// The status of a head that an open pull request has too is that one's.
	if !p.looseEnds(merged, p.Snapshot.Statuses) || len(p.Pull.SharesHead) > 0 {
		return nil
	}
	p.ended, p.Status = true, newStatus(shown.State, shown.Description)
	p.Status.TargetURL = shown.TargetURL
	if merged && strings.HasSuffix(shown.TargetURL, retryMark) {
		if err := p.deleteBranch(ctx); err != nil {
			return err
		}
	}
	if p.Store == nil || p.DryRun {
		return nil
	}
	return p.recordEnd(ctx, merged)
}

func (p *pass) recordEnd(ctx context.Context, merged bool) error {
	steps, err := p.history(ctx)
	steps = slices.DeleteFunc(steps, func(s audit.Step) bool { return s.Pull.HeadSHA != p.Input.PR.HeadSHA })
	if err != nil || len(steps) == 0 {
		return err
	}
	step := steps[len(steps)-1]
	for _, earlier := range steps {
		if _, ok := earlier.Merge(); ok {
			// A slower run may have posted its older status over this one's.
			step, p.Status.State, p.Status.Description = earlier, statusOf(earlier.Decision).State, statusOf(earlier.Decision).Description
		}
	}
	p.record = step.Record
	action := audit.Action{Kind: actClose, Time: p.Pull.ClosedAt, Detail: "found afterwards"}
	if merged {
		action = audit.FoundMerge(p.Snapshot.PullRequest)
	}
	recorded := slices.ContainsFunc(step.Done, func(d audit.Done) bool { return d.Kind == action.Kind && d.Error == "" })
	if !recorded && (merged || slices.Contains(step.Intents, actClose)) {
		p.unrecorded = append(p.unrecorded, action)
	}
	return nil
}

// signOff takes the stamp off, once the end is on record. Nobody needs to hear of that.
func (p *pass) signOff(ctx context.Context) error {
	link, _, stamped := strings.Cut(p.Status.TargetURL, stampPrefix)
	if !p.ended || !stamped || p.DryRun {
		return nil
	}
	p.Status.TargetURL = link
	return p.Client.SetStatus(ctx, p.Ref.Repo, p.Input.PR.HeadSHA, p.Status)
}
