//go:build !noserver

package jobs

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"

	"github.com/regate-dev/regate/internal/text"
)

// Run is one run on a subject.
type Run struct {
	Key  string
	Lane Lane
	// Attempt is 1, and one more for each failure in a row.
	Attempt int
	// Since is the time of the oldest event that the run answers. It is zero if only the time has woken it.
	Since time.Time
	// State is that of the last run which did not fail.
	State string
}

// Next says what follows a run.
type Next struct {
	// After, if positive, is how long until the next run, unless an event comes first.
	After time.Duration
	// Poll makes After a first guess: it doubles with each such run in a row, and in the end no run follows.
	Poll bool
	// Again asks for another run at once.
	Again bool
	// State and Problem are kept in the subject's row. A Problem is a failure that trying again would not mend.
	State, Problem string
}

// Snooze is the error with which a run puts itself off. It counts as no failure.
func Snooze(d time.Duration) error { return river.JobSnooze(max(d, time.Second)) }

// IsSnooze reports whether err is from [Snooze].
func IsSnooze(err error) bool {
	_, ok := errors.AsType[*river.JobSnoozeError](err)
	return ok
}

const (
	// maxPolls doubles a first guess of four seconds into about an hour in all.
	maxPolls = 10
	// shortWait is the longest after which a run keeps its lane. Longer waits, as
	// for a merge window, can end for many subjects at once.
	shortWait = 10 * time.Minute
)

// lease is a worker's hold on a subject.
type lease struct {
	key, owner, state string
	start             time.Time
	seq, since, polls int64
}

var (
	errHeld      = errors.New("another worker has it")
	errLeaseLost = errors.New("the run outlasted its lease")
)

func (r *Runner) take(ctx context.Context, key string) (lease, error) {
	l := lease{key: key, owner: rand.Text(), start: time.Now()}
	// A cancelled statement may still take effect, and nobody would free the lease.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	err := r.db.Update(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `
		INSERT INTO server_subjects AS s (key, owner, lease_ms) VALUES ($1, $2, $3)
		ON CONFLICT (key) DO UPDATE SET owner = excluded.owner, lease_ms = excluded.lease_ms WHERE s.lease_ms < $4
		RETURNING seq, since_ms, polls, state`, key, l.owner, l.start.Add(r.leaseLength()).UnixMilli(), l.start.UnixMilli()).Scan(&l.seq, &l.since, &l.polls, &l.state)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return l, errHeld
	}
	return l, err
}

// Hold waits until no worker has a subject, and keeps them from it until release is called.
func (r *Runner) Hold(ctx context.Context, key string) (release func(), err error) {
	l, err := r.take(ctx, key)
	for ; errors.Is(err, errHeld); l, err = r.take(ctx, key) {
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("wait for another worker to finish: %w", ctx.Err())
		case <-time.After(100 * time.Millisecond):
		}
	}
	if err != nil {
		return nil, err
	}
	return func() { r.release(ctx, l) }, nil
}

// release leaves a lease that it cannot free to run out.
func (r *Runner) release(ctx context.Context, l lease) {
	_ = r.persist(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE server_subjects SET owner = '', lease_ms = 0 WHERE key = $1 AND owner = $2`, l.key, l.owner)
		return err
	})
}

func (r *Runner) work(ctx context.Context, job *river.Job[args]) error {
	l, err := r.take(ctx, job.Args.Key)
	if errors.Is(err, errHeld) {
		return Snooze(time.Second)
	} else if err != nil {
		r.release(ctx, l) // the statement may have taken effect
		return err
	}
	run := Run{Key: l.key, Lane: Lane(job.Queue), Attempt: job.Attempt, State: l.state}
	if l.since != 0 {
		run.Since = time.UnixMilli(l.since)
	}
	next, err := r.recovering(ctx, run)
	switch {
	case IsSnooze(err):
		r.release(ctx, l)
		return err
	case err != nil:
		return errors.Join(err, r.persist(ctx, func(ctx context.Context, tx *sql.Tx) error { return fail(ctx, tx, l, err) }))
	}
	return r.persist(ctx, func(ctx context.Context, tx *sql.Tx) error { return r.finish(ctx, tx, job, l, next) })
}

func (r *Runner) recovering(ctx context.Context, run Run) (_ Next, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("regate has a bug; please report it: %v", cause)
		}
	}()
	return r.Work(ctx, run)
}

// persist commits the end of a run even if that was cancelled, and waits out a short restart of the database.
func (r *Runner) persist(ctx context.Context, change func(context.Context, *sql.Tx) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.Timeout/4)
	defer cancel()
	for {
		err := r.db.Update(ctx, func(tx *sql.Tx) error { return change(ctx, tx) })
		if err == nil || errors.Is(err, errLeaseLost) || ctx.Err() != nil {
			return err
		}
		time.Sleep(250 * time.Millisecond)
	}
}

// fail frees the lease and leaves the subject waiting, also if it was only the time that woke it.
func fail(ctx context.Context, tx *sql.Tx, l lease, cause error) error {
	_, err := tx.ExecContext(ctx, `
		UPDATE server_subjects SET owner = '', lease_ms = 0, seq = seq + 1, problem = $3, ended_ms = $4,
			since_ms = CASE WHEN since_ms = 0 THEN $4 ELSE since_ms END
		WHERE key = $1 AND owner = $2`, l.key, l.owner, storable(cause.Error()), time.Now().UnixMilli())
	return err
}

func storable(message string) string { return text.Shorten(text.Line(message), 2000) }

// finish completes the job, and inserts the next if an event has come meanwhile or the run asks for one.
func (r *Runner) finish(ctx context.Context, tx *sql.Tx, job *river.Job[args], l lease, next Next) error {
	var polls int64
	if next.Poll {
		if polls, next.After = l.polls+1, next.After<<min(l.polls, maxPolls); polls > maxPolls {
			next.After = 0
		}
	}
	var seq int64
	var lane Lane
	err := tx.QueryRowContext(ctx, `
		UPDATE server_subjects SET owner = '', lease_ms = 0, done = $3, state = $4, problem = $5, ended_ms = $6,
			polls = CASE WHEN seq = $3 THEN CAST($7 AS BIGINT) ELSE 0 END, since_ms = CASE WHEN seq = $3 THEN 0 ELSE CAST($8 AS BIGINT) END
		WHERE key = $1 AND owner = $2 RETURNING seq, lane`,
		l.key, l.owner, l.seq, next.State, storable(next.Problem), time.Now().UnixMilli(), polls, l.start.UnixMilli()).Scan(&seq, &lane)
	if errors.Is(err, sql.ErrNoRows) {
		return errLeaseLost
	} else if err != nil {
		return err
	}
	if _, err := river.JobCompleteTx[riverdriver.Driver[*sql.Tx]](ctx, tx, job); err != nil {
		return err
	}
	options := insertOptions(lane)
	switch {
	case seq != l.seq || next.Again:
	case next.After <= 0:
		return nil
	default:
		if options.ScheduledAt = time.Now().Add(next.After); next.After > shortWait && lane == Events {
			options.Queue = string(Backlog)
		}
	}
	_, err = r.river.InsertTx(ctx, tx, job.Args, options)
	return err
}
