// Package queue plans a merge queue that tests pull requests in batches. Start
// at [Plan], which turns a [Queue] and what CI has reported into the next
// [Step]. It knows neither GitHub nor the clock.
package queue

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Queue is the queue of one base branch. Its zero value is empty.
type Queue struct {
	// Members are in order of priority, then age.
	Members []Member `json:"members,omitzero"`
	// Batch is being tested or landed. Batches counts all that were started.
	Batch   *Batch `json:"batch,omitzero"`
	Batches int    `json:"batches,omitzero"`
	// Failures are the latest failed batches, oldest first.
	Failures []Failure `json:"failures,omitzero"`
	Pause    *Pause    `json:"pause,omitzero"`
	// Cancelled is set from a cancelled run until a run passes or fails.
	Cancelled bool `json:"cancelled,omitzero"`

	// Tree is the base's when it was last seen. Trust and BaseFailures are about that tree.
	Tree         string `json:"tree,omitzero"`
	Trust        trust  `json:"trust,omitzero"`
	BaseFailures int    `json:"base_failures,omitzero"`

	// Events have happened and are not yet in the audit store.
	Events []Event `json:"events,omitzero"`
}

// Pull is a pull request at one head.
type Pull struct {
	Number int    `json:"number"`
	Head   string `json:"head"`
}

// Member is a pull request that is decided auto_merge, or was when it was put out.
type Member struct {
	Pull
	Priority int       `json:"priority,omitzero"`
	Alone    bool      `json:"alone,omitzero"`
	Opened   time.Time `json:"opened,omitzero"`
	// Retry is the time of the latest /regate retry.
	Retry time.Time `json:"retry,omitzero"`
	// ConflictsWith is the last batch that it could not be merged into.
	ConflictsWith int `json:"conflicts_with,omitzero"`
	// Stalled is since when GitHub has kept the queue from staging or merging it.
	Stalled time.Time `json:"stalled,omitzero"`
	// Out is set while it is kept out of every batch.
	Out Out `json:"out,omitzero"`
}

// Out says why a member is kept out. A new head or a retry ends that.
type Out struct {
	Cause Cause  `json:"cause"`
	Why   string `json:"why,omitzero"`
	URL   string `json:"url,omitzero"`
	// Tree is the base's at the time.
	Tree string `json:"tree,omitzero"`
}

// Cause is why a member is out, or the queue paused.
type Cause string

// The causes.
const (
	// CauseFailed is a failed run of the member alone, or of the base alone.
	CauseFailed Cause = "failed"
	// CauseConflict is a conflict with the base. It also ends when that changes.
	CauseConflict Cause = "conflict"
	// CauseRefused is a write that GitHub would not make.
	CauseRefused Cause = "refused"
	// CauseNoCI is a staging commit on which checks that it needs have not run.
	CauseNoCI Cause = "no_ci"
)

// Batch is one CI run. With no members it tests the base alone.
type Batch struct {
	ID      int      `json:"id"`
	Members []Staged `json:"members,omitzero"`
	// Tree is the base's, and Commit is the staging commit.
	Tree    string    `json:"tree"`
	Commit  string    `json:"commit"`
	Started time.Time `json:"started"`
	// Passed is when its checks were first seen to pass.
	Passed time.Time `json:"passed,omitzero"`
	// HeadChecks had succeeded on some member's head when it was staged.
	HeadChecks []Check `json:"head_checks,omitzero"`
}

// Check names a check, as the Input does.
type Check struct {
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Workflow string `json:"workflow,omitzero"`
}

// Staged is a member of a batch.
type Staged struct {
	Pull
	// Tree is that of the base with the batch up to this member.
	Tree string `json:"tree"`
	// Landed is the tree of its merge commit, once it has one.
	Landed string `json:"landed,omitzero"`
}

// Failure is a batch that failed, less those of its members that have landed since.
type Failure struct {
	Pulls []Pull `json:"pulls"`
	// Runs counts the failed runs of just these on the base as it is now.
	Runs int    `json:"runs,omitzero"`
	Why  string `json:"why,omitzero"`
	URL  string `json:"url,omitzero"`
}

// Pause stops the queue until the base moves, a member is retried, CI has better
// news of the batch, or [MaxPause] has passed.
type Pause struct {
	Cause Cause  `json:"cause"`
	Why   string `json:"why,omitzero"`
	URL   string `json:"url,omitzero"`
	// Commit is the base's tip at the time, and Since is that time.
	Commit string    `json:"commit"`
	Since  time.Time `json:"since,omitzero"`
}

