// Package gate gathers, decides, records and acts. Start at [Gate.Run] for one
// pull request and [Gate.Sweep] for all of a repository's.
//
// Each pass compares what GitHub shows with what the decision wants, and writes
// only the difference. So a second run writes nothing, and the next run
// completes one that was killed.
package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/judge"
)

// Gate acts on pull requests with one token.
type Gate struct {
	*judge.Remote
	// Store is nil when nothing is to be recorded.
	Store *audit.Store
	// DryRun lists the writes in each Result instead of making them.
	DryRun bool
	// RunURL is the page that statuses link to; the pull request's if empty.
	RunURL string
	// Fault is an error in setting the gate up, such as a bad signing key. Each
	// run fails with it, and so withdraws its pull request's status.
	Fault error

	// queues is nil until read. landing is set while a batch's member is being
	// merged. reportsFor are the pull requests that Reports describe.
	queues     *storedQueues
	landing    *landing
	reportsFor []int
}

// New returns a gate that records nothing.
func New(client *github.Client, log logrus.FieldLogger) *Gate {
	return &Gate{Remote: &judge.Remote{Client: client, Log: log}}
}

// Result is what became of one pull request.
type Result struct {
	Ref github.PullRef
	// Subject and Decision are those of the last pass. Input is nil if there was none.
	judge.Subject
	Decision engine.Decision
	// Status is what the head's status now says, or would under DryRun.
	Status github.Status
	// Actions are the writes of all passes, refused ones included.
	Actions []audit.Action
	// Obstacle says why regate cannot do what the decision asks.
	Obstacle string
	// Skipped says why it was not judged.
	Skipped string
	Err     error

	queueing queueing
}

// Verdict is the decision's or, for a pull request that a sweep passed over, its status's.
func (r Result) Verdict() engine.Verdict {
	if r.Decision.Verdict == "" && r.Status.State != "" && r.Status.State != stateSuccess {
		return engine.VerdictHold
	}
	return r.Decision.Verdict
}

const (
	// maxPasses ends a run on a green pull request that never holds still. Each
	// change starts a run of its own, which takes over.
	maxPasses = 6
	// maxSleep is the longest wait for a hold to end. A longer one is a sweep's.
	maxSleep = 3 * time.Minute
)

// Run brings one pull request in line with its decision. head is the commit
// that the event named, if any: should all reading fail, its status is withdrawn.
func (g *Gate) Run(ctx context.Context, ref github.PullRef, head string) Result {
	return g.run(ctx, ref, head, true)
}

func (g *Gate) run(ctx context.Context, ref github.PullRef, head string, mayWait bool) (result Result) {
	result.Ref = ref
	defer func() {
		if cause := recover(); cause != nil {
			result.Err = fmt.Errorf("regate has a bug; please report it with `regate snapshot %s`: %v", ref, cause)
		}
		if result.Err != nil {
			g.withdraw(ctx, &result, head)
		}
	}()
	for n := range maxPasses {
		p := &pass{Gate: g, Result: &result}
		again, err := p.run(ctx)
		if result.Err = errors.Join(err, p.recordActions(ctx)); result.Err == nil {
			result.Err = p.signOff(ctx)
		}
		if result.Err != nil {
			return result
		}
		if wait := p.timeLeft(); !again && mayWait && !g.DryRun && wait > 0 && wait <= maxSleep {
			// No event marks the end of such a hold.
			g.Log.Infof("%s: waiting %v for its hold to end", ref, wait)
			again, mayWait, result.Err = true, false, g.Client.Sleep(ctx, wait)
		}
		// A hold that is a moment out of date harms nobody, and busy CI never stands still.
		if !again || result.Err != nil || (n >= 2 && result.Status.State != stateSuccess) {
			return result
		}
	}
	result.Err = fmt.Errorf("%s changed %d times while it was being judged; run regate again", ref, maxPasses)
	return result
}
