package inputs

import (
	"slices"
	"time"

	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/text"
)

// RawMerging says how a pull request can be merged, and what else a merge would touch.
type RawMerging struct {
	// Methods are those of squash, merge and rebase, in that order, that the
	// repository and the branch rules allow. Nil stands for all.
	Methods []string `json:"methods,omitzero"`
	// Behind is set if the branch rules want the head up to date, and it is not.
	Behind bool `json:"behind,omitzero"`
	// BaseTip is the base branch's tip, which pull_request.base.sha is not.
	BaseTip string `json:"base_tip,omitzero"`
	// MergeQueue is set if the base has GitHub's own merge queue, and InMergeQueue while the pull request is in it.
	MergeQueue   bool `json:"merge_queue,omitzero"`
	InMergeQueue bool `json:"in_merge_queue,omitzero"`
	// DeletesBranch is set if GitHub itself deletes the head branch after a merge.
	DeletesBranch bool `json:"deletes_branch,omitzero"`
	// Below are the open pull requests beneath it in a stack, lowest first.
	Below []int `json:"below,omitzero"`
	// SharedHead are the other open pull requests at the same commit.
	SharedHead []SharedHead `json:"shared_head,omitzero"`
	// PolicyError is why the settings or policies at the head do not load, if it edits them.
	PolicyError string `json:"policy_error,omitzero"`
	// Queue is its entry in regate's own merge queue.
	Queue QueueEntry `json:"queue,omitzero"`
}

// Merging is what decides whether regate can merge a pull request that may merge.
type Merging struct {
	Account      string       `json:"account" jsonschema:"The login under which regate acts; empty if the snapshot does not say."`
	Methods      []string     `json:"methods" jsonschema:"The merge methods that the repository and the branch rules allow, of squash, merge and rebase."`
	Behind       bool         `json:"behind" jsonschema:"Whether the branch rules want the head up to date with the base, and it is not."`
	MergeQueue   bool         `json:"merge_queue" jsonschema:"Whether the base has GitHub's own merge queue."`
	InMergeQueue bool         `json:"in_merge_queue" jsonschema:"Whether the pull request is in that queue."`
	EjectedAt    time.Time    `json:"ejected_at" jsonschema:"When GitHub or a person last took this head out of that queue; the year 1 if never."`
	Below        []int        `json:"below" jsonschema:"The open pull requests beneath it in a stack, lowest first. A stack made by hand is looked for only if regate would otherwise merge."`
	SharedHead   []SharedHead `json:"shared_head" jsonschema:"The other open pull requests at the same commit, which share its status."`
	PolicyError  string       `json:"policy_error" jsonschema:"Why the settings or policies that it proposes do not load; else empty. They are tried only if regate would otherwise merge."`
	ReleasedAt   time.Time    `json:"released_at" jsonschema:"When regate saw the release that ended its wait for upstream; the year 1 if there was none."`
	Queue        QueueEntry   `json:"queue" jsonschema:"Its entry in regate's own merge queue."`
}

// SharedHead is another open pull request at the same commit, as judged by itself.
type SharedHead struct {
	Number      int    `json:"number" jsonschema:"Its number."`
	State       string `json:"state" enum:"success,pending,failure" jsonschema:"The status that it would get by itself: success, pending or failure."`
	Description string `json:"description" jsonschema:"That status's description."`
}

// QueueEntry is what regate's own merge queue has stored of a pull request.
type QueueEntry struct {
	Head      string    `json:"head" jsonschema:"The commit at which it is listed; empty if it is not."`
	Base      string    `json:"base" jsonschema:"The branch whose queue lists it."`
	Priority  int       `json:"priority" jsonschema:"The priority with which it is listed."`
	Alone     bool      `json:"alone" jsonschema:"Whether it is listed as to be tested by itself."`
	RetriedAt time.Time `json:"retried_at" jsonschema:"The time of the last /regate retry that the queue has seen."`
	Out       bool      `json:"out" jsonschema:"Whether the queue keeps that commit out of every batch."`
	Standing  string    `json:"standing" jsonschema:"Its place, or why it is out, in a few words."`
	Problem   string    `json:"problem" jsonschema:"What a person must do for it to go on; else empty."`
	URL       string    `json:"url" jsonschema:"The page of the run behind that problem; else empty."`
	Damage    string    `json:"damage" jsonschema:"Why the queue's stored state cannot be read; else empty."`
}

func (b *builder) merging() {
	raw := b.snap.Merging
	b.in.Merging = Merging{
		Account: b.snap.Account, Methods: raw.Methods, Behind: raw.Behind, MergeQueue: raw.MergeQueue, InMergeQueue: raw.InMergeQueue,
		Below: raw.Below, SharedHead: raw.SharedHead, PolicyError: raw.PolicyError, Queue: raw.Queue, ReleasedAt: b.releasedAt().UTC(),
	}
	b.in.Merging.Queue.RetriedAt = raw.Queue.RetriedAt.UTC()
	if raw.Methods == nil {
		b.in.Merging.Methods = []string{"squash", "merge", "rebase"}
	}
	b.in.Merging.EjectedAt = b.lastEventAt(func(e RawEvent) bool {
		return e.Event == "removed_from_merge_queue" && e.Actor.Login != b.snap.Account && b.isAfterPush(e.CreatedAt)
	})
}

// releasedAt prefers the time of regate's own reopening, which the timeline
// keeps even if the comment that remembers the wait is deleted.
func (b *builder) releasedAt() time.Time {
	memory := b.snap.Memory
	if !slices.ContainsFunc(b.in.Blockers, func(blocker Blocker) bool { return blocker.ReleasedIn != "" }) {
		return memory.Revived.At
	}
	reopened := b.lastEventAt(func(e RawEvent) bool { return e.Event == "reopened" })
	switch {
	case text.ContainsFold(b.in.PR.Labels, own.ClosedLabel) && !reopened.IsZero():
		return later(reopened, b.in.PR.PushedAt)
	case memory.Waiting != nil:
		return b.snap.Now
	}
	return later(memory.Revived.At, b.lastEventAt(func(e RawEvent) bool {
		return e.Event == "reopened" && b.snap.Account != "" && e.Actor.Login == b.snap.Account
	}))
}

func (b *builder) lastEventAt(match func(RawEvent) bool) (last time.Time) {
	for _, event := range b.snap.Timeline {
		if match(event) {
			last = later(last, event.CreatedAt.UTC())
		}
	}
	return last
}
