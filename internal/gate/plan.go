package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/judge"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/text"
)

// plan is what a decision asks for that GitHub does not show yet.
type plan struct {
	// facts is the digest of what was read.
	facts            string
	label, unlabel   []string
	approve, dequeue bool
	dismiss          []int64
	// final is the kind of the action that ends the pass, if any.
	final string
	// hindrance is why there is none although the decision asks for a merge.
	// refusal is what GitHub refused in this pass.
	hindrance, refusal string
	memory             memory
	waitPlan
}

func (p *pass) makePlan(ctx context.Context) (err error) {
	if p.facts, err = p.factsDigest(ctx, p.Pull); err != nil {
		return err
	}
	earlier := p.comments.memory()
	p.planLabels(earlier.Labels)
	p.planReview()
	if p.Status, err = p.sharedStatus(ctx); err != nil {
		return err
	}
	// The group's commit may be green already, and would take the pull request along.
	p.dequeue = p.Pull.Queued && p.Status.State != stateSuccess
	shared := p.Status.Description
	switch {
	case p.Decision.Verdict == engine.VerdictClose:
		p.final = actClose
	case p.Decision.AutoMerge && p.Status.State == stateSuccess:
		if free, err := p.freeToMerge(ctx); err != nil {
			return err
		} else if free {
			p.planMerge()
		}
	}
	if err := p.planQueue(ctx); err != nil {
		return err
	}
	if len(p.Pull.SharesHead) > 0 {
		p.Status.Description = shared // or each would overwrite the other's
	}
	if err := p.planWait(ctx, earlier); err != nil {
		return err
	}
	// A refusal stays in the comment while its action is tried again.
	if p.unfinished() {
		p.memory.Refusal = earlier.Refusal
	}
	p.Obstacle = p.obstacle()
	p.stampStatus()
	return nil
}

// unfinished reports whether more than the status and the comment is to be written.
func (p *plan) unfinished() bool {
	return p.final != "" || p.approve || p.dequeue || len(p.label)+len(p.unlabel)+len(p.dismiss) > 0
}

func (p *plan) obstacle() string {
	return cmp.Or(p.hindrance, p.memory.Refusal)
}

// planLabels adds what findings ask for. It takes off what it set for a hold that has ended.
func (p *pass) planLabels(setEarlier []string) {
	var wanted []string
	for _, finding := range p.Decision.Findings {
		for _, name := range finding.Labels {
			missing := !text.ContainsFold(p.Input.PR.Labels, name)
			if missing && !text.ContainsFold(wanted, name) {
				p.label = append(p.label, name)
			}
			if finding.Blocks() && (missing || text.ContainsFold(setEarlier, name)) && !text.ContainsFold(p.memory.Labels, name) {
				p.memory.Labels = append(p.memory.Labels, name)
			}
			wanted = append(wanted, name)
		}
	}
	for _, name := range setEarlier {
		if !text.ContainsFold(wanted, name) && text.ContainsFold(p.Input.PR.Labels, name) {
			p.unlabel = append(p.unlabel, name)
		}
	}
}

// planReview approves when only that is missing, and takes an approval back
// once no rule allows the pull request.
func (p *pass) planReview() {
	p.approve = p.Decision.Verdict == engine.VerdictHold && !slices.ContainsFunc(p.Decision.Findings, func(f engine.Finding) bool {
		return f.Blocks() && !f.Approve
	})
	for _, review := range p.Snapshot.Reviews {
		if review.User.Login != p.Pull.Viewer || !own.Text(review.Body) {
			continue
		}
		if p.approve && review.State == "DISMISSED" && review.CommitID == p.Input.PR.HeadSHA && !p.retriedSince(review.SubmittedAt) {
			p.approve, p.hindrance = false, "Its approval of this commit was dismissed. Approve it yourself, or comment `/regate retry`."
		}
		if review.State != "APPROVED" {
			continue
		}
		p.approve = p.approve && review.CommitID != p.Input.PR.HeadSHA
		if !hasEffect(p.Decision, engine.EffectAllow) && len(p.Input.Unknown) == 0 {
			p.dismiss = append(p.dismiss, review.ID)
		}
	}
}

