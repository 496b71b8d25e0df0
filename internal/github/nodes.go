package github

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/regate-dev/regate/inputs"
)

// This file holds the lists of a pull request: what is asked of GraphQL, and
// how each item becomes its REST counterpart.

const (
	actorFields = "{ __typename login }"
	editFields  = "lastEditedAt editor " + actorFields
	eventFields = "createdAt actor " + actorFields
	// teamSlug is taken out of a query that the token may not make with it.
	teamSlug = "... on Team { slug }"
	// accountFields are for a field whose type is a union.
	accountFields  = "__typename ... on User { login } ... on Bot { login } "
	reviewerFields = "requestedReviewer { " + accountFields + teamSlug + " } "
	assigneeFields = "assignee { " + accountFields + "} "
)

var (
	labelList   = connection{"PullRequest", "labels", "", "name"}
	fileList    = connection{"PullRequest", "files", "", "path changeType additions deletions"}
	threadList  = connection{"PullRequest", "reviewThreads", "", "path line isResolved isOutdated"}
	reviewList  = connection{"PullRequest", "reviews", "", "fullDatabaseId state body url submittedAt commit { oid } author " + actorFields + editFields}
	commentList = connection{"PullRequest", "comments", "", "fullDatabaseId body url createdAt author " + actorFields + editFields}
	commitList  = connection{"PullRequest", "commits", "", `commit { oid message committedDate parents(first: 10) { nodes { oid } }
		author { email user { login } } committer { email user { login } }
		signature { isValid wasSignedByGitHub signer { login } ... on GpgSignature { keyId } ... on SshSignature { keyFingerprint } } }`}
	eventList = connection{"PullRequest", "timelineItems",
		"itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT, BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, LABELED_EVENT, REMOVED_FROM_MERGE_QUEUE_EVENT, " +
			"REOPENED_EVENT, CLOSED_EVENT, REVIEW_REQUESTED_EVENT, REVIEW_REQUEST_REMOVED_EVENT, ASSIGNED_EVENT, UNASSIGNED_EVENT]",
		`__typename ... on HeadRefForcePushedEvent {` + eventFields + `} ... on BaseRefChangedEvent {` + eventFields + `}
		... on AutomaticBaseChangeSucceededEvent {` + eventFields + `}
		... on RemovedFromMergeQueueEvent {` + eventFields + `} ... on ClosedEvent {` + eventFields + `}
		... on LabeledEvent { label { name } ` + eventFields + `} ... on ReopenedEvent {` + eventFields + `}
		... on ReviewRequestedEvent {` + reviewerFields + eventFields + `} ... on ReviewRequestRemovedEvent {` + reviewerFields + eventFields + `}
		... on AssignedEvent {` + assigneeFields + eventFields + `} ... on UnassignedEvent {` + assigneeFields + eventFields + `}`}
	requestList = connection{"PullRequest", "reviewRequests", "", reviewerFields}
)

type oid struct{ Oid string }

type actor struct {
	Typename    string `json:"__typename"`
	Login, Slug string
}

// raw restores the [bot] that GraphQL leaves off an App's login.
func (a actor) raw() inputs.RawUser {
	if a.Typename == "Bot" {
		return inputs.RawUser{Login: strings.TrimSuffix(a.Login, "[bot]") + "[bot]", Type: "Bot"}
	}
	if a.Typename == "Mannequin" {
		// An imported account's login may belong to somebody else here.
		return inputs.RawUser{}
	}
	return account(a.Login)
}

func account(login string) inputs.RawUser {
	switch {
	case login == "":
		return inputs.RawUser{}
	case strings.HasSuffix(login, "[bot]"):
		return inputs.RawUser{Login: login, Type: "Bot"}
	}
	return inputs.RawUser{Login: login, Type: "User"}
}

type edit struct {
	LastEditedAt time.Time
	Editor       actor
}

// by names the last editor. A deleted one must not pass for the author.
func (e edit) by() string {
	if e.LastEditedAt.IsZero() {
		return ""
	}
	return cmp.Or(e.Editor.raw().Login, "ghost")
}

type fileNode struct {
	Path, ChangeType     string
	Additions, Deletions int
}

func (f fileNode) raw() inputs.RawFile {
	status := strings.Replace(strings.ToLower(f.ChangeType), "deleted", "removed", 1)
	return inputs.RawFile{Filename: f.Path, Status: status, Additions: f.Additions, Deletions: f.Deletions}
}

type threadNode struct {
	Path                   string
	Line                   int
	IsResolved, IsOutdated bool
}

