//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/jobs"
)

// This file keeps the tables of installations and repositories as GitHub has
// them. Events come in any order, so they only start a fresh listing.

// syncEvery is the time between listings that no event asks for.
const syncEvery = 6 * time.Hour

// sweepAtNextListing makes an installation's repositories count as new.
const sweepAtNextListing = `UPDATE server_repositories SET activity = '' WHERE installation_id = $1`

// syncApp has each installation listed, and each that the table has.
func (r *run) syncApp(ctx context.Context) error {
	installed, err := r.app.Installations(ctx)
	if err != nil {
		return err
	}
	if len(installed) == 0 {
		r.log.Warn("the App is not installed anywhere yet; install it from its page on GitHub")
	}
	for _, i := range installed {
		if err := r.saveInstallation(ctx, i); err != nil {
			return err
		}
	}
	ids, err := database.Column[int64](ctx, r.db.Read, `SELECT id FROM server_installations`)
	if err != nil {
		return err
	}
	var subjects []jobs.Subject
	for _, id := range ids {
		subjects = append(subjects, installationOf(id))
	}
	return errors.Join(r.followOptions(ctx), r.wake(ctx, subjects...))
}

func (s *Server) saveInstallation(ctx context.Context, i github.Installation) error {
	return s.db.Exec(ctx, `
		INSERT INTO server_installations (id, account, suspended) VALUES ($1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET account = excluded.account, suspended = excluded.suspended`, i.ID, i.Account, i.Suspended)
}

func (r *run) syncInstallation(ctx context.Context) (next jobs.Next, err error) {
	r.log = r.log.WithField("installation", r.key.id)
	found, err := r.app.Installation(ctx, r.key.id)
	if errors.Is(err, pull.ErrNotFound) {
		return next, r.uninstall(ctx)
	} else if err != nil {
		return next, err
	}
	if err := r.saveInstallation(ctx, found); err != nil {
		return next, err
	}
	if err := r.followOptions(ctx); err != nil {
		return next, err
	}
	if found.Suspended {
		next.Problem = "the installation is suspended, so nothing is judged; unsuspend it in the account's settings"
		return next, r.db.Exec(ctx, sweepAtNextListing, found.ID)
	}
	if r.installation, err = findInstallation(ctx, r.db.Read, found.ID); err != nil {
		return next, err
	}
	if err := r.awaitBudget(ctx); err != nil {
		return next, err
	}
	if r.client, err = r.newClient(scope{installation: found.ID, generation: r.installation.generation}); err != nil {
		return next, err
	}
	if err := r.listRepositories(ctx); err != nil {
		return next, err
	}
	r.installation.listed = true
	next.Problem, err = r.checkOrgPolicy(ctx)
	return next, err
}

func (r *run) uninstall(ctx context.Context) error {
	known, err := findRepositories(ctx, r.db.Read, `installation_id = $1`, r.key.id)
	for _, repo := range known {
		if err == nil {
			err = r.removeRepository(ctx, repo)
		}
	}
	if err != nil {
		return err
	}
	r.log.Info("the App was uninstalled")
	return errors.Join(
		r.db.Exec(ctx, `DELETE FROM server_installations WHERE id = $1`, r.key.id),
		r.db.Exec(ctx, `DELETE FROM server_budgets WHERE installation_id = $1`, r.key.id),
		r.followOptions(ctx))
}

// removeRepository keeps the row, out of use, since a transfer needs the old name to
// find the records. It leaves one that has moved to another installation meanwhile.
func (r *run) removeRepository(ctx context.Context, repo repository) error {
	return r.db.Update(ctx, func(tx *sql.Tx) error {
		removed, err := database.Column[int64](ctx, tx, `
			UPDATE server_repositories SET installation_id = 0, archived = TRUE, state = 'unknown', named = FALSE, queue_active = FALSE
			WHERE id = $1 AND installation_id = $2 RETURNING id`, repo.id, repo.installation)
		for _, table := range []string{"server_heads", "server_shared", "server_queue_changes"} {
			if err == nil && len(removed) > 0 {
				_, err = tx.ExecContext(ctx, `DELETE FROM `+table+` WHERE repository_id = $1`, repo.id)
			}
		}
		return err
	})
}

