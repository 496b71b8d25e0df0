//go:build !noserver

// Package jobs runs work on subjects, such as pull requests, across replicas. A
// burst of events for a subject is one run, an event during a run causes another,
// and one worker at a time has a subject. Start at [Runner.Wake].
//
// River's unique jobs alone lose an event that arrives while a job runs or is
// being completed. So each subject has a row that counts its events, and both an
// event and the end of a run lock that row and change the job in one transaction.
package jobs

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/regate-dev/regate/internal/database"
)

// A Lane has workers of its own, so that none starves another.
type Lane string

// The lanes.
const (
	// Events is for what somebody is waiting for.
	Events Lane = "events"
	// Backlog is for the overflow of a busy repository, and for work that no event asked for.
	Backlog Lane = "backlog"
	Sweeps  Lane = "sweeps"
)

// maxInEvents is how many subjects of one repository may wait or run in the lane Events.
const maxInEvents = 4

// Subject is a thing to work on.
type Subject struct {
	Key string
	// Repository is the id of the repository whose share of the lane Events it uses, or 0.
	Repository int64
	Lane       Lane
}

// Options configure a Runner.
type Options struct {
	Work func(context.Context, Run) (Next, error)
	// Workers is the size of the lane Events. The others are smaller.
	Workers int
	// Timeout ends a run's context. A run that has not ended half as long again later is taken for dead.
	Timeout time.Duration
	// TickKey is the subject that is run every TickEvery, by one replica.
	TickKey   string
	TickEvery time.Duration
	Log       *slog.Logger
}

// Runner is one replica's workers.
type Runner struct {
	Options
	db    *database.DB
	river *river.Client[*sql.Tx]
}

// args are only the key, so that River's uniqueness is the subject's.
type args struct {
	Key string `json:"key"`
}

func (args) Kind() string { return "subject" }

// insertOptions leave completed out of the unique states, since it would block the key until it is cleaned up.
func insertOptions(lane Lane) *river.InsertOpts {
	return &river.InsertOpts{Queue: string(lane), UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled, rivertype.JobStateRetryable,
	}}}
}

// New returns a Runner that can wake subjects, and works once it is started.
func New(db *database.DB, options Options) (_ *Runner, err error) {
	r := &Runner{Options: options, db: db}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(r.work))
	r.river, err = river.NewClient(db.River(), &river.Config{
		Workers: workers, Logger: options.Log, RetryPolicy: backOff{},
		Queues: map[string]river.QueueConfig{
			string(Events): {MaxWorkers: options.Workers}, string(Backlog): {MaxWorkers: max(options.Workers/4, 1)}, string(Sweeps): {MaxWorkers: 2},
		},
		JobTimeout: options.Timeout, RescueStuckJobsAfter: r.leaseLength(),
		FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 250 * time.Millisecond,
		CompletedJobRetentionPeriod: 10 * time.Minute,
		PeriodicJobs: []*river.PeriodicJob{river.NewPeriodicJob(river.PeriodicInterval(options.TickEvery), func() (river.JobArgs, *river.InsertOpts) {
			return args{options.TickKey}, insertOptions(Events)
		}, &river.PeriodicJobOpts{RunOnStart: true})},
	})
	return r, err
}

func (r *Runner) leaseLength() time.Duration { return r.Timeout * 3 / 2 }

// backOff doubles the wait after each failure, up to five minutes.
type backOff struct{}

func (backOff) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(min(time.Second<<min(len(job.Errors), 9), 5*time.Minute))
}

// Start starts the workers. They take their context's values from ctx, and outlive it.
func (r *Runner) Start(ctx context.Context) error { return r.river.Start(context.WithoutCancel(ctx)) }

// Stop lets the runs under way finish for up to grace, and then cancels them. Those are run again later.
func (r *Runner) Stop(ctx context.Context, grace time.Duration) error {
	soft, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	if r.river.Stop(soft) == nil {
		return nil
	}
	return r.river.StopAndCancel(ctx)
}

