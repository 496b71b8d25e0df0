//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue/store"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/server/jobs"
)

// These keep a run of the queue within its timeout, at one write a second.
const (
	maxQueueChanges = 10
	queueBudget     = 150
)

// tellQueue hands a pull request that is to join or leave the merge queue to the queue's run.
func (r *run) tellQueue(ctx context.Context, result gate.Result) error {
	ended := result.Input.PR.State != "open" || hasEnded(result)
	concerned := result.Queueing.Due || result.Queueing.Wanted && !r.repo.queueActive || ended && r.repo.queueActive
	if !concerned || r.options.DryRun {
		return nil
	}
	return r.db.Update(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE server_repositories SET queue_active = TRUE WHERE id = $1`, r.repo.id)
		if err == nil {
			_, err = tx.ExecContext(ctx, `
				INSERT INTO server_queue_changes AS c (repository_id, number, seq) VALUES ($1, $2, 1)
				ON CONFLICT (repository_id, number) DO UPDATE SET seq = c.seq + 1`, r.repo.id, result.Ref.Number)
		}
		if err != nil {
			return err
		}
		return r.wakeIn(ctx, tx, queueOf(r.repo.id))
	})
}

type queueChange struct{ number, seq int }

// advanceQueue takes a repository's merge queues as far as they go. It holds each pull request while the gate runs on it.
func (r *run) advanceQueue(ctx context.Context) (next jobs.Next, err error) {
	start := time.Now()
	if gated, err := r.isGated(ctx); err != nil || !gated || r.options.DryRun {
		return next, err
	}
	// From here on, CI's events for a commit that is no head may be for a batch.
	if err := r.db.Exec(ctx, `UPDATE server_repositories SET queue_active = TRUE WHERE id = $1 AND NOT queue_active`, r.repo.id); err != nil {
		return next, err
	}
	changes, err := database.Query(ctx, r.db.Read, func(c *queueChange) []any { return []any{&c.number, &c.seq} },
		`SELECT number, seq FROM server_queue_changes WHERE repository_id = $1 ORDER BY number LIMIT $2`, r.repo.id, maxQueueChanges)
	if err != nil {
		return next, err
	}
	var event actions.Event
	for _, change := range changes {
		event.Numbers = append(event.Numbers, change.number)
	}
	response, failure := r.handle(ctx, gate.Request{Event: event, Budget: queueBudget, Lease: func(ctx context.Context, number int) (func(), error) {
		return r.jobs.Hold(ctx, pullKey(r.repo.id, number).String())
	}})
	// One member's lasting failure must not keep the changes behind it waiting.
	mayPass := pull.IsTransient(failure) || failure != nil && !github.IsPermanentRefusal(failure) && r.Attempt < 3
	if mayPass || r.meter.closed.Load() {
		return next, failure
	}
	for _, c := range changes {
		if failure != nil {
			if err := r.explainFailure(ctx, c.number, failure); err != nil {
				r.log.Warn("tell a pull request that the queue has failed: ", err)
			}
		}
		if err := r.db.Exec(ctx, `DELETE FROM server_queue_changes WHERE repository_id = $1 AND number = $2 AND seq = $3`, r.repo.id, c.number, c.seq); err != nil {
			return next, err
		}
	}
	next = r.nextFor(response.QueueRetry)
	next.Again = len(changes) == maxQueueChanges
	return next, errors.Join(failure, r.followQueue(ctx, response, start, failure != nil))
}

// explainFailure rewords the status of a pull request that could not join the queue. It
// holds the pull request meanwhile, so that no newer status is overwritten.
func (r *run) explainFailure(ctx context.Context, number int, failure error) error {
	release, err := r.jobs.Hold(ctx, pullKey(r.repo.id, number).String())
	if err != nil {
		return err
	}
	defer release()
	latest, err := first(findHeads(ctx, r.db.Read, `repository_id = $1 AND number = $2 ORDER BY seen_ms DESC`, r.repo.id, number))
	if err != nil || latest.sha == "" {
		return err
	}
	last, _, err := r.ownStatus(ctx, latest.sha)
	if err != nil || last.Description != plan.JoiningQueue {
		return err
	}
	status := report.NewStatus(last.State, "May merge, but the queue has failed: "+failure.Error())
	status.TargetURL = last.TargetURL
	_, err = r.client.PostStatus(ctx, r.repo.repo(), latest.sha, status)
	return err
}

// followQueue does for the members what their own runs would have, and notes whether any is left.
func (r *run) followQueue(ctx context.Context, response gate.Response, start time.Time, failed bool) error {
	var subjects []jobs.Subject
	for _, result := range response.Results {
		switch {
		case hasEnded(result):
			if err := r.forget(ctx, result.Ref.Number, start); err != nil {
				return err
			}
		case failed: // the member's own run would wake the queue again, without end
		case result.Input != nil && nextChange(result).Wanted():
			subjects = append(subjects, pullKey(r.repo.id, result.Ref.Number).subject(jobs.Events))
		}
	}
	if !failed && r.client.Usage().Requests > queueBudget-gate.MinBudget {
		subjects = append(subjects, sweepOf(r.repo.id)) // for the members whose status the budget had no room for
	}
	if err := r.wake(ctx, subjects...); err != nil {
		return err
	}
	stored, err := store.Open(r.client, r.repo.repo()).Read(ctx)
	if err == nil {
		err = r.standings().SaveQueues(ctx, r.repo.repo(), stored.State)
	}
	if err != nil || len(stored.Members()) > 0 {
		return err
	}
	return r.db.Exec(ctx, `UPDATE server_repositories SET queue_active = EXISTS (SELECT 1 FROM server_queue_changes WHERE repository_id = $1) WHERE id = $1`, r.repo.id)
}
