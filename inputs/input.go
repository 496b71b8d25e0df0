package inputs

import "time"

// Input is the document that policies see as input. No list in it is null, and
// no field is left out: what is not known is empty, and Unknown says so.
type Input struct {
	Version         int              `json:"version" jsonschema:"The version of this document's format: 1."`
	Now             time.Time        `json:"now" jsonschema:"When the facts were gathered (RFC 3339, UTC). It is the only clock that a policy has."`
	Repository      string           `json:"repository" jsonschema:"The base repository, as owner/name."`
	PR              PullRequest      `json:"pr" jsonschema:"The pull request."`
	Files           []File           `json:"files" jsonschema:"The changed files, by path."`
	Commits         []Commit         `json:"commits" jsonschema:"The pull request's commits, oldest first."`
	Reviews         []Review         `json:"reviews" jsonschema:"Each reviewer's standing review, by login. A later comment does not replace an approval or a request for changes."`
	ReviewHistory   []Review         `json:"review_history" jsonschema:"Every submitted review, oldest first."`
	Groups          []Group          `json:"groups" jsonschema:"The teams and organisations that were read, by name. Ask lib.member, which has the group read."`
	Events          []Event          `json:"events" jsonschema:"Who requested reviews and assigned people, and who undid that, oldest first."`
	Threads         []Thread         `json:"threads" jsonschema:"The review threads."`
	Checks          []Check          `json:"checks" jsonschema:"The latest attempt of each check run, status and workflow run of the head. regate's own are left out."`
	RequiredChecks  []string         `json:"required_checks" jsonschema:"The names of the checks that the base's branch rules require, without regate's own."`
	Labels          []Label          `json:"labels" jsonschema:"The labels of pr.labels, each with who set it."`
	Comments        []Comment        `json:"comments" jsonschema:"The comments and review texts of writers, Apps and reports.authors, oldest first. Those of other people, and regate's own, are left out."`
	OtherComments   []Comment        `json:"other_comments" jsonschema:"The comments and review texts that comments leaves out, of the people whom the policy names by login, group or permission, oldest first."`
	Commands        []Command        `json:"commands" jsonschema:"The /regate commands of people with write permission, oldest first."`
	ForcePushes     []ForcePush      `json:"force_pushes" jsonschema:"The force pushes to the head branch, oldest first."`
	ReleaseNotes    []ReleaseNote    `json:"release_notes" jsonschema:"The release-note blocks of the description."`
	LinkedIssues    []LinkedIssue    `json:"linked_issues" jsonschema:"The issues and pull requests that a person's description names, outside quotes and code."`
	Bot             Bot              `json:"bot" jsonschema:"What a trusted bot's text says of itself."`
	Updates         []Update         `json:"updates" jsonschema:"The dependency updates: those that a trusted bot announces, then those seen only in the diff."`
	Unexplained     []Unexplained    `json:"unexplained" jsonschema:"The changes in a trusted bot's pull request that its updates do not account for."`
	Reports         []Report         `json:"reports" jsonschema:"Every report that stands, from a file or a comment. What it found is in lint or resources."`
	Lint            []LintReport     `json:"lint" jsonschema:"What each linter's or test runner's report found."`
	Resources       []Resource       `json:"resources" jsonschema:"The Kubernetes objects that change, from rendered diffs."`
	Blockers        []Blocker        `json:"blockers" jsonschema:"What the pull request is declared to wait for, in the order of declaration. A blocker stays listed once it is released, until a writer lifts it."`
	UnclearBlockers []UnclearBlocker `json:"unclear_blockers" jsonschema:"The attempts to declare a blocker that name no usable target, and that nobody has put right."`
	Releases        []Release        `json:"releases" jsonschema:"What the release index knows about the updates' new versions. It is asked only when the setting deps.min_age or deps.licenses is on."`
	UpstreamLinks   []UpstreamLink   `json:"upstream_links" jsonschema:"The issues and pull requests of other repositories that writers link to in comments which declare no blocker, the newest comment first. /regate unblock clears them."`
	Merging         Merging          `json:"merging" jsonschema:"What decides whether regate can merge it by itself, once it may merge."`
	Unknown         []Unknown        `json:"unknown" jsonschema:"What could not be gathered or read, and why."`
}