// Reclaim frees all that a killed process held, without waiting for its leases
// to end. The caller must be sure that no other process uses the database.
func (r *Runner) Reclaim(ctx context.Context) error {
	return r.db.Exec(ctx, `
		UPDATE river_job SET state = 'available' WHERE state = 'running';
		DELETE FROM river_leader;
		UPDATE server_subjects SET owner = '', lease_ms = 0 WHERE owner <> ''`)
}

// Wake notes an event for a subject. Once tx commits, a run that starts later is certain.
func (r *Runner) Wake(ctx context.Context, tx *sql.Tx, s Subject) error {
	lane, err := laneOf(ctx, tx, s)
	if err != nil {
		return err
	}
	err = tx.QueryRowContext(ctx, `
		INSERT INTO server_subjects AS s (key, repository_id, lane, seq, since_ms) VALUES ($1, $2, $3, 1, $4)
		ON CONFLICT (key) DO UPDATE SET seq = s.seq + 1, polls = 0, repository_id = excluded.repository_id,
			since_ms = CASE WHEN s.since_ms = 0 THEN excluded.since_ms ELSE s.since_ms END,
			lane = CASE WHEN s.seq > s.done AND s.lane = 'events' THEN s.lane ELSE excluded.lane END
		RETURNING lane`, s.Key, s.Repository, lane, time.Now().UnixMilli()).Scan(&lane)
	if err != nil {
		return err
	}
	options := insertOptions(lane)
	if s.Lane == Backlog {
		options.Priority = 2 // behind the overflow of events
	}
	return r.insert(ctx, tx, s.Key, options)
}

func laneOf(ctx context.Context, tx *sql.Tx, s Subject) (Lane, error) {
	if s.Lane != Events || s.Repository == 0 {
		return s.Lane, nil
	}
	var others int
	err := tx.QueryRowContext(ctx, `SELECT count(*) FROM server_subjects WHERE repository_id = $1 AND lane = 'events' AND seq > done AND key <> $2`,
		s.Repository, s.Key).Scan(&others)
	if others >= maxInEvents {
		return Backlog, err
	}
	return Events, err
}

// insert adds a job for now. One that exists and waits, for a later time or in another lane, is brought forward.
func (r *Runner) insert(ctx context.Context, tx *sql.Tx, key string, options *river.InsertOpts) error {
	result, err := r.river.InsertTx(ctx, tx, args{key}, options)
	switch {
	case err != nil || !result.UniqueSkippedAsDuplicate || result.Job.State == rivertype.JobStateRunning:
	case result.Job.Queue != options.Queue:
		if _, err = r.river.JobDeleteTx(ctx, tx, result.Job.ID); err == nil {
			_, err = r.river.InsertTx(ctx, tx, args{key}, options)
		}
	case result.Job.State != rivertype.JobStateAvailable || result.Job.ScheduledAt.After(time.Now()):
		_, err = r.river.JobRetryTx(ctx, tx, result.Job.ID)
	}
	if errors.Is(err, rivertype.ErrJobRunning) {
		return nil
	}
	return err
}

// Tidy gives a job to each subject with an old event and none, as after River has
// discarded one. It forgets the subjects that have been quiet for a week, unless they have a State.
func (r *Runner) Tidy(ctx context.Context) error {
	now := time.Now()
	type orphan struct {
		key  string
		lane Lane
	}
	orphans, err := database.Query(ctx, r.db.Read, func(o *orphan) []any { return []any{&o.key, &o.lane} }, `
		SELECT key, lane FROM server_subjects WHERE seq > done AND since_ms < $1 AND key NOT IN (
			SELECT args ->> 'key' FROM river_job WHERE kind = 'subject' AND finalized_at IS NULL
		) LIMIT 500`, now.Add(-r.TickEvery).UnixMilli())
	if err != nil {
		return fmt.Errorf("look for subjects without a job: %w", err)
	}
	for _, o := range orphans {
		if _, err := r.river.Insert(ctx, args{o.key}, insertOptions(o.lane)); err != nil {
			return err
		}
	}
	return r.db.Exec(ctx, `DELETE FROM server_subjects WHERE seq = done AND state = '' AND lease_ms < $1 AND ended_ms < $1`, now.AddDate(0, 0, -7).UnixMilli())
}
