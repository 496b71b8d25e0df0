package inputs

import "time"

// Snapshot holds the raw facts about one pull request. Its lists use the field
// names of GitHub's REST API. A nil list is unknown; an empty list is none.
type Snapshot struct {
	Version int `json:"version"`
	// Now is the time of gathering, the only clock that a policy sees.
	Now         time.Time `json:"now"`
	PullRequest RawPull   `json:"pull_request"`

	// Files, or else Diff, one unified git diff, gives the change.
	Files []RawFile `json:"files,omitzero"`
	Diff  *string   `json:"diff,omitzero"`

	Commits   []RawCommit   `json:"commits,omitzero"`
	Reviews   []RawReview   `json:"reviews,omitzero"`
	Comments  []RawComment  `json:"comments,omitzero"`
	CheckRuns []RawCheckRun `json:"check_runs,omitzero"`
	Statuses  []RawStatus   `json:"statuses,omitzero"`
	Timeline  []RawEvent    `json:"timeline,omitzero"`
	// Permissions maps a login to admin, maintain, write, triage, read or none.
	// An absent login has none.
	Permissions map[string]string `json:"permissions,omitzero"`

	// The rest is optional: leaving it out does not hold a pull request, unless
	// a setting asks for it.

	// RequiredChecks are the names that the base's branch rules require.
	RequiredChecks []string `json:"required_checks,omitzero"`
	// ReviewDecision is GitHub's own reviewDecision.
	ReviewDecision string           `json:"review_decision,omitzero"`
	WorkflowRuns   []RawWorkflowRun `json:"workflow_runs,omitzero"`
	// HeadSeenAt is when GitHub saw the head arrive: its first check suite or
	// status, or the push itself. Lists of the latest attempts cannot show that.
	HeadSeenAt time.Time `json:"head_seen_at,omitzero"`
	// OwnJob names the Actions job that gathered the snapshot, which must not
	// wait for itself.
	OwnJob  RawJob      `json:"own_job,omitzero"`
	Threads []RawThread `json:"threads,omitzero"`
	// CodeOwners is the text of the base's CODEOWNERS file.
	CodeOwners string `json:"code_owners,omitzero"`
	// Teams maps "org/team", and Organizations "org", to those of its members who
	// take part in the pull request. An absent key is unknown.
	Teams         map[string][]string `json:"teams,omitzero"`
	Organizations map[string][]string `json:"organizations,omitzero"`
	// BehindBy is the number of the base's commits that the head lacks.
	BehindBy *int `json:"behind_by,omitzero"`
	// DiffDigests identify the pull request's own diff at the head and at earlier
	// heads, by commit. An entry is zero if that diff could not be read.
	DiffDigests map[string]RawDiffDigest `json:"diff_digests,omitzero"`
	// Pushes are the latest updates of the head branch.
	Pushes  []RawPush   `json:"pushes,omitzero"`
	Reports []RawReport `json:"reports,omitzero"`
	// Upstream maps a blocker's target to its state. A failed look-up leaves
	// the key out.
	Upstream map[string]RawUpstream `json:"upstream,omitzero"`
	// EarlierCloses are the repository's pull requests that regate closed for a
	// blocker, and that nobody has reopened since, with the blockers that still stand.
	EarlierCloses []RawClose `json:"earlier_closes,omitzero"`
	// Releases describes the updates' new versions.
	Releases []Release `json:"releases,omitzero"`
	// Account is the login under which regate acts.
	Account string     `json:"account,omitzero"`
	Merging RawMerging `json:"merging,omitzero"`
	Memory  RawMemory  `json:"memory,omitzero"`
	// Unknown says what could not be gathered, and why.
	Unknown []Unknown `json:"unknown,omitzero"`
}

// RawUser is an account. It is zero for a deleted one, and for a commit whose
// address belongs to none.
type RawUser struct {
	Login string `json:"login"`
	// Type is Bot for an App's account.
	Type string `json:"type,omitzero"`
}

// RawPull is the REST pull request.
type RawPull struct {
	Number  int        `json:"number"`
	State   string     `json:"state"`
	Draft   bool       `json:"draft"`
	Merged  bool       `json:"merged,omitzero"`
	Title   string     `json:"title"`
	Body    string     `json:"body"`
	User    RawUser    `json:"user"`
	HTMLURL string     `json:"html_url,omitzero"`
	Labels  []RawLabel `json:"labels,omitzero"`
	// Mergeable is nil until GitHub has worked it out.
	Mergeable *bool     `json:"mergeable"`
	Head      RawBranch `json:"head"`
	Base      RawBranch `json:"base"`
	// ChangedFiles and Commits show whether the snapshot's lists are whole.
	ChangedFiles       *int         `json:"changed_files,omitzero"`
	Commits            *int         `json:"commits,omitzero"`
	RequestedReviewers []RawUser    `json:"requested_reviewers,omitzero"`
	RequestedTeams     []RawTeam    `json:"requested_teams,omitzero"`
	Assignees          []RawUser    `json:"assignees,omitzero"`
	Milestone          RawMilestone `json:"milestone,omitzero"`
	Locked             bool         `json:"locked,omitzero"`
	UpdatedAt          time.Time    `json:"updated_at,omitzero"`
	CreatedAt          time.Time    `json:"created_at,omitzero"`
	// These count only if Merged: before that, REST names a test merge.
	MergeCommitSHA string    `json:"merge_commit_sha,omitzero"`
	MergedBy       RawUser   `json:"merged_by,omitzero"`
	MergedAt       time.Time `json:"merged_at,omitzero"`
}

