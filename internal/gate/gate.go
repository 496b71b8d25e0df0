// Package gate acts on pull requests: it gathers, decides, plans, records and
// applies. Start at [Gate.Handle], and at the method pass for the whole flow.
//
// A pass writes only what differs from what GitHub shows. So a second run writes
// nothing, and the next run completes one that was killed. The gate never
// sleeps: where only time will help, its response says when to come back.
package gate

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
)

// Gate acts with one token. Handling a request never changes it.
type Gate struct {
	gather.Sources
	// Store is nil when nothing is to be recorded. A dry run records only in DryRunStore.
	Store, DryRunStore audit.Log
	// DryRun lists the writes in each Result instead of making them.
	DryRun bool
	// RunURL is the page that statuses link to; the pull request's if empty. PageOf, unless nil, replaces it.
	RunURL string
	PageOf func(pull.Ref) string
	// Fault is an error in setting the gate up, such as a bad signing key. Each
	// run fails with it, and so withdraws its pull request's status.
	Fault error
}

// Request is an event in a repository.
type Request struct {
	Repo  pull.Repo
	Event actions.Event
	// Reports are report files about the event's pull requests.
	Reports []inputs.RawReport
	// Budget is the most requests that a sweep makes, and Progress, unless nil, shows how far it is.
	Budget     int
	Progress   io.Writer
	GatedSince time.Time // see [plan.Ended]; a sweep finds it by itself
	// NoQueue leaves the merge queues to another request.
	NoQueue bool
	// Lease, unless nil, makes this the request for the merge queues. It takes the lease of each
	// pull request that it runs, keeps to Budget, and asks to be woken at the queues' time limits.
	Lease func(ctx context.Context, number int) (release func(), err error)

	// reports are those of each pull request, once they name the commit that they describe.
	reports map[int][]inputs.RawReport
	// followUp marks a request made by [Response.FollowUp].
	followUp bool
}

// Response is what became of a request.
type Response struct {
	Results []Result
	// QueueRetry says when the merge queue can go on.
	QueueRetry pull.Retry

	request Request
}

// FollowUp returns the request with which to come back to some of the pull requests, and to the queue.
func (r Response) FollowUp(numbers ...int) Request {
	return Request{Repo: r.request.Repo, Event: actions.Event{Numbers: numbers}, reports: r.request.reports, followUp: true}
}

// Result is what became of one pull request.
type Result struct {
	Ref pull.Ref
	// Case is that of the last pass. Its Input is nil if there was none, and it has a Decision only if the pull request was open.
	gather.Case
	// Status is what the head's status now says, or would under DryRun.
	Status pull.Status
	// Actions are the writes of all passes, refused ones included.
	Actions []audit.Action
	// Obstacle says why regate cannot do what the decision asks, Skipped why it was not judged, and Bypass how it went around the gate.
	Obstacle, Skipped, Bypass string
	Retry                     pull.Retry
	Err                       error
	Queueing                  plan.Queueing

	mergeRefusal string
}

// Did returns the run's successful action of a kind, if it has one.
func (r Result) Did(kind string) (audit.Action, bool) {
	i := slices.IndexFunc(r.Actions, func(a audit.Action) bool { return a.Kind == kind && a.Error == "" })
	if i < 0 {
		return audit.Action{}, false
	}
	return r.Actions[i], true
}

// find returns the result for a pull request, or nil.
func (r *Response) find(number int) *Result {
	if i := slices.IndexFunc(r.Results, func(result Result) bool { return result.Ref.Number == number }); i >= 0 {
		return &r.Results[i]
	}
	return nil
}

func (r *Response) listed(number int) bool { return r.find(number) != nil }

// Add folds in a later result for the same pull request, or appends it.
func (r *Response) Add(later Result) {
	result := r.find(later.Ref.Number)
	if result == nil {
		r.Results = append(r.Results, later)
		return
	}
	actions, err := slices.Concat(result.Actions, later.Actions), errors.Join(result.Err, later.Err)
	if later.Decision.Verdict != "" {
		*result = later
	}
	result.Actions, result.Retry, result.Err = actions, later.Retry, err
}

// job is the work on one request.
type job struct {
	Gate
	Response
	session  *gather.Session
	executor executor
	// latest has each pull request's last run.
	latest map[int]Result
	// requestsLeft is what the budget still allows.
	requestsLeft func() int
}

// Handle runs the gate on the pull requests that an event is about, and then
// advances the merge queues. The error is that of finding them, or of the queues.
func (g Gate) Handle(ctx context.Context, request Request) (_ Response, err error) {
	request.reports = maps.Collect(maps.All(request.reports))
	j := &job{
		Gate: g, Response: Response{request: request}, session: g.NewSession(), executor: live{g.Client, g.Store},
		latest: map[int]Result{}, requestsLeft: func() int { return plan.RunCost },
	}
	if g.DryRun {
		j.executor = dry{g.DryRunStore}
	}
	if request.Lease != nil {
		j.requestsLeft, j.request.followUp = g.Client.Budget(request.Budget), true
	}
	switch {
	case request.Event.Sweep:
		err = j.sweep(ctx)
	case request.Event.Group != nil:
		err = j.judgeGroup(ctx)
	default:
		err = j.handleEvent(ctx)
	}
	return j.Response, err
}

func (j *job) ref(number int) pull.Ref {
	return pull.Ref{Repo: j.request.Repo, Number: number}
}

func (j *job) page(ref pull.Ref) string {
	if j.PageOf != nil && ref.Number != 0 {
		return j.PageOf(ref)
	}
	return j.RunURL
}