// PullRequest describes the pull request itself.
type PullRequest struct {
	Number             int       `json:"number" jsonschema:"Its number."`
	URL                string    `json:"url" jsonschema:"Its page on GitHub."`
	Title              string    `json:"title" jsonschema:"Its title."`
	Body               string    `json:"body" jsonschema:"Its description, with LF line ends."`
	State              string    `json:"state" enum:"open,closed,merged" jsonschema:"open, closed or merged."`
	Draft              bool      `json:"draft" jsonschema:"Whether it is a draft."`
	Author             string    `json:"author" jsonschema:"The login that opened it; ghost for a deleted account."`
	AuthorPermission   string    `json:"author_permission" enum:"admin,maintain,write,triage,read,none" jsonschema:"The author's permission: admin, maintain, write, triage, read or none."`
	TrustedBot         bool      `json:"trusted_bot" jsonschema:"Whether the author is in the setting deps.bots."`
	Labels             []string  `json:"labels" jsonschema:"The names of its labels, sorted."`
	Mergeability       string    `json:"mergeability" enum:"mergeable,conflicting,unknown" jsonschema:"mergeable, conflicting, or unknown until GitHub has worked it out."`
	HeadSHA            string    `json:"head_sha" jsonschema:"The commit that is judged."`
	HeadRef            string    `json:"head_ref" jsonschema:"The head branch's name."`
	BaseRef            string    `json:"base_ref" jsonschema:"The name of the branch that it would merge into."`
	DefaultBranch      string    `json:"default_branch" jsonschema:"The name of the repository's default branch."`
	Fork               bool      `json:"fork" jsonschema:"Whether the head is in another repository, or in one that is gone."`
	Additions          int       `json:"additions" jsonschema:"The lines added in all of files."`
	Deletions          int       `json:"deletions" jsonschema:"The lines removed in all of files."`
	ReviewDecision     string    `json:"review_decision" enum:"approved,changes_requested,review_required," jsonschema:"GitHub's own view of the reviews: approved, changes_requested, review_required, or empty when the branch requires none."`
	RequestedReviewers []string  `json:"requested_reviewers" jsonschema:"The logins, and the teams as org/team, whose review is requested."`
	ReopenedBy         string    `json:"reopened_by" jsonschema:"The last person, not an App, who reopened it; empty if none has."`
	CreatedAt          time.Time `json:"created_at" jsonschema:"When it was opened."`
	BaseChangedAt      time.Time `json:"base_changed_at" jsonschema:"When the base was last changed to another branch, by a person or by GitHub; the year 1 if never."`
	PushedAt           time.Time `json:"pushed_at" jsonschema:"When the head arrived: the latest of its commit date, the last force push, the last change of base, and its first check or status."`
	UpdatedAt          time.Time `json:"updated_at" jsonschema:"When anything last happened to it, regate's own comment and labels included."`
	AuthorBot          bool      `json:"author_bot" jsonschema:"Whether the author is an App."`
	Assignees          []string  `json:"assignees" jsonschema:"The logins of its assignees, sorted."`
	Milestone          string    `json:"milestone" jsonschema:"Its milestone's title; else empty."`
	Locked             bool      `json:"locked" jsonschema:"Whether its conversation is locked."`
	HeadRepository     string    `json:"head_repository" jsonschema:"The head's repository, as owner/name; empty if that is gone."`
	BehindBy           int       `json:"behind_by" jsonschema:"How many of the base's commits the head lacks."`
}

// File is a changed file.
type File struct {
	Path        string   `json:"path" jsonschema:"Its path from the repository's root."`
	OldPath     string   `json:"old_path" jsonschema:"The path that it was renamed or copied from; else empty."`
	Status      string   `json:"status" enum:"added,removed,modified,renamed,copied,changed" jsonschema:"added, removed, modified, renamed, copied, or changed for a new mode."`
	Additions   int      `json:"additions" jsonschema:"The number of lines added."`
	Deletions   int      `json:"deletions" jsonschema:"The number of lines removed."`
	Binary      bool     `json:"binary" jsonschema:"Whether it has no lines to show: a binary or an empty file."`
	Complete    bool     `json:"complete" jsonschema:"Whether added and removed hold the whole change. False for a binary, and where GitHub left out a large patch."`
	Added       []Line   `json:"added" jsonschema:"The lines added, numbered as in the new file."`
	Removed     []Line   `json:"removed" jsonschema:"The lines removed, numbered as in the old file."`
	Owners      []string `json:"owners" jsonschema:"Its code owners: logins, teams as org/team, or addresses."`
	OwnerLogins []string `json:"owner_logins" jsonschema:"The logins among owners, and the members of those teams that the token can see."`
}

// Line is an added or removed line.
type Line struct {
	Line int    `json:"line" jsonschema:"Its number."`
	Text string `json:"text" jsonschema:"Its text, without the line end."`
}

