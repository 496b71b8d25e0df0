// Package trial judges ended pull requests as they stood when they ended, and
// sums up what regate would have done. Start at [Run]. It only reads.
package trial

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/shown"
)

// Result is one past pull request. As JSON it is a decision with more keys.
type Result struct {
	engine.Decision
	Title  string `json:"title"`
	Author string `json:"author"`
	URL    string `json:"url"`
	// Outcome is what really became of it: merged or closed.
	Outcome string `json:"outcome"`
	// EndedBy is who merged or closed it, if GitHub says.
	EndedBy   string    `json:"ended_by,omitzero"`
	CreatedAt time.Time `json:"created_at"`
	EndedAt   time.Time `json:"ended_at"`
	// ChecksDoneAt is zero if it had no checks, or one was unfinished at the end.
	ChecksDoneAt time.Time `json:"checks_done_at,omitzero"`

	judged *gather.Case
}

func (r Result) merged() bool { return r.Outcome == "merged" }

// Trial is what a policy makes of a repository's past.
type Trial struct {
	Repo pull.Repo
	// Results are in the order of their ends, the latest first.
	Results []Result
	// Failures has an error for each pull request that could not be judged.
	Failures []error
}

// batchSize is how many pull requests one query asks for, until one times out.
const batchSize = 25

// Run judges the last pull requests that were merged or closed, and calls progress
// after each. With an error it returns those that it has judged so far.
func Run(ctx context.Context, session *gather.Session, repo pull.Repo, last int, progress func(done, total int)) (Trial, error) {
	t, j := Trial{Repo: repo}, newJudge(session, repo)
	numbers, err := session.Client.LastEnded(ctx, repo, last)
	if err != nil {
		return t, err
	}
	for done, size := 0, batchSize; done < len(numbers); {
		batch := numbers[done:min(done+size, len(numbers))]
		pulls, err := session.Client.GatherEnded(ctx, repo, batch)
		if errors.Is(err, pull.ErrTransient) && len(batch) > 1 {
			size = len(batch) / 2
			continue
		}
		if err != nil {
			return t, err
		}
		j.budget += requestsPerPull * len(batch)
		for _, number := range batch {
			if err := t.judgeOne(ctx, j, pull.Ref{Repo: repo, Number: number}, pulls[number]); err != nil {
				return t, err
			}
			done++
			progress(done, len(numbers))
		}
	}
	return t, nil
}

// judgeOne judges one pull request. It returns only an error that the next would meet too.
func (t *Trial) judgeOne(ctx context.Context, j *judge, ref pull.Ref, read *github.Pull) error {
	if read == nil {
		t.Failures = append(t.Failures, fmt.Errorf("%s could not be read; `regate eval %[1]s` says why", ref))
		return nil
	}
	if read.Snapshot.PullRequest.State == "open" {
		return nil // reopened since it was listed
	}
	p, err := j.session.Policy(ctx, read.Config)
	if err != nil {
		return err
	}
	if p.Broken != nil {
		return fmt.Errorf("the policy of %s does not load; mend it, or try another with --config and --policy: %w", t.Repo, p.Broken)
	}
	then := rewind(read)
	reopen(&then.Snapshot)
	c, err := j.decide(ctx, then, nil)
	switch {
	case err == nil:
		t.Results = append(t.Results, newResult(read, c))
	case ctx.Err() != nil, errors.Is(err, pull.ErrRateLimited):
		return err
	default:
		t.Failures = append(t.Failures, fmt.Errorf("%s: %w", ref, err))
	}
	return nil
}

func newResult(read *github.Pull, c *gather.Case) Result {
	pr := read.Snapshot.PullRequest
	r := Result{
		Decision: c.Decision, Title: c.Input.PR.Title, Author: c.Input.PR.Author, URL: pr.HTMLURL, Outcome: "closed",
		CreatedAt: pr.CreatedAt, EndedAt: read.ClosedAt, ChecksDoneAt: checksDoneAt(c.Snapshot, read.Past), judged: c,
	}
	if r.EndedBy = shown.ClosedBy(&read.Snapshot).Login; pr.Merged {
		r.Outcome, r.EndedBy = "merged", pr.MergedBy.Login
	}
	return r
}

// Record keeps the decisions for a back-test, oldest first, marked so that they never count as coverage.
func (t Trial) Record(ctx context.Context, store audit.Log) error {
	var entries []audit.Entry
	for _, r := range slices.Backward(t.Results) {
		entries = append(entries, audit.Entry{Snapshot: r.judged.Snapshot, Input: r.judged.Input, Engine: r.judged.Engine, Decision: r.Decision, Trial: true})
	}
	for batch := range slices.Chunk(entries, batchSize) {
		if _, err := store.RecordAll(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// Decide is [gather.Session.Decide], except that it judges a merged pull request
// on the facts of the moment of its merge. Its state stays merged.
func Decide(ctx context.Context, session *gather.Session, ref pull.Ref, reports []inputs.RawReport) (*gather.Case, error) {
	read, err := session.Client.Gather(ctx, ref)
	if err != nil {
		return nil, err
	}
	if !read.Snapshot.PullRequest.Merged {
		return session.DecideRead(ctx, read, reports)
	}
	pulls, err := session.Client.GatherEnded(ctx, ref.Repo, []int{ref.Number})
	if err != nil {
		return nil, err
	}
	if pulls[ref.Number] == nil {
		return nil, fmt.Errorf("GitHub did not give the history of %s; try again", ref)
	}
	then := rewind(pulls[ref.Number])
	j := newJudge(session, ref.Repo)
	j.budget = math.MaxInt
	return j.decide(ctx, then, reports)
}