// RawLabel is a label.
type RawLabel struct {
	Name string `json:"name"`
}

// RawMilestone is a milestone.
type RawMilestone struct {
	Title string `json:"title"`
}

// RawTeam is a team of the repository's owner.
type RawTeam struct {
	Slug string `json:"slug"`
}

// RawBranch is the head or the base of a pull request.
type RawBranch struct {
	SHA string `json:"sha"`
	Ref string `json:"ref"`
	// Repo is zero once a fork is deleted.
	Repo RawRepo `json:"repo,omitzero"`
}

// RawRepo is a repository.
type RawRepo struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch,omitzero"`
}

// RawFile is a changed file. GitHub gives no Patch for a binary or a large one.
type RawFile struct {
	Filename         string `json:"filename"`
	PreviousFilename string `json:"previous_filename,omitzero"`
	Status           string `json:"status"`
	Additions        int    `json:"additions"`
	Deletions        int    `json:"deletions"`
	Patch            string `json:"patch,omitzero"`
	// Content is the file's whole text at the head. It is gathered only for the paths that [WantedFiles] returns.
	Content string `json:"content,omitzero"`
}

// RawCommit is a commit of the pull request. Author and Committer are the
// accounts that own the commit's addresses, which anyone can claim.
type RawCommit struct {
	SHA       string       `json:"sha"`
	Author    RawUser      `json:"author,omitzero"`
	Committer RawUser      `json:"committer,omitzero"`
	Parents   []RawParent  `json:"parents,omitzero"`
	Commit    RawGitCommit `json:"commit"`
	// CoAuthors are the accounts that own the addresses of its Co-authored-by lines.
	CoAuthors []RawUser `json:"co_authors,omitzero"`
}

// RawParent is a parent of a commit.
type RawParent struct {
	SHA string `json:"sha"`
}

// RawGitCommit is the part of a commit that git stores.
type RawGitCommit struct {
	Message      string          `json:"message"`
	Author       RawGitUser      `json:"author,omitzero"`
	Committer    RawGitUser      `json:"committer"`
	Verification RawVerification `json:"verification"`
}

// RawGitUser is what a commit says of its author or committer.
type RawGitUser struct {
	Date  time.Time `json:"date,omitzero"`
	Email string    `json:"email,omitzero"`
}

// RawVerification vouches for a commit's committer, not its author.
type RawVerification struct {
	Verified bool `json:"verified"`
	// Signer is the login that owns the key. KeyID is a GPG key's id or an SSH key's fingerprint.
	Signer string `json:"signer,omitzero"`
	KeyID  string `json:"key_id,omitzero"`
}

// RawReview is a review.
type RawReview struct {
	ID          int64     `json:"id,omitzero"`
	User        RawUser   `json:"user"`
	State       string    `json:"state"`
	CommitID    string    `json:"commit_id"`
	Body        string    `json:"body,omitzero"`
	HTMLURL     string    `json:"html_url,omitzero"`
	SubmittedAt time.Time `json:"submitted_at,omitzero"`
	// EditedBy is the login of the last editor, if the text was edited.
	EditedBy string `json:"edited_by,omitzero"`
	// AuthorBody is as in [RawComment].
	AuthorBody string `json:"author_body,omitzero"`
}