// Commit is a commit of the pull request.
type Commit struct {
	SHA                 string        `json:"sha" jsonschema:"Its id."`
	Message             string        `json:"message" jsonschema:"Its whole message."`
	Author              string        `json:"author" jsonschema:"The login that owns the author's address; empty if none does. Anyone can claim an address."`
	Committer           string        `json:"committer" jsonschema:"The login that owns the committer's address; web-flow for GitHub itself."`
	ByWriters           bool          `json:"by_writers" jsonschema:"Whether its author, and its committer unless that is GitHub, have write permission."`
	Signed              bool          `json:"signed" jsonschema:"Whether GitHub verified its signature, which vouches for the committer only."`
	SignedByGitHub      bool          `json:"signed_by_github" jsonschema:"Whether GitHub made and signed it, as it does for bots and web edits."`
	Merge               bool          `json:"merge" jsonschema:"Whether it has several parents."`
	UpdateBranch        bool          `json:"update_branch" jsonschema:"Whether it is GitHub's own merge of the base into the head. False once regate has seen that a person resolved a conflict in it."`
	CommittedAt         time.Time     `json:"committed_at" jsonschema:"The date that it claims."`
	SameDiff            bool          `json:"same_diff" jsonschema:"Whether it is an update-branch merge that regate has checked to leave the pull request's diff the same but for line numbers."`
	Parents             List[string]  `json:"parents" jsonschema:"The ids of its parents."`
	AuthorBot           bool          `json:"author_bot" jsonschema:"Whether its author is an App."`
	AuthorEmail         string        `json:"author_email" jsonschema:"The author's address."`
	CommitterEmail      string        `json:"committer_email" jsonschema:"The committer's address."`
	CoAuthors           List[string]  `json:"co_authors" jsonschema:"The logins that its Co-authored-by lines stand for, sorted."`
	Trailers            List[Trailer] `json:"trailers" jsonschema:"The lines such as Signed-off-by at the end of its message."`
	Signer              string        `json:"signer" jsonschema:"The login that owns the key of a verified signature; else empty."`
	KeyID               string        `json:"key_id" jsonschema:"The GPG key's id or the SSH key's fingerprint, for a verified signature; else empty."`
	AuthorPermission    string        `json:"author_permission" enum:"admin,maintain,write,triage,read,none" jsonschema:"The author's permission: admin, maintain, write, triage, read or none."`
	CommitterPermission string        `json:"committer_permission" enum:"admin,maintain,write,triage,read,none" jsonschema:"The committer's permission: admin, maintain, write, triage, read or none."`
}

// Review is a submitted review.
type Review struct {
	Author      string    `json:"author" jsonschema:"The reviewer's login."`
	Permission  string    `json:"permission" enum:"admin,maintain,write,triage,read,none" jsonschema:"The reviewer's permission: admin, maintain, write, triage, read or none."`
	State       string    `json:"state" enum:"approved,changes_requested,commented,dismissed" jsonschema:"approved, changes_requested, commented or dismissed."`
	SHA         string    `json:"sha" jsonschema:"The commit that it was given on."`
	Current     bool      `json:"current" jsonschema:"Whether it saw this change: it is on the head, and the base has not been changed since."`
	SubmittedAt time.Time `json:"submitted_at" jsonschema:"When it was given."`
	ID          int64     `json:"id" jsonschema:"GitHub's id for it."`
	Bot         bool      `json:"bot" jsonschema:"Whether the reviewer is an App."`
	SameDiff    bool      `json:"same_diff" jsonschema:"Whether it is of an earlier head whose diff regate has checked to be the same but for line numbers, on the same base."`
	Body        string    `json:"body" jsonschema:"Its text, if that is among comments or other_comments and nobody else has edited it; else empty."`
	Edited      bool      `json:"edited" jsonschema:"Whether its text has been edited."`
}

// Thread is a review thread.
type Thread struct {
	Path     string `json:"path" jsonschema:"The file that it is about."`
	Line     int    `json:"line" jsonschema:"The line that it is about, or 0."`
	Resolved bool   `json:"resolved" jsonschema:"Whether it is resolved."`
	Outdated bool   `json:"outdated" jsonschema:"Whether its lines have changed since."`
}