// MaxPause is how long a pause lasts at most. Its cause may have been put right
// where regate cannot see it, such as in CI's own settings.
const MaxPause = 48 * time.Hour

// Event is a step that the queue took, for the records of the pull requests concerned.
type Event struct {
	// Kind starts with "queue-".
	Kind   string `json:"kind"`
	Detail string `json:"detail"`
	Pulls  []Pull `json:"pulls"`
	// Time is for whoever stores the queue to set.
	Time time.Time `json:"time,omitzero"`
}

// KindUntested is the event of a landing that left the base at a tree which no run has tested.
const KindUntested = "queue-untested"

func (q *Queue) addEvent(kind string, pulls []Pull, format string, args ...any) {
	if len(pulls) > 0 {
		q.Events = append(q.Events, Event{Kind: kind, Pulls: pulls, Detail: strings.TrimSpace(fmt.Sprintf(format, args...))})
	}
}

// Member returns the member of that number, or nil.
func (q *Queue) Member(number int) *Member {
	if i := slices.IndexFunc(q.Members, func(m Member) bool { return m.Number == number }); i >= 0 {
		return &q.Members[i]
	}
	return nil
}

// Has reports whether joining would change nothing.
func (q *Queue) Has(m Member) bool {
	old := q.Member(m.Number)
	return old != nil && old.Head == m.Head && old.Priority == m.Priority && old.Alone == m.Alone && !m.Retry.After(old.Retry)
}

// Join adds a member, or brings it up to date.
func (q *Queue) Join(m Member) {
	if q.Has(m) {
		return
	}
	if old := q.Member(m.Number); old == nil || old.Head != m.Head {
		q.remove(m.Number)
		q.Members = append(q.Members, m)
		q.addEvent("queue-join", []Pull{m.Pull}, "with priority %d", m.Priority)
	} else {
		old.Priority, old.Alone = m.Priority, m.Alone
		if m.Retry.After(old.Retry) {
			old.Retry = m.Retry
			q.retry(old)
		}
	}
	slices.SortFunc(q.Members, func(x, y Member) int {
		return cmp.Or(cmp.Compare(y.Priority, x.Priority), x.Opened.Compare(y.Opened), x.Number-y.Number)
	})
}

func (q *Queue) retry(m *Member) {
	if m.Out.Cause != "" {
		q.readmit(m, "a writer asked for a retry")
	}
	for i, f := range q.Failures { // it may be about to be put out
		if slices.Equal(f.Pulls, []Pull{m.Pull}) {
			q.Failures[i].Runs = 0
		}
	}
	if q.Pause != nil {
		q.resume("a writer asked for a retry")
		q.Batch = nil
	}
}

func (q *Queue) readmit(m *Member, why string) {
	m.Out = Out{}
	q.Failures = slices.DeleteFunc(q.Failures, func(f Failure) bool { return slices.Contains(f.Pulls, m.Pull) })
	q.addEvent("queue-join", []Pull{m.Pull}, "again: %s", why)
}

func (q *Queue) resume(why string) {
	q.Pause, q.BaseFailures = nil, 0
	q.addEvent("queue-resume", q.waiting(), "%s", why)
}

// Leave removes a member.
func (q *Queue) Leave(number int, why string) {
	if m := q.Member(number); m != nil {
		q.addEvent("queue-leave", []Pull{m.Pull}, "%s", why)
		q.remove(number)
	}
}

func (q *Queue) remove(number int) {
	q.Members = slices.DeleteFunc(q.Members, func(m Member) bool { return m.Number == number })
}

// Merged removes a member that was merged, by anyone, in a commit with that tree.
func (q *Queue) Merged(pull Pull, tree string) {
	q.remove(pull.Number)
	if q.Batch != nil {
		if i := slices.Index(q.Batch.Pulls(), pull); i >= 0 {
			q.Batch.Members[i].Landed = tree
		}
	}
	for i, f := range q.Failures {
		if at := slices.Index(f.Pulls, pull); at >= 0 {
			q.Failures[i] = Failure{Pulls: slices.Concat(f.Pulls[:at], f.Pulls[at+1:])}
		}
	}
	q.Failures = slices.DeleteFunc(q.Failures, func(f Failure) bool { return len(f.Pulls) == 0 })
}

// PutOut keeps a member out of every batch.
func (q *Queue) PutOut(number int, cause Cause, why, url string) {
	if m := q.Member(number); m != nil {
		m.Out, m.Stalled = Out{Cause: cause, Why: why, URL: url, Tree: q.Tree}, time.Time{}
		q.addEvent("queue-out", []Pull{m.Pull}, "%s %s", why, url)
	}
}

