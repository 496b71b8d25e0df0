package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/shown"
	"github.com/regate-dev/regate/internal/subset"
)

// Open plans for an open pull request.
type Open struct {
	Facts
	// Digest is that of the pull request's outline. Volatile means that the
	// Decision can change while it does not.
	Digest   string
	Volatile bool
	// HeldReports and CleanReports are the report files that later runs must know to hold the head, and not to.
	HeldReports, CleanReports []string
	// Page is what the status links to; the pull request if empty.
	Page string
	// Landing is set if the merge queue wants a member of a batch merged now.
	Landing *Landing
}

// wanted is what the Decision wants GitHub to show.
type wanted struct {
	Open
	status   pull.Status
	memory   inputs.RawMemory
	final    Action
	queueing Queueing
	// labels are to be there, and unlabels are not.
	labels, unlabels []string
	approve, rebase  bool
	// obstacle is what keeps regate from acting, short of a refusal, and evidence is its page.
	obstacle, evidence string
}

// A handler compares one kind of thing that is wanted with what is shown.
type handler func(*wanted) []Action

// The comment remembers which labels are regate's and that a wait has ended. So
// it is written after those labels are removed and before they are added.
var (
	beforeComment = []handler{(*wanted).dequeue, (*wanted).removeLabels, (*wanted).askForRebase}
	afterComment  = []handler{
		(*wanted).addLabels, (*wanted).ruleComments, (*wanted).requestReviews, (*wanted).assign,
		(*wanted).dismissReviews, (*wanted).giveApproval, (*wanted).markClosed,
	}
)

func (w *wanted) actionsOf(handlers []handler) (actions []Action) {
	for _, handle := range handlers {
		actions = append(actions, handle(w)...)
	}
	return actions
}

func (o Open) wanted() *wanted {
	w := &wanted{Open: o}
	// Each merge makes the others' mergeability unknown for a moment. Beside another hold, that is not shown.
	if rest := subset.Without(o.Decision.Findings, o.awaitsMergeability); slices.ContainsFunc(rest, holdsDespiteApproval) {
		w.Decision.Findings = rest
	}
	// At a shared head only the status remembers the held reports. A copy in one
	// pull request's comment would outlast a clean run on another.
	if len(o.HeldReports) > 0 && len(o.Input.Merging.SharedHead) == 0 {
		w.memory.Reports = inputs.RawHeldReports{HeadSHA: o.Input.PR.HeadSHA, Names: o.HeldReports}
	}
	w.wantStatus()
	w.wantLabels()
	w.wantApproval()
	w.wantFinal()
	w.wantWait()
	// A refusal stays in the comment while its action is tried again.
	if w.unfinished() {
		w.memory.Refusal = o.Snapshot.Memory.Refusal
	}
	w.wantLink()
	return w
}

// unfinished reports whether more than the status and the comment is to be written.
func (w *wanted) unfinished() bool {
	return w.final.Kind != "" || len(w.actionsOf(beforeComment))+len(w.actionsOf(afterComment)) > 0
}

// Plan puts the status first, so that a green one is withdrawn whatever fails after it.
func (o Open) Plan() Plan {
	w := o.wanted()
	actions := slices.Concat(w.actionsOf(beforeComment), w.comment(shown.Comments(o.Snapshot)), w.actionsOf(afterComment))
	shownStatus := shown.Status(o.Snapshot.Statuses)
	p := Plan{
		Status: w.status, Actions: slices.Concat(w.postStatus(shownStatus, actions), actions), Final: w.final,
		Provisional: w.unfinished() && w.final.Kind == "",
		Record:      true, Repeats: w.memory.Refusal != "" && SameStatus(shownStatus, w.status),
		Obstacle: cmp.Or(w.obstacle, w.memory.Refusal), Queue: w.queueing, Retry: o.retry(),
	}
	if w.approve {
		p.Intents = append(p.Intents, Approve)
	}
	if w.final.Kind != "" {
		p.Intents = append(p.Intents, w.final.Kind)
	}
	return p
}

// FollowUp puts the refusal of these actions in the comment, in place of the
// last run's, and tidies up after a merge or a close.
func (o Open) FollowUp(tried []Tried) Plan {
	w := o.wanted()
	w.memory.Refusal = ""
	posted := shown.Status(o.Snapshot.Statuses)
	for _, t := range tried {
		if t.Refusal != "" && t.OnRefusal != Warn {
			w.memory.Refusal = RefusalWords(t.Refusal)
			if t.Kind == UpdateBranch && t.Forbidden {
				w.memory.Refusal += `. A person can press "Update branch" instead`
			}
		}
		if t.Kind == Status {
			posted = inputs.RawStatus{State: t.Status.State, Description: t.Status.Description, TargetURL: t.Status.TargetURL}
		}
	}
	var actions []Action
	if Made(tried, Merge) {
		actions = o.deleteBranch()
	}
	if comment := w.comment(CommentsAfter(o.Snapshot, tried)); len(comment) > 0 {
		actions = slices.Concat(actions, w.postStatus(posted, comment), comment)
	}
	if Made(tried, Merge) || Made(tried, Close) {
		actions = append(actions, removeStamp(w.status)...)
	}
	return Plan{Actions: actions, Obstacle: cmp.Or(w.obstacle, w.memory.Refusal)}
}

// IsCurrent reports whether a fresh read, whose outline has that digest, shows the
// facts that were judged, and the status and the comment that the plan has left.
func (o Open) IsCurrent(digest string, fresh *inputs.Snapshot, status pull.Status, tried []Tried) bool {
	return digest == o.Digest && SameStatus(shown.Status(fresh.Statuses), status) &&
		slices.Equal(shown.Bodies(shown.CommentsBy(fresh, o.Snapshot.Account)), shown.Bodies(CommentsAfter(o.Snapshot, tried)))
}

// ForgottenReports returns the report files that hold the head by the history of
// its statuses, and that this plan does not know of: it has overwritten a faster run.
func (o Open) ForgottenReports(statuses []inputs.RawStatus) []string {
	return slices.DeleteFunc(shown.HeldReports(statuses), func(name string) bool {
		return slices.Contains(o.HeldReports, name) || slices.Contains(o.CleanReports, name)
	})
}

// retry asks for another run if nothing holds but the time, or GitHub's working out of the mergeability.
func (o Open) retry() (retry pull.Retry) {
	for _, finding := range o.Decision.Findings {
		next := pull.Retry{At: finding.Until.Add(time.Second)}
		switch {
		case !finding.Blocks():
			continue
		case o.awaitsMergeability(finding):
			next = pull.PollAfter(o.Input.Now)
		case finding.Until.IsZero():
			return pull.Retry{}
		}
		if next.At.After(retry.At) {
			retry = next
		}
	}
	return retry
}

func (o Open) awaitsMergeability(f engine.Finding) bool {
	return f.Rule == "pr.conflict" && o.Input.PR.Mergeability == "unknown"
}

// firstObstacle returns the finding that keeps regate from merging, if there is one.
func firstObstacle(d engine.Decision) (engine.Finding, bool) {
	for _, finding := range d.Findings {
		if finding.Obstacle {
			return finding, true
		}
	}
	return engine.Finding{}, false
}

// asSentences turns a finding's message and remedy into running text.
func asSentences(f engine.Finding) string {
	return strings.TrimSpace(strings.ToUpper(f.Message[:1]) + strings.TrimSuffix(f.Message[1:], ".") + ". " + f.Remedy)
}