// RawComment is an issue comment.
type RawComment struct {
	ID        int64     `json:"id,omitzero"`
	User      RawUser   `json:"user"`
	Body      string    `json:"body"`
	HTMLURL   string    `json:"html_url,omitzero"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	UpdatedAt time.Time `json:"updated_at,omitzero"`
	// EditedBy is the login of the last editor, if the comment was edited.
	EditedBy string `json:"edited_by,omitzero"`
	// AuthorBody is the text as a writer last left it, where an App or somebody
	// without write permission has edited that writer's comment since.
	AuthorBody string `json:"author_body,omitzero"`
}

// RawCheckSuite is a check suite.
type RawCheckSuite struct {
	ID int64 `json:"id"`
}

// RawApp is a GitHub App.
type RawApp struct {
	Slug string `json:"slug"`
}

// RawCheckRun is a check run. Workflow, Event and the two ids are set for an
// Actions job; the ids tell apart workflows of one name, and their runs.
type RawCheckRun struct {
	ID         int64         `json:"id,omitzero"`
	Name       string        `json:"name"`
	HeadSHA    string        `json:"head_sha,omitzero"`
	Status     string        `json:"status"`
	Conclusion string        `json:"conclusion,omitzero"`
	App        RawApp        `json:"app,omitzero"`
	CheckSuite RawCheckSuite `json:"check_suite,omitzero"`
	RunID      int64         `json:"run_id,omitzero"`
	WorkflowID int64         `json:"workflow_id,omitzero"`
	Workflow   string        `json:"workflow,omitzero"`
	Event      string        `json:"event,omitzero"`
	HTMLURL    string        `json:"html_url,omitzero"`
	StartedAt  time.Time     `json:"started_at,omitzero"`
}

// RawStatus is a commit status of the head.
type RawStatus struct {
	ID          int64     `json:"id,omitzero"`
	Context     string    `json:"context"`
	State       string    `json:"state"`
	Description string    `json:"description,omitzero"`
	TargetURL   string    `json:"target_url,omitzero"`
	Creator     RawUser   `json:"creator,omitzero"`
	CreatedAt   time.Time `json:"created_at,omitzero"`
}

// RawWorkflowRun is a run of an Actions workflow on the head.
type RawWorkflowRun struct {
	ID         int64     `json:"id,omitzero"`
	Name       string    `json:"name"`
	WorkflowID int64     `json:"workflow_id,omitzero"`
	Event      string    `json:"event"`
	HeadSHA    string    `json:"head_sha,omitzero"`
	Status     string    `json:"status"`
	Conclusion string    `json:"conclusion,omitzero"`
	HTMLURL    string    `json:"html_url,omitzero"`
	CreatedAt  time.Time `json:"created_at,omitzero"`
	Path       string    `json:"path,omitzero"`
}

// RawJob names an Actions job: its workflow, its check run's name and its run.
type RawJob struct {
	Workflow string `json:"workflow"`
	Name     string `json:"name"`
	RunID    int64  `json:"run_id"`
}

// RawEvent is a timeline event. Build reads head_ref_force_pushed,
// base_ref_changed, automatic_base_change_succeeded, labeled and reopened. The gate also reads closed.
type RawEvent struct {
	Event     string    `json:"event"`
	Actor     RawUser   `json:"actor,omitzero"`
	Label     RawLabel  `json:"label,omitzero"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	// One of these is the subject of review_requested, review_request_removed,
	// assigned and unassigned, which Build lists in [Input.Events].
	RequestedReviewer RawUser `json:"requested_reviewer,omitzero"`
	RequestedTeam     RawTeam `json:"requested_team,omitzero"`
	Assignee          RawUser `json:"assignee,omitzero"`
}

// RawThread is a review thread.
type RawThread struct {
	Path     string `json:"path"`
	Line     int    `json:"line,omitzero"`
	Resolved bool   `json:"resolved"`
	Outdated bool   `json:"outdated,omitzero"`
}

// RawReport is a report file, and the commit that it describes.
type RawReport struct {
	Name    string `json:"name"`
	SHA     string `json:"sha"`
	Content string `json:"content"`
}

// RawUpstream is the state of a blocker's target.
type RawUpstream struct {
	// State is open, merged or closed. A release is open until it is out, and
	// merged from then on.
	State string `json:"state"`
	// ReleasedIn is the first stable release that contains the fix, or nil for none.
	ReleasedIn *string `json:"released_in"`
}

// RawClose is a pull request that regate closed. Its updates and blockers have
// the field names of the Input's.
type RawClose struct {
	Number   int          `json:"number"`
	HeadSHA  string       `json:"head_sha"`
	Branch   string       `json:"branch"`
	Updates  []RawUpdate  `json:"updates"`
	Blockers []RawBlocker `json:"blockers"`
	// Dropped is set if its bot closed it instead, as when a newer version is out.
	// It hands on its blockers, but is no reason to park its successor.
	Dropped bool `json:"dropped,omitzero"`
}

// RawUpdate is an update of a pull request that regate closed.
type RawUpdate struct {
	Name      string `json:"name"`
	Ecosystem string `json:"ecosystem,omitzero"`
	From      string `json:"from,omitzero"`
	To        string `json:"to"`
	// Compatible is set for one that is not breaking.
	Compatible bool `json:"compatible,omitzero"`
}

// RawBlocker is what such a pull request waited for.
type RawBlocker struct {
	Target   string    `json:"target"`
	Source   string    `json:"source,omitzero"`
	By       string    `json:"by,omitzero"`
	URL      string    `json:"url,omitzero"`
	Since    time.Time `json:"since,omitzero"`
	Reason   string    `json:"reason,omitzero"`
	EditedBy string    `json:"edited_by,omitzero"`
}

// Unknown is a fact that could not be gathered or read.
type Unknown struct {
	What string `json:"what" jsonschema:"The fact: a snapshot key such as files or reviews, or updates, report_content for a report that is not whole, held_reports for a report file that held the head in an earlier run, or policy when the repository's settings or policies do not load."`
	Why  string `json:"why" jsonschema:"What went wrong, as a phrase that stands alone."`
}