func (t threadNode) raw() inputs.RawThread {
	return inputs.RawThread{Path: t.Path, Line: t.Line, Resolved: t.IsResolved, Outdated: t.IsOutdated}
}

type reviewNode struct {
	edit
	ID               int64 `json:"fullDatabaseId,string"`
	State, Body, URL string
	SubmittedAt      time.Time
	Commit           oid
	Author           actor
}

func (r reviewNode) raw() inputs.RawReview {
	return inputs.RawReview{
		ID: r.ID, User: r.Author.raw(), State: r.State, CommitID: r.Commit.Oid,
		Body: r.Body, HTMLURL: r.URL, SubmittedAt: r.SubmittedAt, EditedBy: r.by(),
	}
}

type commentNode struct {
	edit
	ID        int64 `json:"fullDatabaseId,string"`
	Body, URL string
	CreatedAt time.Time
	Author    actor
}

func (c commentNode) raw() inputs.RawComment {
	return inputs.RawComment{
		ID: c.ID, User: c.Author.raw(), Body: c.Body, HTMLURL: c.URL,
		CreatedAt: c.CreatedAt, UpdatedAt: cmp.Or(c.LastEditedAt, c.CreatedAt), EditedBy: c.by(),
	}
}

type gitActor struct {
	Email string
	User  struct{ Login string }
}

var botAddress = regexp.MustCompile(`^\d+\+([\w-]+\[bot\])@users\.noreply\.`)

// raw falls back on an App's address, since the field user is typed for people only.
func (g gitActor) raw() inputs.RawUser {
	if m := botAddress.FindStringSubmatch(g.Email); m != nil && g.User.Login == "" {
		return account(m[1])
	}
	return account(g.User.Login)
}

// webFlow is the committer of whatever GitHub itself signs.
const webFlow = "web-flow"

type commitNode struct {
	Commit struct {
		Oid, Message      string
		CommittedDate     time.Time
		Parents           page[oid]
		Author, Committer gitActor
		Signature         struct {
			IsValid, WasSignedByGitHub bool
			KeyID, KeyFingerprint      string
			Signer                     struct{ Login string }
		}
	}
}

func (n commitNode) raw() inputs.RawCommit {
	c := n.Commit
	raw := inputs.RawCommit{SHA: c.Oid, Author: c.Author.raw(), Committer: c.Committer.raw()}
	raw.Parents = convert(&c.Parents, func(p oid) inputs.RawParent { return inputs.RawParent{SHA: p.Oid} })
	raw.Commit.Message, raw.Commit.Committer.Date = c.Message, c.CommittedDate
	raw.Commit.Verification.Verified = c.Signature.IsValid && (c.Signature.WasSignedByGitHub || raw.Committer.Login != webFlow)
	raw.Commit.Author.Email, raw.Commit.Committer.Email = c.Author.Email, c.Committer.Email
	raw.Commit.Verification.Signer, raw.Commit.Verification.KeyID = c.Signature.Signer.Login, cmp.Or(c.Signature.KeyID, c.Signature.KeyFingerprint)
	if c.Signature.WasSignedByGitHub {
		raw.Committer, raw.Commit.Verification.Signer = account(webFlow), webFlow
	}
	return raw
}

type eventNode struct {
	Typename  string `json:"__typename"`
	CreatedAt time.Time
	Actor     actor
	Label     inputs.RawLabel

	RequestedReviewer, Assignee actor
}

var eventNames = map[string]string{
	"HeadRefForcePushedEvent":    "head_ref_force_pushed",
	"BaseRefChangedEvent":        "base_ref_changed",
	"LabeledEvent":               "labeled",
	"RemovedFromMergeQueueEvent": "removed_from_merge_queue",
	"ReopenedEvent":              "reopened",
	"ClosedEvent":                "closed",
	"ReviewRequestedEvent":       "review_requested",
	"ReviewRequestRemovedEvent":  "review_request_removed",
	"AssignedEvent":              "assigned",
	"UnassignedEvent":            "unassigned",

	"AutomaticBaseChangeSucceededEvent": "automatic_base_change_succeeded",
}

func (e eventNode) raw() inputs.RawEvent {
	return inputs.RawEvent{
		Event: eventNames[e.Typename], Actor: e.Actor.raw(), Label: e.Label, CreatedAt: e.CreatedAt,
		RequestedReviewer: e.RequestedReviewer.raw(), RequestedTeam: inputs.RawTeam{Slug: e.RequestedReviewer.Slug}, Assignee: e.Assignee.raw(),
	}
}

type requestNode struct{ RequestedReviewer actor }