func (r *run) listRepositories(ctx context.Context) error {
	// The table is read first, so that a repository which an event adds meanwhile is not taken for removed.
	rows, err := findRepositories(ctx, r.db.Read, `installation_id = $1`, r.installation.id)
	if err != nil {
		return err
	}
	listed, err := r.client.InstalledRepositories(ctx)
	if err != nil {
		return err
	}
	gone := map[int64]repository{}
	for _, row := range rows {
		gone[row.id] = row
	}
	var changed []listedRepository
	var moved []string // the names that have come or gone
	for _, repo := range listed {
		l := listedRepository{repo, gone[repo.ID]}
		if delete(gone, repo.ID); l.isNew() {
			moved = append(moved, l.was.name, repo.Repo.String())
			if err := r.takeName(ctx, repo); err != nil {
				return err
			}
		}
		if l.isNew() || l.activity() != l.was.activity {
			changed = append(changed, l)
		}
	}
	for some := range slices.Chunk(changed, chunk) {
		if err := r.db.Update(ctx, func(tx *sql.Tx) error { return r.saveRepositories(ctx, tx, some) }); err != nil {
			return err
		}
	}
	for _, repo := range gone {
		if err := r.removeRepository(ctx, repo); err != nil {
			return err
		}
		moved = append(moved, repo.name)
	}
	if !r.installation.listed {
		return r.db.Exec(ctx, `UPDATE server_installations SET listed = TRUE WHERE id = $1`, r.installation.id)
	}
	return r.followShared(ctx, moved)
}

// followShared has the users of shared policies judged again whose repositories have come or gone.
func (r *run) followShared(ctx context.Context, moved []string) error {
	sources, err := database.Column[string](ctx, r.db.Read, `SELECT DISTINCT source FROM server_shared`)
	for _, source := range sources {
		if err == nil && slices.ContainsFunc(moved, func(name string) bool { return strings.EqualFold(name, source) }) {
			err = r.resurvey(ctx, `id IN (SELECT repository_id FROM server_shared WHERE source = $1)`, source)
		}
	}
	return err
}

// listedRepository is a repository as GitHub lists it, and as the table had it.
type listedRepository struct {
	github.InstalledRepository
	was repository
}

func (l listedRepository) activity() string { return fmt.Sprint(l.Open, " ", l.PushedAt.Unix()) }

func (l listedRepository) isNew() bool {
	return l.was.activity == "" || l.was.name != l.Repo.String() || l.was.archived != l.Archived
}

// saveRepositories has a new one swept at once if it has anything open. Any other is left to a routine sweep.
func (r *run) saveRepositories(ctx context.Context, tx *sql.Tx, changed []listedRepository) error {
	var sweeps []jobs.Subject
	for _, l := range changed {
		changes := 0
		if l.isNew() {
			changes = 1
		}
		if l.isNew() && !l.Archived && (l.Open > 0 || l.was.state == StateGated) {
			sweeps = append(sweeps, sweepOf(l.ID))
		}
		_, err := tx.ExecContext(ctx, `
			INSERT INTO server_repositories AS r (id, installation_id, name, archived, activity, waiting) VALUES ($1, $2, $3, $4, $5, TRUE)
			ON CONFLICT (id) DO UPDATE SET installation_id = excluded.installation_id, name = excluded.name, archived = excluded.archived,
				activity = excluded.activity, waiting = TRUE, routine = FALSE, changes = r.changes + $6,
				named = r.named AND r.installation_id = excluded.installation_id`,
			l.ID, r.installation.id, l.Repo.String(), l.Archived, l.activity(), changes)
		if err == nil && l.Archived { // so that all are judged if it comes back
			_, err = tx.ExecContext(ctx, `DELETE FROM server_heads WHERE repository_id = $1`, l.ID)
		}
		if err != nil {
			return err
		}
	}
	return r.wakeIn(ctx, tx, sweeps...)
}
