//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/bypass"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/revive"
	"github.com/regate-dev/regate/internal/server/jobs"
	"github.com/regate-dev/regate/internal/shown"
)

// sweep wakes the pull requests whose status no longer fits the facts. It writes
// nothing itself, so that each is only ever in the hands of its own run.
func (r *run) sweep(ctx context.Context) (next jobs.Next, err error) {
	due, waiting, failure := r.findDue(ctx)
	// A sweep that has run out of time must still end, or it would keep the installation's others waiting.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.options.runTimeout/8)
	defer cancel()
	if r.meter.closed.Load() {
		return next, r.resurvey(ctx, "id = $1", r.repo.id)
	}
	if r.repo.state == StateAction {
		next.Problem = standingBack(r.repo.workflow)
	}
	for some := range slices.Chunk(due, chunk) {
		if err := r.db.Update(ctx, func(tx *sql.Tx) error { return r.wakePulls(ctx, tx, some) }); err != nil {
			return next, errors.Join(failure, err)
		}
	}
	if r.repo.queueActive && r.repo.routine {
		err = r.wake(ctx, queueOf(r.repo.id))
	}
	// After a push, the routine sweep must still come for what this one has passed over.
	sweptAt, sweptChanges := r.now().Unix(), r.repo.changes
	if r.followsPush() {
		sweptAt = r.repo.sweptAt
	}
	if failure != nil {
		sweptChanges = r.repo.sweptChanges
	}
	return next, errors.Join(failure, err, r.charge(ctx, len(due)), r.db.Exec(ctx,
		`UPDATE server_repositories SET swept_at = $2, swept_changes = $3, waiting = $4, routine = FALSE WHERE id = $1`,
		r.repo.id, sweptAt, sweptChanges, waiting || failure != nil))
}

// followsPush reports whether a sweep has no other cause than a base branch that has moved.
func (r *run) followsPush() bool { return !r.repo.routine && r.repo.sweptChanges == r.repo.changes }

// isDue reports whether a sweep wakes an open pull request. Under a policy that names a team, all are
// outstanding, and to judge them all after each merge would soon use up the budget.
func (r *run) isDue(read *github.Pull, outline *gather.Case) bool {
	freshness := plan.FreshnessOf(&read.Snapshot, read.Viewer, outline.Digest())
	if freshness == plan.Outstanding && r.followsPush() {
		return shown.Status(read.Snapshot.Statuses).State == pull.Success || outline.DependsOnBase()
	}
	return freshness != plan.Settled
}

// duePull is a pull request to wake. Its head has no sha unless it is open.
type duePull struct {
	head
	// urgent marks a green status that may be wrong.
	urgent bool
}

// findDue also reports whether something closed waits for upstream. With an error it returns those that it has found.
func (r *run) findDue(ctx context.Context) (due []duePull, waiting bool, err error) {
	if r.repo.routine {
		r.repo.surveyed = 0 // in case an event was never sent
	}
	gated, err := r.isGated(ctx)
	if err != nil {
		return nil, false, err
	}
	known, err := findHeads(ctx, r.db.Read, `repository_id = $1`, r.repo.id)
	if err != nil {
		return nil, false, err
	}
	// others are those in the table that the listing does not show as open, and the closed ones with something to do.
	others := map[int]bool{}
	for _, h := range known {
		others[h.number] = true
	}
	if gated {
		listing, listErr := r.client.List(ctx, r.repo.repo(), nil)
		// If the listing keeps failing, the pull requests' own runs must say whether their statuses stand.
		if err = listErr; err != nil && !r.keepsFailing(err) {
			clear(others)
		}
		session := r.sources().NewSession()
		if listErr == nil && len(listing.Open) == 0 {
			err = r.notePolicy(ctx, session)
		}
		for _, read := range listing.Open {
			delete(others, read.Ref.Number)
			pr := read.Snapshot.PullRequest
			h := head{pr.Number, pr.Head.SHA, pr.Base.Ref}
			// A slow policy must not use up the run, so the rest are left to their own.
			if end, limited := ctx.Deadline(); limited && time.Until(end) < r.options.runTimeout/2 {
				due = append(due, duePull{h, shown.Status(read.Snapshot.Statuses).State == pull.Success})
				continue
			}
			outline, unjudged := session.Outline(ctx, read)
			if pull.IsTransient(unjudged) {
				return due, false, unjudged
			}
			if unjudged != nil || !slices.Contains(known, h) || r.isDue(read, outline) {
				due = append(due, duePull{h, shown.Status(read.Snapshot.Statuses).State == pull.Success})
			}
		}
		revived, reviveErr := revive.Due(ctx, session, r.repo.repo(), listing)
		for _, number := range endedWithWork(listing, revived) {
			others[number] = true
		}
		waiting, err = len(listing.Closed) > 0, errors.Join(err, reviveErr, r.noteGatedSince(ctx, bypass.GatedSince(listing)))
	}
	for _, number := range slices.Sorted(maps.Keys(others)) {
		due = append(due, duePull{head: head{number: number}})
	}
	return due, waiting, err
}

