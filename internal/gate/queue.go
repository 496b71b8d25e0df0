package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/report"
)

// This file is a pass's part in the merge queue: it shows the pull request's
// place instead of merging it. queue_advance.go moves the queue.

// queueing is what a pass found of a pull request and the queue.
type queueing struct {
	// wanted means that it belongs in the queue, and due that the stored queue does not yet agree.
	wanted, due bool
	shown       notice
	// listed is its head in the stored queues, if the pass looked.
	looked bool
	listed string
}

// notice is what a member is told. It is zero for any other pull request.
type notice struct{ Description, Problem, URL string }

// landing lets one pass merge a member of a batch that has passed.
type landing struct {
	queue.Pull
	// tip is where the branch base must be.
	base, tip string
	batch     []queue.Pull
}

// placesShown keeps each landing from rewriting the statuses of all of a long queue.
const placesShown = 20

// startsNoCI reports whether the token is GITHUB_TOKEN, whose pushes start no workflow.
func startsNoCI(pull *github.Pull) bool {
	return pull.Viewer == "github-actions[bot]"
}

// planQueue takes over a plan to merge.
func (p *pass) planQueue(ctx context.Context) error {
	p.queueing = queueing{}
	if !p.Settings.Queue.Enabled {
		return nil
	}
	stored, err := p.storedQueues(ctx, p.Ref.Repo)
	if err != nil {
		return err
	}
	member, base := p.member(), p.Input.PR.BaseRef
	p.queueing = queueing{shown: stored.notices[member.Number], looked: true, listed: listedHead(stored.state, member.Number)}
	if p.final != actMerge {
		p.queueing.due = !startsNoCI(p.Pull) && !p.unsure() && len(mustLeave(stored.state, member.Pull)) > 0
		if p.hindrance != "" && p.Pull.MergeState == "behind" {
			p.hindrance += " With that rule no batch can land whole. The queue tests against the base's tip, so turn the rule off."
		}
		return nil
	}
	p.final = ""
	switch q := stored.state[base]; {
	case startsNoCI(p.Pull):
		p.Status.Description = "May merge, but the queue needs an App's token"
		p.hindrance = "The queue cannot test it, because pushes made with `GITHUB_TOKEN` start no CI. Give regate a GitHub App's token, or set `queue.enabled: false`."
	case stored.damage != nil:
		p.Status.Description = "May merge, but the queue cannot be read"
		p.hindrance = stored.damage.Error() + "."
	case q == nil || !q.Has(member):
		p.queueing.wanted, p.queueing.due = true, true
		p.Status.Description = "May merge: joining the queue"
	default:
		p.queueing.wanted = true
		p.Status.Description = github.FitDescription(p.queueing.shown.Description)
		p.hindrance = p.queueing.shown.Problem
	}
	if l := p.landing; l != nil && p.queueing.wanted && l.Pull == member.Pull && l.base == base && l.tip == p.Pull.BaseTip {
		p.final = actMerge
	}
	return nil
}

// landsOn reports whether the base is still where a member that is about to merge needs it.
func (p *pass) landsOn(pull *github.Pull) bool {
	return p.landing == nil || p.final != actMerge || p.landing.tip == pull.BaseTip
}

// queueLink ends the comment of a member whose problem has evidence.
func (p *pass) queueLink() string {
	if shown := p.queueing.shown; shown.URL != "" && shown.Problem == p.hindrance {
		return "\n" + report.Link("The run that failed", shown.URL) + "\n"
	}
	return ""
}

// queueFacts is the queue's share of a stamp.
func (g *Gate) queueFacts(ctx context.Context, pull *github.Pull, enabled bool) (string, error) {
	if !enabled {
		return "", nil
	}
	stored, err := g.storedQueues(ctx, pull.Ref.Repo)
	if err != nil {
		return "", err
	}
	return fmt.Sprint(stored.notices[pull.Ref.Number], stored.damage), nil
}

func noticesOf(state queue.State) map[int]notice {
	notices := map[int]notice{}
	for base := range state {
		for _, place := range state.Places(base) {
			n := notice{Description: fmt.Sprintf("May merge: place %d in the queue", place.Place)}
			switch {
			case place.Place == 0:
				n.Description = "May merge, but is out of the queue"
			case place.Place > placesShown && place.Batch == 0:
				n.Description = fmt.Sprintf("May merge: in the queue, behind %d or more", placesShown)
			}
			if place.Detail != "" {
				n.Description += "; " + place.Detail
			}
			// One comment is enough to tell of a pause.
			if place.Place <= 1 {
				n.Problem, n.URL = place.Problem, place.URL
			}
			notices[place.Number] = n
		}
	}
	return notices
}

func (r *Result) member() queue.Member {
	pr := r.Input.PR
	m := queue.Member{Pull: queue.Pull{Number: pr.Number, Head: pr.HeadSHA}, Priority: r.Decision.Priority, Alone: r.Decision.Alone, Opened: pr.CreatedAt}
	for _, command := range r.Input.Commands {
		if command.Name == "retry" && command.CreatedAt.After(m.Retry) {
			m.Retry = command.CreatedAt
		}
	}
	return m
}

// unsure reports whether a pull request may be held only because GitHub did not
// answer in full. After each merge it forgets whether the others are mergeable.
func (r *Result) unsure() bool {
	if r.Err != nil || r.Input == nil {
		return true
	}
	return r.Input.PR.State == "open" && !r.queueing.wanted && (r.Input.PR.Mergeability == "unknown" || len(r.Input.Unknown) > 0)
}

// listedHead is empty for a pull request that is in no queue.
func listedHead(state queue.State, number int) string {
	for _, base := range state.Bases() {
		if m := state[base].Member(number); m != nil {
			return m.Head
		}
	}
	return ""
}

// mustLeave lists the queues that an open pull request leaves when it is held.
// One that is out stays listed, or to be held for a moment would clear its head.
func mustLeave(state queue.State, pull queue.Pull) []string {
	return slices.DeleteFunc(state.Bases(), func(base string) bool {
		m := state[base].Member(pull.Number)
		return m == nil || (m.Out.Cause != "" && m.Head == pull.Head)
	})
}

// prepareLanding words a member's merge, and looks at the base one last time:
// GitHub can pin a merge's head, but not its base.
func (p *pass) prepareLanding(ctx context.Context, request *github.Merge, values map[string]string) error {
	if p.landing == nil {
		return nil
	}
	parts := []string{fmt.Sprintf("Automatic merge by regate (batch tested with PRs %s)", queue.List(p.landing.batch)), request.Message}
	if note := values["release_note"]; !strings.Contains(request.Message, note) {
		parts = append(parts, "Release note: "+inertNote(note))
	}
	if id := values["record"]; !strings.Contains(request.Message, id) {
		parts = append(parts, "Regate-Record: "+id)
	}
	request.Message = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
	tip, err := p.Client.Tip(ctx, p.Ref.Repo, p.landing.base)
	if err == nil && tip != p.landing.tip {
		return github.ErrMoved
	}
	return err
}

var skipDirective = lazy.New(`(?i)\[((?:skip|no) ci|ci skip|skip actions|actions skip)\]`)

// inertNote keeps a release note from turning off the base's CI, and its lines from passing for trailers.
func inertNote(note string) string {
	return strings.ReplaceAll(skipDirective().ReplaceAllString(note, "($1)"), "\n", "\n  ")
}