// Stall notes that GitHub keeps the queue from going on with a member, and returns for how long it has.
func (q *Queue) Stall(number int, now time.Time) time.Duration {
	m := q.Member(number)
	if m.Stalled.IsZero() {
		m.Stalled = now
	}
	return now.Sub(m.Stalled)
}

// Halt pauses the queue.
func (q *Queue) Halt(pause Pause) {
	q.Pause = &pause
	q.addEvent("queue-pause", q.waiting(), "%s %s", pause.Why, pause.URL)
}

// Start notes the batch that was staged for a [Test] step, and the pull requests that conflicted with it.
func (q *Queue) Start(batch Batch, conflicts []Pull) {
	q.Batches++
	batch.ID, batch.Tree = q.Batches, q.Tree
	q.Batch = &batch
	for i := range q.Members {
		q.Members[i].Stalled = time.Time{}
	}
	if len(batch.Members) == 0 {
		q.addEvent("queue-test", q.suspects().Pulls, "batch %d, the base alone, as %s", batch.ID, batch.Commit)
	}
	q.addEvent("queue-test", batch.Pulls(), "batch %d with PRs %s, as %s", batch.ID, List(batch.Pulls()), batch.Commit)
	q.addEvent("queue-wait", conflicts, "it conflicts with batch %d", batch.ID)
	for _, pull := range conflicts {
		if m := q.Member(pull.Number); m != nil {
			m.ConflictsWith = batch.ID
		}
	}
}

// Idle reports whether no change of the base could give the queue anything to do.
func (q *Queue) Idle() bool {
	return q.Batch == nil && q.Pause == nil && !slices.ContainsFunc(q.Members, func(m Member) bool {
		return m.Out.Cause == "" || m.Out.Cause == CauseConflict
	})
}

// waiting lists the members that are not out.
func (q *Queue) waiting() (pulls []Pull) {
	for _, m := range q.Members {
		if m.Out.Cause == "" {
			pulls = append(pulls, m.Pull)
		}
	}
	return pulls
}

func (q *Queue) allWaiting(pulls []Pull) bool {
	return !slices.ContainsFunc(pulls, q.absent)
}

// absent reports whether a pull request is no member at that head, or is out.
func (q *Queue) absent(p Pull) bool {
	m := q.Member(p.Number)
	return m == nil || m.Head != p.Head || m.Out.Cause != ""
}

// alone reports whether a pull request, which must be a member, wants a batch of its own.
func (q *Queue) alone(p Pull) bool { return q.Member(p.Number).Alone }

// Clone returns a copy that can be changed by itself.
func (q *Queue) Clone() *Queue {
	c := *q
	c.Members, c.Failures, c.Events = slices.Clone(q.Members), slices.Clone(q.Failures), slices.Clone(q.Events)
	if q.Pause != nil {
		c.Pause = new(*q.Pause)
	}
	if q.Batch != nil {
		c.Batch = new(*q.Batch)
		c.Batch.Members = slices.Clone(q.Batch.Members)
	}
	return &c
}

// Pulls lists the members in the order in which they merge.
func (b *Batch) Pulls() (pulls []Pull) {
	for _, m := range b.Members {
		pulls = append(pulls, m.Pull)
	}
	return pulls
}

// Unlanded lists the members that have not landed.
func (b *Batch) Unlanded() (pulls []Pull) {
	for _, m := range b.Members {
		if m.Landed == "" {
			pulls = append(pulls, m.Pull)
		}
	}
	return pulls
}

// StartedLanding reports whether the batch has passed and some of it has landed.
func (b *Batch) StartedLanding() bool {
	return !b.Passed.IsZero() && len(b.Unlanded()) < len(b.Members)
}

// ExpectedTree is the tree that the base must have for the batch to go on. It is ""
// once a member has been merged out of turn.
func (b *Batch) ExpectedTree() string {
	tree, landed := b.Tree, len(b.Members)-len(b.Unlanded())
	for _, m := range b.Members[:landed] {
		if m.Landed == "" {
			return ""
		}
		tree = m.Tree
	}
	return tree
}

// List writes numbers as "12, 15, 19". With a #, GitHub would add an event to each.
func List(pulls []Pull) string {
	var numbers []string
	for _, pull := range pulls {
		numbers = append(numbers, strconv.Itoa(pull.Number))
	}
	return strings.Join(numbers, ", ")
}
