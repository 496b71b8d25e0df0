//go:build !noserver

package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/jobs"
)

// run is the work on one subject. Its installation, repo, org and client are set as far as the subject has them.
type run struct {
	*Server
	jobs.Run
	key          key
	log          logrus.FieldLogger
	installation installation
	repo         repository
	org          binding
	client       *github.Client
	meter        *meter
}

// maxAttempts is how often a run is tried whose failure is of no known kind.
const maxAttempts = 8

// work does a run, and decides whether a failure is worth another attempt.
func (s *Server) work(ctx context.Context, job jobs.Run) (jobs.Next, error) {
	r := &run{Server: s, Run: job, key: parseKey(job.Key), meter: &meter{}}
	r.log = s.log.WithField("job", r.key.kind)
	next, err := r.dispatch(ctx)
	// What follows must also be stored after a timeout.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.options.runTimeout/8)
	defer cancel()
	r.saveBudget(ctx)
	outcome := "done"
	switch {
	case err == nil:
	case jobs.IsSnooze(err):
		outcome = "snoozed"
	case errors.Is(err, pull.ErrRateLimited):
		outcome, err = "rate_limited", r.rateLimited(ctx, err)
	case github.IsUnauthorized(err) && r.key.kind == appKind:
		outcome = "retried"
		r.log.Error(err) // the App's id or key is wrong, so nothing works
	case pull.IsTransient(err) || !github.IsPermanentRefusal(err) && job.Attempt < maxAttempts:
		outcome = "retried"
		r.log.WithField("attempt", job.Attempt).Warn(err)
	default:
		// The next event or sweep tries again.
		if errors.Is(err, pull.ErrRefused) && github.IsForbidden(err) {
			err = fmt.Errorf("%w (`regate doctor --app` says which permissions the App lacks, or its installation has not accepted)", err)
		}
		r.log.Error(err)
		outcome, next.Problem, next.State, err = "failed", err.Error(), "", nil
	}
	s.metrics.runs.WithLabelValues(r.key.kind, outcome).Inc()
	return next, err
}

func (r *run) dispatch(ctx context.Context) (next jobs.Next, err error) {
	if r.key.ofRepository() {
		if ok, err := r.enterRepository(ctx); err != nil || !ok {
			return next, err
		}
	}
	switch r.key.kind {
	case pullKind:
		return r.judgePull(ctx)
	case queueKind:
		return r.advanceQueue(ctx)
	case groupKind:
		return next, r.judgeGroup(ctx)
	case sweepKind:
		return r.sweep(ctx)
	case sharedKind:
		return next, r.spreadShared(ctx)
	case installationKind:
		return r.syncInstallation(ctx)
	case membersKind:
		return next, r.spreadMembers(ctx)
	case appKind:
		return jobs.Next{After: syncEvery}, r.syncApp(ctx)
	case deliveriesKind:
		return jobs.Next{After: r.options.catchUpEvery}, r.catchUp(ctx)
	case tickKind:
		return next, r.tick(ctx)
	}
	return next, fmt.Errorf("this regate does not know the job %q; run one version on all replicas", r.Key)
}

// enterRepository sets the run up for its repository. It is not ok for one in which nothing can be done.
func (r *run) enterRepository(ctx context.Context) (ok bool, err error) {
	if r.repo, err = findRepository(ctx, r.db.Read, r.key.id); err != nil || r.repo.id == 0 {
		return false, err
	}
	if r.log = r.log.WithField("repository", r.repo.name); r.key.number != 0 {
		r.log = r.log.WithField("pull_request", r.key.number)
	}
	if r.installation, err = findInstallation(ctx, r.db.Read, r.repo.installation); err != nil || r.key.kind == sharedKind {
		return err == nil, err
	}
	if r.installation.id == 0 || r.installation.suspended || r.repo.archived {
		return false, nil
	}
	if err := r.awaitBudget(ctx); err != nil {
		return false, err
	}
	if r.login.Load() == nil {
		_ = r.readLogin(ctx) // without it, own events merely cost runs
	}
	if r.org, err = r.bindingOf(ctx, r.repo.repo().Owner); err != nil {
		return false, err
	}
	r.client, err = r.repositoryClient(ctx)
	return err == nil, err
}

func (s *Server) readLogin(ctx context.Context) error {
	login, err := s.app.Login(ctx)
	if err == nil {
		s.login.Store(&login)
	}
	return err
}

// rateLimited snoozes this run, and all of its installation's, until the limit lifts.
func (r *run) rateLimited(ctx context.Context, cause error) error {
	wait := time.Minute
	if failure, ok := errors.AsType[*github.Error](cause); ok && !failure.RetryAt.IsZero() {
		wait = min(failure.RetryAt.Sub(r.now()), time.Hour)
	}
	r.log.WithField("wait", wait.Round(time.Second).String()).Warn(cause)
	err := r.db.Exec(ctx, `UPDATE server_installations SET limited_until_ms = $2 WHERE id = $1 AND limited_until_ms < $2`, r.installation.id, time.Now().Add(wait).UnixMilli())
	if err != nil {
		return err
	}
	return jobs.Snooze(wait)
}