// Check is the latest attempt of a check.
type Check struct {
	Name         string    `json:"name" jsonschema:"The check run's name, the status's context or the workflow's name."`
	Kind         string    `json:"kind" enum:"check_run,status,workflow_run,comment" jsonschema:"check_run, status, workflow_run, or comment for a row of Prow's table of failed tests."`
	App          string    `json:"app" jsonschema:"The App's slug, or the login that posted the status or comment."`
	Workflow     string    `json:"workflow" jsonschema:"The Actions workflow's name; else empty."`
	Event        string    `json:"event" jsonschema:"The event that started the workflow; else empty."`
	RunID        int64     `json:"run_id" jsonschema:"The id of the workflow run, where the snapshot gives it for its jobs; else 0."`
	State        string    `json:"state" enum:"success,failure,pending,skipped,neutral" jsonschema:"success, failure, pending, skipped or neutral. Cancelled, timed out and any unfamiliar ending are failure."`
	Conclusion   string    `json:"conclusion" jsonschema:"GitHub's own word, such as timed_out or queued."`
	URL          string    `json:"url" jsonschema:"Its page."`
	Rerun        string    `json:"rerun" jsonschema:"The comment that runs it again, where Prow gives one."`
	StartedAt    time.Time `json:"started_at" jsonschema:"When it started; the year 1 if it has not."`
	WorkflowPath string    `json:"workflow_path" jsonschema:"The Actions workflow's file, such as .github/workflows/ci.yml; else empty."`
}

// Label is a label, and who set it.
type Label struct {
	Name       string    `json:"name" jsonschema:"Its name."`
	By         string    `json:"by" jsonschema:"The login that last set it; empty if the timeline does not say."`
	Permission string    `json:"permission" enum:"admin,maintain,write,triage,read,none" jsonschema:"That login's permission: admin, maintain, write, triage, read or none."`
	Bot        bool      `json:"bot" jsonschema:"Whether that login is an App's."`
	Current    bool      `json:"current" jsonschema:"Whether it was set after the head was pushed."`
	SetAt      time.Time `json:"set_at" jsonschema:"When it was last set."`
	SameDiff   bool      `json:"same_diff" jsonschema:"Whether it was set on an earlier head whose diff regate has checked to be the same but for line numbers, on the same base. Only automerge is checked."`
}

// Comment is a comment, or the text of a review.
type Comment struct {
	Author      string    `json:"author" jsonschema:"Whose text it is: the last editor's if someone else edited it."`
	Permission  string    `json:"permission" enum:"admin,maintain,write,triage,read,none" jsonschema:"That login's permission: admin, maintain, write, triage, read or none."`
	Bot         bool      `json:"bot" jsonschema:"Whether that login is an App's."`
	Body        string    `json:"body" jsonschema:"Its text, with LF line ends."`
	URL         string    `json:"url" jsonschema:"Its page."`
	Current     bool      `json:"current" jsonschema:"Whether it was written or edited after the head was pushed."`
	CreatedAt   time.Time `json:"created_at" jsonschema:"When it was first written."`
	UpdatedAt   time.Time `json:"updated_at" jsonschema:"When it was last written."`
	Edited      bool      `json:"edited" jsonschema:"Whether it has been edited."`
	ReviewState string    `json:"review_state" enum:"approved,changes_requested,commented,dismissed," jsonschema:"For a review's text: approved, changes_requested, commented or dismissed. Empty for a comment."`
	PostedBy    string    `json:"posted_by" jsonschema:"Who first wrote it. It differs from author if someone else edited it."`
}

// Command is a line of a writer's comment that starts with /regate.
type Command struct {
	Name       string    `json:"name" jsonschema:"The word after /regate, in lower case."`
	Args       []string  `json:"args" jsonschema:"The words after the name."`
	Author     string    `json:"author" jsonschema:"Who gave it: the comment's last editor, if someone else edited it."`
	PostedBy   string    `json:"posted_by" jsonschema:"Who first wrote its comment."`
	Permission string    `json:"permission" enum:"admin,maintain,write,triage,read,none" jsonschema:"Their permission: admin, maintain or write."`
	URL        string    `json:"url" jsonschema:"The comment's page."`
	Current    bool      `json:"current" jsonschema:"Whether its comment was first written after the head was pushed. An edit does not renew a command."`
	CreatedAt  time.Time `json:"created_at" jsonschema:"When its comment was first written."`
}

// ForcePush is a force push to the head branch.
type ForcePush struct {
	By         string    `json:"by" jsonschema:"The login that pushed."`
	Permission string    `json:"permission" enum:"admin,maintain,write,triage,read,none" jsonschema:"That login's permission: admin, maintain, write, triage, read or none."`
	PushedAt   time.Time `json:"pushed_at" jsonschema:"When."`
}

// ReleaseNote is a fenced release-note block.
type ReleaseNote struct {
	Text           string `json:"text" jsonschema:"Its text, trimmed."`
	None           bool   `json:"none" jsonschema:"Whether it says only NONE or NO."`
	ActionRequired bool   `json:"action_required" jsonschema:"Whether it says action required."`
}

// LinkedIssue is an issue or pull request that the description names.
type LinkedIssue struct {
	Ref    string `json:"ref" jsonschema:"It, as owner/repo#N."`
	Closes bool   `json:"closes" jsonschema:"Whether a closing keyword such as fixes stands before it."`
}