// keepsFailing is true once for a failure that lasts, so that what follows from it is not done at each attempt.
func (r *run) keepsFailing(err error) bool {
	return !errors.Is(err, pull.ErrRateLimited) && (r.Attempt == 3 || github.IsPermanentRefusal(err))
}

// noteGatedSince lets a later run tell a merge around the gate from one before the set-up.
func (r *run) noteGatedSince(ctx context.Context, since time.Time) error {
	if since.IsZero() || since.Equal(r.repo.gatedSince) {
		return nil
	}
	return r.db.Exec(ctx, `UPDATE server_repositories SET gated_since = $2 WHERE id = $1`, r.repo.id, since.Unix())
}

func endedWithWork(listing github.Listing, revived []*github.Pull) (numbers []int) {
	since := bypass.GatedSince(listing)
	for _, ended := range listing.Ended {
		if plan.HasWorkLeft(ended.MergedAt, since, ended.Statuses, true) {
			numbers = append(numbers, ended.Number)
		}
	}
	for _, read := range revived {
		numbers = append(numbers, read.Ref.Number)
	}
	return numbers
}

func (r *run) wakePulls(ctx context.Context, tx *sql.Tx, due []duePull) error {
	var subjects []jobs.Subject
	for _, d := range due {
		lane := jobs.Backlog
		if d.urgent {
			lane = jobs.Events
		}
		if subjects = append(subjects, pullKey(r.repo.id, d.number).subject(lane)); d.sha != "" {
			if err := addHead(ctx, tx, r.repo.id, d.head); err != nil {
				return err
			}
		}
	}
	return r.wakeIn(ctx, tx, subjects...)
}

// runCost is about what a pull request's run takes of either limit.
const runCost = 5

// charge puts the installation's next routine sweep off for as long as its share takes to pay for this one.
func (r *run) charge(ctx context.Context, woken int) error {
	if !r.repo.routine {
		return nil
	}
	hours := r.meter.share(woken*runCost) * 100 / float64(r.options.SweepShare)
	return r.db.Exec(ctx, `UPDATE server_installations SET sweep_after = CASE WHEN sweep_after > $2 THEN sweep_after ELSE $2 END + $3 WHERE id = $1`,
		r.installation.id, r.now().Unix(), int64(hours*time.Hour.Seconds())+1)
}

// sweepsPerTick bounds how far routine sweeps can overshoot their share.
const sweepsPerTick = 5

// tick starts the routine sweeps that are due, longest unswept first.
func (s *Server) tick(ctx context.Context) error {
	now := s.now()
	installations, err := database.Column[int64](ctx, s.db.Read, `
		SELECT id FROM server_installations i WHERE NOT suspended AND sweep_after <= $1
		AND NOT EXISTS (SELECT 1 FROM server_repositories WHERE installation_id = i.id AND routine AND NOT archived)`, now.Unix())
	if err != nil {
		return err
	}
	for _, id := range installations {
		err := s.db.Update(ctx, func(tx *sql.Tx) error {
			due, err := database.Column[int64](ctx, tx, `
				UPDATE server_repositories SET routine = TRUE WHERE id IN (
					SELECT id FROM server_repositories r WHERE installation_id = $1 AND NOT archived AND swept_at <= $2
					AND (waiting OR state = 'action' OR queue_active AND state = 'gated' OR EXISTS (SELECT 1 FROM server_heads WHERE repository_id = r.id))
					ORDER BY swept_at LIMIT $3
				) RETURNING id`, id, now.Add(-s.options.SweepEvery).Unix(), sweepsPerTick)
			for _, repository := range due {
				if err == nil {
					err = s.wakeIn(ctx, tx, sweepOf(repository))
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(s.syncPageRepositories(ctx), s.jobs.Tidy(ctx))
}

// spreadShared has each user of a shared policy judged again. The key's detail is the revision, or "" for all.
func (r *run) spreadShared(ctx context.Context) error {
	repo := r.repo.repo()
	if strings.EqualFold(r.orgPolicy(repo.Owner).Repo.Name, repo.Name) {
		if err := r.wake(ctx, installationOf(r.repo.installation)); err != nil { // which checks that it loads
			return err
		}
	}
	return r.resurvey(ctx, `id IN (SELECT repository_id FROM server_shared WHERE source = $1 AND (rev = $2 OR $2 = ''))`, strings.ToLower(r.repo.name), r.key.detail)
}

// spreadMembers sweeps the repositories whose open pull requests depend on who is in a team.
func (r *run) spreadMembers(ctx context.Context) error {
	return r.resurvey(ctx, `installation_id = $1 AND reads_groups AND id IN (SELECT repository_id FROM server_heads)`, r.key.id)
}
