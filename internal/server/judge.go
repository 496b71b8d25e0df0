//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/jobs"
	"github.com/regate-dev/regate/internal/text"
)

// errNotGated ends a run that finds a repository's settings gone before the event that says so has come.
var errNotGated = &github.Error{Kind: pull.ErrRefused, Message: "the repository is no longer gated"}

// sources lay the organisation's policy, read afresh, beneath the repository's.
func (r *run) sources() gather.Sources {
	sources := gather.Sources{Client: r.client, Log: r.log, Policies: r.policies}
	sources.Admit = func(_ context.Context, files github.Config) error {
		if len(files.Settings) > 0 || r.repo.named {
			return nil
		}
		r.meter.closed.Store(true) // or the gate would post the error as a status
		return errNotGated
	}
	if r.org.Rev != "" && !r.org.IsOwnPolicyOf(r.repo.repo()) {
		sources.Over = func(ctx context.Context, own engine.Source) (engine.Source, error) {
			files, err := r.org.read(ctx, r.client.ReadConfig)
			return r.org.Beneath(files, own), err
		}
	}
	return sources
}

// handle calls the gate, and logs and counts what it did. Its error includes those of the pull requests.
func (r *run) handle(ctx context.Context, request gate.Request) (gate.Response, error) {
	g := gate.Gate{Sources: r.sources(), Store: r.records, DryRun: r.options.DryRun, DryRunStore: r.records, PageOf: r.pageOf()}
	request.Repo, request.GatedSince = r.repo.repo(), r.repo.gatedSince
	response, err := g.Handle(ctx, request)
	if r.meter.closed.Load() {
		return gate.Response{}, r.resurvey(ctx, "id = $1", r.repo.id)
	}
	err = errors.Join(err, r.standings().Save(ctx, response.Results))
	for _, result := range response.Results {
		if result.Bypass != "" {
			r.log.WithFields(logrus.Fields{"pull_request": result.Ref.Number, "bypass": result.Bypass}).Warnf("%s was merged around the gate", result.Ref)
		}
		if err = errors.Join(err, result.Err); result.Err == nil && result.Decision.Verdict != "" {
			r.report(result)
		}
		// What regate itself merged, closed or reopened is in the records already.
		if _, reopened := result.Did(plan.Reopen); result.Err == nil && result.Input != nil && !hasEnded(result) && !reopened {
			err = errors.Join(err, r.records.SetState(ctx, request.Repo.String(), result.Ref.Number, result.Input.PR.State))
		}
	}
	return response, errors.Join(err, r.followRename(ctx))
}

// maxReason bounds a finding's message in the log.
const maxReason = 1000

func (r *run) report(result gate.Result) {
	r.metrics.verdicts.WithLabelValues(string(result.Decision.Verdict)).Inc()
	var done []string
	for _, action := range result.Actions {
		done = append(done, action.Kind)
		if action.Error == "" && !r.options.DryRun {
			r.metrics.actions.WithLabelValues(action.Kind).Inc()
		}
	}
	log := r.log.WithFields(logrus.Fields{
		"pull_request": result.Ref.Number, "head": result.Decision.HeadSHA, "verdict": result.Decision.Verdict, "actions": done, "dry_run": r.options.DryRun,
	})
	// A status has no room for the whole reason.
	if at := slices.IndexFunc(result.Decision.Findings, engine.Finding.Blocks); at >= 0 {
		log = log.WithField("reason", text.Shorten(result.Decision.Findings[at].Message, maxReason))
	}
	if len(done) == 0 {
		log.Debugf("%s: %s", result.Ref, result.Status.Description)
	} else {
		log.Infof("%s: %s", result.Ref, result.Status.Description)
	}
}

// judgePull runs the gate on one pull request, and leaves the queue to the queue's own run.
func (r *run) judgePull(ctx context.Context) (next jobs.Next, err error) {
	switch gated, err := r.isGated(ctx); {
	case gated:
		// A survey that fails must not keep bad news from a status. The retry surveys again.
		next, failure := r.runGate(ctx)
		return next, errors.Join(err, failure)
	case err != nil:
		return next, err
	}
	return next, r.standBack(ctx)
}

