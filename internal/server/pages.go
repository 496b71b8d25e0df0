//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/pages"
	"github.com/regate-dev/regate/internal/server/standing"
	"github.com/regate-dev/regate/internal/text"
)

// This file joins the pages to the server.

// mountPages does nothing unless sign-in is configured.
func (s *Server) mountPages() (err error) {
	signIn := s.options.SignIn
	if signIn.ClientID == "" && signIn.ClientSecret == "" {
		return nil
	}
	if signIn.URL == "" {
		s.log.Info("the pages are off; give --url the server's public address to turn them on")
		return nil
	}
	signIn.GitHub, signIn.Now = s.options.GitHub, s.now
	s.pages, err = pages.New(pages.Options{DB: s.db, Records: s.records, Backend: pagesBackend{s}, SignIn: signIn, Log: s.log})
	if err != nil {
		return err
	}
	s.mux.Handle("/", s.pages)
	return nil
}

// pageOf returns what gives the page that a status links to, or nil while the pages are off.
func (s *Server) pageOf() func(pull.Ref) string {
	if s.pages == nil {
		return nil
	}
	return func(ref pull.Ref) string {
		return strings.TrimRight(s.options.SignIn.URL, "/") + pages.PullPath(ref.Repo.String(), ref.Number)
	}
}

func (s *Server) warmPages(ctx context.Context) {
	if s.pages == nil {
		return
	}
	if err := s.pages.Warm(ctx); err != nil && ctx.Err() == nil {
		s.log.WithError(err).Warn("cannot read the records for the audit page")
	}
}

// standings are kept also while the pages are off, so that those are whole once they are turned on.
func (s *Server) standings() standing.Store {
	return standing.Store{DB: s.db, DryRun: s.options.DryRun}
}

// notePolicy tells the pages whether the policy loads, in a repository that has no open pull request whose run would.
func (r *run) notePolicy(ctx context.Context, session *gather.Session) error {
	if r.pages == nil {
		return nil
	}
	files, err := r.client.ReadConfig(ctx, r.repo.repo(), "", "")
	if err != nil {
		return err
	}
	loaded, err := session.Policy(ctx, files)
	if err != nil {
		return err
	}
	return r.standings().SavePolicy(ctx, r.repo.repo(), loaded.Broken)
}

// syncPageRepositories puts each gated repository in the pages' lists, and takes off those that are gone, archived or no longer gated.
func (s *Server) syncPageRepositories(ctx context.Context) error {
	err := s.db.Exec(ctx, `INSERT INTO page_repositories (repository, broken)
		SELECT lower(name), '' FROM server_repositories WHERE NOT archived AND state = $1 ON CONFLICT DO NOTHING`, StateGated)
	if err != nil {
		return err
	}
	names, err := database.Column[string](ctx, s.db.Read, `SELECT repository FROM page_repositories WHERE repository NOT IN (
		SELECT lower(name) FROM server_repositories WHERE NOT archived AND state IN ($1, $2))`, StateGated, StateUnknown)
	for _, name := range names {
		err = errors.Join(err, s.db.Update(ctx, func(tx *sql.Tx) error { return standing.Forget(ctx, tx, name) }))
	}
	return err
}

// pagesBackend implements [pages.Backend].
type pagesBackend struct{ *Server }

func (b pagesBackend) WhyNotGated(ctx context.Context, name pull.Repo) (string, error) {
	switch repo, err := b.holderOf(ctx, name.String()); {
	case err != nil || repo.mayBeGated():
		return "", err
	case repo.installation == 0:
		return "regate's App is not installed on it.", nil
	case repo.archived:
		return "It is archived.", nil
	case repo.state == StateAction:
		return "`" + repo.workflow + "` still runs the Action, so the server stands back. Delete or disable that workflow to have the server take over.", nil
	}
	return "It has no `.github/regate.yml`, and the organisation's policy does not name it.", nil
}

func (b pagesBackend) Delay(ctx context.Context, ref pull.Ref) (pages.Delay, error) {
	repo, err := b.gatedRepository(ctx, ref.Repo)
	if errors.Is(err, ErrNotGated) {
		return pages.Delay{}, nil
	} else if err != nil {
		return pages.Delay{}, err
	}
	installation, err := findInstallation(ctx, b.db.Read, repo.installation)
	if err != nil {
		return pages.Delay{}, err
	}
	delay := pages.Delay{Suspended: installation.suspended, LimitedUntil: time.UnixMilli(installation.limitedUntil)}
	err = b.db.Read.QueryRowContext(ctx, `SELECT
		(SELECT min(since_ms) FROM server_subjects WHERE key = $1 AND seq > done),
		coalesce((SELECT problem FROM server_subjects WHERE key = $1), ''),
		coalesce((SELECT problem FROM server_subjects WHERE key = $2), '')`,
		pullKey(repo.id, ref.Number).String(), queueOf(repo.id).Key).Scan(unixTime{&delay.Since, time.Millisecond}, &delay.Problem, &delay.QueueProblem)
	return delay, err
}

func (b pagesBackend) IsInstalled(ctx context.Context, repository string) (bool, error) {
	repo, err := b.holderOf(ctx, repository)
	return repo.installation != 0, err
}

// Health leaves out other accounts, from the totals too.
func (b pagesBackend) Health(ctx context.Context, accounts []string) (pages.Health, error) {
	health, err := b.Server.Health(ctx)
	shown := pages.Health{DryRun: health.DryRun, LastWebhook: health.LastWebhook}
	theirs := map[int64]bool{0: true} // a problem of the App itself concerns everybody
	for _, i := range health.Installations {
		if !text.ContainsFold(accounts, i.Account) {
			continue
		}
		theirs[i.ID] = true
		shown.Installations = append(shown.Installations, installationForPage(i))
		if i.Waiting > 0 && (shown.Waiting == 0 || i.OldestJob.Before(shown.OldestJob)) {
			shown.OldestJob = i.OldestJob
		}
		shown.Waiting += i.Waiting
	}
	for _, p := range health.Problems {
		if theirs[p.Installation] {
			shown.Failures = append(shown.Failures, pages.Failure{Time: p.At, Job: p.Job, Repository: p.Repository, Number: p.Number, Message: p.Message, Retrying: p.Retrying})
		}
	}
	return shown, err
}

func installationForPage(i Installation) pages.Installation {
	shown := pages.Installation{Account: i.Account, Suspended: i.Suspended, LimitedUntil: i.LimitedUntil, Gated: i.Repositories[StateGated]}
	for _, n := range i.Repositories {
		shown.Repositories += n
	}
	for _, budget := range i.Budgets {
		name := "REST requests"
		if budget.Resource == "graphql" {
			name = "GraphQL points"
		}
		shown.Budgets = append(shown.Budgets, pages.Budget{Name: name, Left: budget.Remaining, Total: budget.Total, Reset: budget.Reset})
	}
	return shown
}
