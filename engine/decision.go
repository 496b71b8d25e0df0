package engine

import "time"

// Verdict is what is to become of a pull request.
type Verdict string

// The verdicts.
const (
	VerdictMerge Verdict = "merge"
	VerdictHold  Verdict = "hold"
	VerdictClose Verdict = "close"
)

// Effect is what a finding does to the verdict.
type Effect string

// The effects. Any close wins, then any hold, then any allow.
const (
	EffectClose Effect = "close"
	EffectHold  Effect = "hold"
	EffectAllow Effect = "allow"
	EffectWarn  Effect = "warn"
)

// Decision is the answer for one pull request at one commit.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// AutoMerge is whether regate itself merges it. It implies VerdictMerge.
	AutoMerge bool `json:"auto_merge"`
	// Priority and Alone are for the merge queue: the highest priority of any
	// finding, and whether any wants the pull request tested by itself.
	Priority   int    `json:"priority,omitzero"`
	Alone      bool   `json:"alone,omitzero"`
	Repository string `json:"repository"`
	Number     int    `json:"number"`
	HeadSHA    string `json:"head_sha"`
	// Policy is the digest of the Rego and the settings in force.
	Policy string `json:"policy"`
	// Findings are in the order of the effects above, then of their rules' ids.
	Findings []Finding `json:"findings"`

	// Method is the merge method that the findings agree on. If it is empty, the
	// setting merge.method applies.
	Method string `json:"method,omitzero"`

	// The rest sums up what the findings ask for. It is empty unless the pull
	// request is open and the verdict is not to close it.

	// Reviewers are the logins and teams, as org/team, to request now. Nobody is
	// among them who worked on it, has reviewed it, or was requested before.
	Reviewers []string `json:"reviewers,omitzero"`
	// Assignees are the logins to assign now. Nobody is assigned a second time.
	Assignees []string `json:"assignees,omitzero"`
	// RemoveLabels are the labels to take off now, as the pull request spells them.
	RemoveLabels []string `json:"remove_labels,omitzero"`
	// TemporaryLabels are the labels to have for now, whether or not they are set.
	// One that regate set comes off when it is no longer listed.
	TemporaryLabels []string `json:"temporary_labels,omitzero"`
	// Comments are the rules' own comments, whether or not they have been posted.
	Comments []Comment `json:"comments,omitzero"`
	// DismissReviews are the reviews to dismiss now.
	DismissReviews []Dismissal `json:"dismiss_reviews,omitzero"`
	// UpdateBranch is whether to merge the base into the head now. It is false if
	// regate is to merge the pull request, where merge.update_branch applies.
	UpdateBranch bool `json:"update_branch,omitzero"`
}

// Comment is a rule's own comment. A pull request gets at most one for each Rule.
type Comment struct {
	Rule string `json:"rule"`
	// Text may quote the pull request, so it needs escaping as a remedy does.
	Text string `json:"text"`
}

// Dismissal is a review of an earlier change that is to be dismissed.
type Dismissal struct {
	// ID is GitHub's id of the review.
	ID     int64  `json:"id"`
	Author string `json:"author"`
	// Message is the reason to give.
	Message string `json:"message"`
}

// Finding is one thing that a rule says.
type Finding struct {
	Rule    string `json:"rule"`
	Effect  Effect `json:"effect"`
	Message string `json:"message"`
	// Remedy says what would release a hold.
	Remedy string `json:"remedy,omitzero"`
	// File, Line and URL point at the evidence.
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
	URL  string `json:"url,omitzero"`
	// Labels are to be set on the pull request.
	Labels []string `json:"labels,omitzero"`
	// Auto marks an allow that is safe to merge with nobody looking.
	Auto bool `json:"auto,omitzero"`
	// Priority moves the pull request ahead in the merge queue, or back if it is
	// negative. Alone keeps it out of other pull requests' batches.
	Priority int  `json:"priority,omitzero"`
	Alone    bool `json:"alone,omitzero"`
	// Pending marks a hold that time, CI or a review will release.
	Pending bool `json:"pending,omitzero"`
	// Quiet marks a finding that is no reason to comment.
	Quiet bool `json:"quiet,omitzero"`
	// Until is when time alone will release a hold, if that is known.
	Until time.Time `json:"until,omitzero"`
	// Approve marks a hold that regate may release with its own approval.
	Approve bool `json:"approve,omitzero"`
	// Blocker is the target, among the Input's blockers, that a hold or a close is
	// for. A pull request closed for one comes back when no finding has one.
	Blocker string `json:"blocker,omitzero"`
	// Reopen marks a hold for a blocker that waiting will not release, and that
	// therefore does not keep a pull request closed.
	Reopen bool `json:"reopen,omitzero"`
	// Obstacle marks a warning of regate's own that keeps it from merging by itself.
	Obstacle bool `json:"obstacle,omitzero"`
	// Waiver is set on a hold or close that a waiver turned into a warning.
	Waiver *Waiver `json:"waiver,omitzero"`
	// Method is how to merge the pull request: squash, merge or rebase.
	Method string `json:"method,omitzero"`
	// Reviewers, as logins or org/team, are to be requested, and Assignees assigned.
	Reviewers []string `json:"reviewers,omitzero"`
	Assignees []string `json:"assignees,omitzero"`
	// RemoveLabels are to be taken off. TemporaryLabels are to be set, and taken
	// off again when no finding has them.
	RemoveLabels    []string `json:"remove_labels,omitzero"`
	TemporaryLabels []string `json:"temporary_labels,omitzero"`
	// Comment is to be posted as a comment of its own, once for its rule.
	Comment string `json:"comment,omitzero"`
	// DismissReviews names the states, of approved and changes_requested, in which
	// a review of an earlier change is to be dismissed.
	DismissReviews []string `json:"dismiss_reviews,omitzero"`
	// UpdateBranch asks for the base to be merged into a head that is behind it.
	UpdateBranch bool `json:"update_branch,omitzero"`
}

// Waiver is a /regate waive command that counted.
type Waiver struct {
	By     string `json:"by"`
	Reason string `json:"reason"`
	URL    string `json:"url,omitzero"`
}

// Blocks reports whether the finding keeps the pull request from merging.
func (f Finding) Blocks() bool {
	return f.Effect == EffectHold || f.Effect == EffectClose
}