func (r *run) runGate(ctx context.Context) (next jobs.Next, err error) {
	start := time.Now()
	known, err := findHeads(ctx, r.db.Read, `repository_id = $1 AND number = $2 ORDER BY seen_ms DESC`, r.repo.id, r.key.number)
	if err != nil {
		return next, err
	}
	latest, _ := first(known, nil)
	response, err := r.handle(ctx, gate.Request{Event: actions.Event{Numbers: []int{r.key.number}, SHA: latest.sha}, NoQueue: true})
	if len(response.Results) == 0 {
		return next, err
	}
	result := response.Results[0]
	if result.Input == nil && errors.Is(err, pull.ErrNotFound) {
		// The pull request is deleted, or the repository has moved. A sweep lists it again if it can.
		if len(known) == 0 {
			err = nil // somebody has asked for a number that GitHub does not have
		}
		return next, errors.Join(err, r.forget(ctx, r.key.number, start))
	} else if err != nil {
		return next, err
	}
	if !r.Since.IsZero() {
		r.metrics.latency.WithLabelValues(string(r.Lane)).Observe(time.Since(r.Since).Seconds())
	}
	next = r.nextFor(result.Retry.Sooner(nextChange(result)))
	if hasEnded(result) && !r.options.DryRun || result.Input.PR.State != "open" {
		return next, errors.Join(r.tellQueue(ctx, result), r.forget(ctx, r.key.number, start))
	}
	next.State = result.Status.State
	// While the table lacked this head, CI's events for it were dropped.
	judged := head{r.key.number, result.Input.PR.HeadSHA, result.Input.PR.BaseRef}
	isNew := !slices.Contains(known, judged)
	if isNew || len(known) > 1 {
		err = r.keepHead(ctx, judged)
	}
	next.Again = next.Again || isNew
	return next, errors.Join(err, r.tellQueue(ctx, result), r.noteGroups(ctx, result))
}

func hasEnded(result gate.Result) bool {
	_, merged := result.Did(plan.Merge)
	_, closed := result.Did(plan.Close)
	return merged || closed
}

// nextChange is when the time alone can next change a status: the first of the findings ends that
// time will end, or a freeze starts or ends. The gate asks only for the end of them all.
func nextChange(result gate.Result) (retry pull.Retry) {
	frozen := slices.ContainsFunc(result.Decision.Findings, func(f engine.Finding) bool { return f.Rule == "pr.freeze" })
	if result.Input.PR.State == "open" && !hasEnded(result) && (frozen || result.Decision.Verdict == engine.VerdictMerge) {
		if at := result.Settings.Merge.NextBoundary(result.Input.Now); !at.IsZero() {
			retry.At = at.Add(time.Second)
		}
	}
	for _, finding := range result.Decision.Findings {
		if finding.Blocks() && finding.Until.After(result.Input.Now) {
			retry = retry.Sooner(pull.Retry{At: finding.Until.Add(time.Second)})
		}
	}
	return retry
}

func (r *run) nextFor(retry pull.Retry) jobs.Next {
	if !retry.Wanted() {
		return jobs.Next{}
	}
	// A time that has passed already is taken for a guess, so that a rule which keeps giving one does not spin.
	wait := retry.At.Sub(r.now())
	return jobs.Next{After: max(wait, time.Second), Poll: retry.Poll || wait <= 0}
}

// formerHeadLife covers events that come out of order, and reads that lag behind an event.
const formerHeadLife = 10 * time.Minute

func (r *run) keepHead(ctx context.Context, h head) error {
	return r.db.Update(ctx, func(tx *sql.Tx) error {
		if err := addHead(ctx, tx, r.repo.id, h); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM server_heads WHERE repository_id = $1 AND number = $2 AND seen_ms < $3`,
			r.repo.id, h.number, time.Now().Add(-formerHeadLife).UnixMilli())
		return err
	})
}

// forget drops the heads of a pull request that has ended, but none that an event
// has named since. One more sweep finds out whether it waits for upstream.
func (r *run) forget(ctx context.Context, number int, since time.Time) error {
	return r.db.Update(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE server_repositories SET waiting = TRUE WHERE id = $1 AND NOT waiting`, r.repo.id)
		if err == nil {
			_, err = tx.ExecContext(ctx, `DELETE FROM server_heads WHERE repository_id = $1 AND number = $2 AND seen_ms <= $3`, r.repo.id, number, since.UnixMilli())
		}
		return err
	})
}

// noteGroups remembers that a change to the organisation's teams concerns the repository.
func (r *run) noteGroups(ctx context.Context, result gate.Result) error {
	if r.repo.readsGroups || len(result.Snapshot.Teams)+len(result.Snapshot.Organizations) == 0 {
		return nil
	}
	return r.db.Exec(ctx, `UPDATE server_repositories SET reads_groups = TRUE WHERE id = $1`, r.repo.id)
}

func (r *run) judgeGroup(ctx context.Context) error {
	if gated, err := r.isGated(ctx); err != nil || !gated {
		return err
	}
	sha, base, _ := strings.Cut(r.key.detail, " ")
	_, err := r.handle(ctx, gate.Request{Event: actions.Event{SHA: sha, Group: &actions.Group{Base: base, Number: r.key.number}}})
	return err
}
