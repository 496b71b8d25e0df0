//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/jobs"
)

// This file has the rows that several kinds of run share. The migration
// 00002_server.sql describes the columns. A transaction changes installations
// first, then repositories, then the other tables, and subjects last.

// The states of a repository.
const (
	StateUnknown = "unknown"
	StateGated   = "gated"
	// StateUngated has no settings, and is not named by the organisation's policy.
	StateUngated = "ungated"
	// StateAction would be gated, but still runs the Action.
	StateAction = "action"
)

type repository struct {
	id, installation                                   int64
	name, state, workflow, activity                    string
	changes, surveyed, surveyedAt                      int64
	sweptAt, sweptChanges                              int64
	archived, named, readsGroups, queueActive, routine bool
	gatedSince                                         time.Time
}

func findRepositories(ctx context.Context, from database.Querier, where string, args ...any) ([]repository, error) {
	return database.Query(ctx, from, func(r *repository) []any {
		return []any{&r.id, &r.installation, &r.name, &r.state, &r.workflow, &r.activity, &r.changes, &r.surveyed, &r.surveyedAt, &r.sweptAt, &r.sweptChanges, &r.archived, &r.named, &r.readsGroups, &r.queueActive, &r.routine,
			unixTime{&r.gatedSince, time.Second}}
	}, `SELECT id, installation_id, name, state, workflow, activity, changes, surveyed, surveyed_at, swept_at, swept_changes, archived, named, reads_groups, queue_active, routine, gated_since
		FROM server_repositories WHERE `+where, args...)
}

// findRepository returns the zero repository if there is none.
func findRepository(ctx context.Context, from database.Querier, id int64) (repository, error) {
	return first(findRepositories(ctx, from, "id = $1", id))
}

func first[T any](rows []T, err error) (row T, _ error) {
	if len(rows) > 0 {
		row = rows[0]
	}
	return row, err
}

func (r repository) repo() pull.Repo {
	repo, _ := pull.ParseRepo(r.name) // only names that parse are stored
	return repo
}

// mayBeGated is false only if the repository is known not to be.
func (r repository) mayBeGated() bool {
	return !r.archived && (r.state == StateGated || r.surveyed < r.changes)
}

// resurvey has the repositories surveyed and swept again.
func (s *Server) resurvey(ctx context.Context, where string, args ...any) error {
	ids, err := database.Column[int64](ctx, s.db.Read, `SELECT id FROM server_repositories WHERE NOT archived AND (`+where+`) ORDER BY id`, args...)
	for some := range slices.Chunk(ids, chunk) {
		if err := s.db.Update(ctx, func(tx *sql.Tx) error { return s.resurveyIn(ctx, tx, some...) }); err != nil {
			return err
		}
	}
	return err
}

func (s *Server) resurveyIn(ctx context.Context, tx *sql.Tx, ids ...int64) error {
	var sweeps []jobs.Subject
	for _, id := range ids {
		if _, err := tx.ExecContext(ctx, `UPDATE server_repositories SET changes = changes + 1, routine = FALSE WHERE id = $1`, id); err != nil {
			return err
		}
		sweeps = append(sweeps, sweepOf(id))
	}
	return s.wakeIn(ctx, tx, sweeps...)
}

type installation struct {
	id, generation, limitedUntil int64
	account                      string
	suspended, listed            bool
}

// findInstallation returns the zero installation if there is none.
func findInstallation(ctx context.Context, from database.Querier, id int64) (installation, error) {
	return first(database.Query(ctx, from, func(i *installation) []any {
		return []any{&i.id, &i.generation, &i.limitedUntil, &i.account, &i.suspended, &i.listed}
	}, `SELECT id, generation, limited_until_ms, account, suspended, listed FROM server_installations WHERE id = $1`, id))
}

// head is a commit that an open pull request is at, or lately was.
type head struct {
	number    int
	sha, base string
}

func findHeads(ctx context.Context, from database.Querier, where string, args ...any) ([]head, error) {
	return database.Query(ctx, from, func(h *head) []any { return []any{&h.number, &h.sha, &h.base} }, `SELECT number, sha, base FROM server_heads WHERE `+where, args...)
}

func addHead(ctx context.Context, tx *sql.Tx, repository int64, h head) error {
	_, err := tx.ExecContext(ctx, `
		INSERT INTO server_heads (repository_id, number, sha, base, seen_ms) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (repository_id, number, sha) DO UPDATE SET base = excluded.base, seen_ms = excluded.seen_ms`,
		repository, h.number, h.sha, h.base, time.Now().UnixMilli())
	return err
}

// The names in server_values.
const (
	lastWebhookValue = "last_webhook"
	deliveriesValue  = "deliveries"
	optionsValue     = "options"
	orgPoliciesValue = "org_policies"
)

// value returns "" for one that was never set.
func (s *Server) value(ctx context.Context, name string) (string, error) {
	return first(database.Column[string](ctx, s.db.Read, `SELECT value FROM server_values WHERE name = $1`, name))
}

const setValue = `INSERT INTO server_values (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value`

// unixTime scans a count of units since 1970, of which 0 is the zero time.
type unixTime struct {
	into *time.Time
	unit time.Duration
}

func (u unixTime) Scan(value any) error {
	if n, _ := value.(int64); n != 0 {
		*u.into = time.UnixMilli(n * u.unit.Milliseconds())
	}
	return nil
}
