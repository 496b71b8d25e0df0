package audit

import (
	"fmt"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
)

// Kind says what a record holds.
type Kind string

// The kinds of record. Readers pass over any other.
const (
	KindDecision Kind = "decision"
	KindActions  Kind = "actions"
)

// Record is one link of a store's chain.
type Record struct {
	// ID is the SHA-256 of the record's file, and File is that file's name.
	ID   string `json:"-"`
	File string `json:"-"`

	Kind Kind `json:"kind"`
	// Sequence counts all the store's records from 1, and Previous is the file
	// of the one before, whichever pull request that is about.
	Sequence int    `json:"sequence"`
	Previous string `json:"previous,omitzero"`
	// Time is when a decision's facts were gathered, or else RecordedAt.
	Time       time.Time `json:"time"`
	RecordedAt time.Time `json:"recorded_at"`
	// Regate is the version that wrote the record.
	Regate string `json:"regate"`
	Run    Run    `json:"run,omitzero"`
	Pull   Pull   `json:"pull_request"`

	// Decision to Intents are set for KindDecision. Facts and Policy name files.
	Decision engine.Decision `json:"decision,omitzero"`
	Facts    string          `json:"facts,omitzero"`
	Policy   string          `json:"policy,omitzero"`
	// Intents are the kinds of action that were to follow.
	Intents []string `json:"intents,omitzero"`

	// Trial marks a decision that was made only to try a policy. Nothing was
	// done about it, and it never shows that a change went through the gate.
	Trial bool `json:"trial,omitzero"`
	// DryRun marks a Trial that was made at the time, and not afterwards.
	DryRun bool `json:"dry_run,omitzero"`

	// For and Actions are set for KindActions. For is the ID of their decision.
	// A decision on a merged pull request has that merge as its own action.
	For     string   `json:"for,omitzero"`
	Actions []Action `json:"actions,omitzero"`
}

// Run is a run of an Actions workflow.
type Run struct {
	ID  int64  `json:"id,omitzero"`
	URL string `json:"url,omitzero"`
}

// Pull is a pull request as it was at a decision. A record of actions has only
// its repository, number and head.
type Pull struct {
	Repository string    `json:"repository"`
	Number     int       `json:"number"`
	HeadSHA    string    `json:"head_sha"`
	Title      string    `json:"title,omitzero"`
	Author     string    `json:"author,omitzero"`
	URL        string    `json:"url,omitzero"`
	Base       string    `json:"base,omitzero"`
	State      string    `json:"state,omitzero"`
	CreatedAt  time.Time `json:"created_at,omitzero"`
}

func (p Pull) String() string { return fmt.Sprintf("%s#%d", p.Repository, p.Number) }

// ActionMerge is the one kind of action that readers give a meaning: without
// an error, it says that the pull request was merged.
const ActionMerge = "merge"

// Action is something that was done about a decision, and how it went.
type Action struct {
	// Kind is any word, such as status, comment, close or merge.
	Kind string `json:"kind"`
	// Error is empty if it succeeded.
	Error string `json:"error,omitzero"`
	// Commit is the commit that it made.
	Commit string `json:"commit,omitzero"`
	Detail string `json:"detail,omitzero"`
	// By is who did it, if that was found out afterwards.
	By string `json:"by,omitzero"`
	// Time is when it happened, if that was well before it was recorded.
	Time time.Time `json:"time,omitzero"`
}

const foundAfterwards = "found afterwards"

// Found reports whether the action was noticed afterwards, and not taken by the run that recorded it.
func (a Action) Found() bool { return a.Detail == foundAfterwards }

// FoundMerge is the merge of a pull request that was merged when it was read.
func FoundMerge(pr inputs.RawPull) Action {
	return Action{Kind: ActionMerge, Commit: pr.MergeCommitSHA, By: pr.MergedBy.Login, Time: pr.MergedAt, Detail: foundAfterwards}
}