// freeToMerge reports whether merging the pull request would harm no other.
func (p *pass) freeToMerge(ctx context.Context) (_ bool, err error) {
	// GitHub would merge a stack's lower pull requests too, with no way to pin their
	// heads. In a stack made by hand, the one below would get a new head to review.
	pr, below := p.Input.PR, p.Pull.Below
	if len(below) == 0 && pr.BaseRef != pr.DefaultBranch && !pr.TrustedBot {
		if below, err = p.Client.FindByBranch(ctx, p.Ref.Repo, p.Ref.Repo.Owner, pr.BaseRef); err != nil {
			return false, err
		}
	}
	if len(below) > 0 {
		p.Status.Description = fmt.Sprintf("May merge, after #%d below it in the stack", below[len(below)-1].Number)
		return false, nil
	}
	if !slices.ContainsFunc(p.Input.Files, editsPolicy) {
		return true, nil
	}
	source, err := p.proposed(ctx, *p.Result)
	if err == nil {
		_, err = engine.Load(source)
	}
	if err != nil && !judge.Passing(err) {
		p.hindrance = "It is not merged, because its settings or policies could not be loaded, and would then hold every pull request: " + err.Error()
		return false, nil
	}
	return true, err
}

func (p *pass) planMerge() {
	pull, settings := p.Pull, p.Settings.Merge
	switch {
	case pull.Queued:
		p.Status.Description = "May merge: in the merge queue"
	case pull.HasQueue && p.ejected():
		p.Status.Description = "May merge, but it left the merge queue unmerged"
		p.hindrance = "It left the merge queue unmerged. Push a fix, or comment `/regate retry` to queue it again."
	case pull.HasQueue:
		p.final = actEnqueue
	case pull.MergeState == "behind" && settings.UpdateBranch:
		p.final = actUpdateBranch
	case pull.MergeState == "behind":
		p.hindrance = "The branch rules want it up to date with its base. Update the branch, or set `merge.update_branch: true`."
	case p.method() == "":
		p.hindrance = fmt.Sprintf("`merge.method` is %s, and the repository and its branch rules allow only: %s.", settings.Method, strings.Join(pull.Methods, ", "))
	default:
		p.final = actMerge
	}
}

// ejected keeps a head that fails in the merge queue from going round for ever.
func (p *pass) ejected() bool {
	return slices.ContainsFunc(p.Snapshot.Timeline, func(e inputs.RawEvent) bool {
		return e.Event == "removed_from_merge_queue" && e.Actor.Login != p.Pull.Viewer &&
			e.CreatedAt.After(p.Input.PR.PushedAt) && !p.retriedSince(e.CreatedAt)
	})
}

func (p *pass) retriedSince(at time.Time) bool {
	return slices.ContainsFunc(p.Input.Commands, func(c inputs.Command) bool { return c.Name == "retry" && c.CreatedAt.After(at) })
}

func (p *pass) method() string {
	for _, method := range p.Pull.Methods {
		if wanted := string(p.Settings.Merge.Method); wanted == "auto" || wanted == method {
			return method
		}
	}
	return ""
}

// sharedStatus is the worst status of the pull requests at this head, since a
// status belongs to the commit.
func (p *pass) sharedStatus(ctx context.Context) (github.Status, error) {
	if len(p.Pull.SharesHead) == 0 {
		return statusOf(p.Decision), nil
	}
	others, err := p.decideAll(ctx, p.Ref.Repo, p.Pull.SharesHead)
	return worstStatus(append(others, *p.Result)), err
}

// decideAll decides those of the pull requests that are open, and records nothing.
func (g *Gate) decideAll(ctx context.Context, repo github.Repo, numbers []int) (results []Result, err error) {
	for _, number := range numbers {
		r := Result{Ref: github.PullRef{Repo: repo, Number: number}}
		if r.Subject, err = g.Open(ctx, r.Ref); err != nil {
			return nil, err
		}
		if r.Decision, err = r.Engine.Decide(ctx, r.Input); err != nil {
			return nil, err
		}
		if r.Status = statusOf(r.Decision); r.Input.PR.State == "open" {
			results = append(results, r)
		}
	}
	return results, nil
}
