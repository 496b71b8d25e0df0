//go:build !noserver

package standing

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/plan"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/text"
)

// Store keeps the standings in the server's database.
type Store struct {
	DB *database.DB
	// DryRun says that the actions in results were not taken.
	DryRun bool
}

// Save keeps what a run of the gate saw of some pull requests of one repository.
func (s Store) Save(ctx context.Context, results []gate.Result) error {
	if len(results) == 0 {
		return nil
	}
	name := strings.ToLower(results[0].Ref.Repo.String())
	return s.DB.Update(ctx, func(tx *sql.Tx) error {
		// The repository's row comes first, and so locks out another run's Save.
		if err := putPolicy(ctx, tx, name, results); err != nil {
			return err
		}
		for _, result := range results {
			stored, err := readPull(ctx, tx, name, result.Ref.Number)
			if err != nil && !errors.Is(err, ErrNotFound) {
				return err
			}
			if stored.Number == 0 && result.Input == nil && errors.Is(result.Err, pull.ErrNotFound) {
				continue
			}
			if err := Put(ctx, tx, updated(stored, result, s.DryRun)); err != nil {
				return err
			}
		}
		return nil
	})
}

// updated lays a result over what is stored, which is zero for a new pull request.
func updated(stored Pull, r gate.Result, dryRun bool) Pull {
	did := func(kind string) bool { _, ok := r.Did(kind); return ok && !dryRun }
	p := stored
	// The queue's run and the pull request's own can end in another order than they read.
	if r.Decision.Verdict != "" && stored.Stage != Merged && !r.Input.Now.Before(stored.JudgedAt) {
		p = Of(r.Input, r.Decision, r.Settings)
	}
	p.Repository, p.Number, p.Runs = r.Ref.Repo.String(), r.Ref.Number, stored.Runs+1
	p.Error, p.Obstacle = "", r.Obstacle
	if p.Stage == Ready && p.Decision.AutoMerge && r.Obstacle != "" {
		p.Stage, p.WaitsFor = Action, r.Obstacle
	}
	switch {
	case did(plan.Merge) || did(plan.Close):
		p.End(did(plan.Merge))
	case r.Input != nil && r.Input.PR.State != "open":
		if !text.ContainsFold(r.Input.PR.Labels, own.ClosedLabel) {
			p.Blockers = nil
		}
		p.End(r.Input.PR.State == "merged")
	case r.Input == nil && errors.Is(r.Err, pull.ErrNotFound):
		p.Blockers = nil
		p.End(p.Stage == Merged)
	case r.Err != nil:
		p.Error = text.Shorten(r.Err.Error(), 2000)
	}
	return p
}

// Put stores one pull request.
func Put(ctx context.Context, tx *sql.Tx, p Pull) error {
	listed := p.Summary
	if p.Error != "" {
		listed.Stage, listed.WaitsFor = Action, "regate's last run failed: "+p.Error
	}
	listed.WaitsFor = text.Shorten(listed.WaitsFor, 240)
	summary, summaryErr := json.Marshal(listed)
	detail, detailErr := json.Marshal(p)
	if err := errors.Join(summaryErr, detailErr); err != nil {
		return err
	}
	name := strings.ToLower(p.Repository)
	_, err := tx.ExecContext(ctx, `
		INSERT INTO page_pulls (repository, number, open, listed, stage, author, words, created_at, judged_at, summary, detail)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (repository, number) DO UPDATE SET open = $3, listed = $4, stage = $5, author = $6, words = $7,
			created_at = $8, judged_at = $9, summary = $10, detail = $11`,
		name, p.Number, p.Open, p.Open || p.Stage == Upstream, string(listed.Stage), strings.ToLower(p.Author),
		searchable(fmt.Sprintf("%s#%d %s %s", name, p.Number, p.Author, p.Title)), p.CreatedAt.Unix(), p.JudgedAt.Unix(), summary, detail)
	if err != nil {
		return err
	}
	return putReviewers(ctx, tx, name, p)
}

// storable drops what PostgreSQL refuses in text.
func storable(s string) string { return strings.ReplaceAll(strings.ToValidUTF8(s, ""), "\x00", "") }

func searchable(s string) string { return strings.ToLower(storable(s)) }

func putReviewers(ctx context.Context, tx *sql.Tx, repository string, p Pull) error {
	if _, err := tx.ExecContext(ctx, "DELETE FROM page_reviewers WHERE repository = $1 AND number = $2", repository, p.Number); err != nil || len(p.Awaited) == 0 {
		return err
	}
	awaited := map[string]bool{}
	for _, name := range p.Awaited {
		awaited[searchable(name)] = true
	}
	for _, login := range approvers(p.Reviews) {
		awaited[searchable(login)] = false
	}
	for _, name := range slices.Sorted(maps.Keys(awaited)) {
		_, err := tx.ExecContext(ctx, "INSERT INTO page_reviewers (repository, number, name, awaited) VALUES ($1, $2, $3, $4)", repository, p.Number, name, awaited[name])
		if err != nil {
			return err
		}
	}
	return nil
}

// putPolicy keeps whether the policy loads, if the run got that far.
func putPolicy(ctx context.Context, tx *sql.Tx, name string, results []gate.Result) error {
	for _, r := range slices.Backward(results) {
		if r.Policy != nil {
			return putBroken(ctx, tx, name, r.Broken)
		}
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO page_repositories AS r (repository, broken) VALUES ($1, '')
		ON CONFLICT (repository) DO UPDATE SET broken = r.broken`, name)
	return err
}

// SavePolicy keeps why a repository's policy does not load, or with nil that it does.
func (s Store) SavePolicy(ctx context.Context, repo pull.Repo, broken error) error {
	return s.DB.Update(ctx, func(tx *sql.Tx) error { return putBroken(ctx, tx, strings.ToLower(repo.String()), broken) })
}

func putBroken(ctx context.Context, tx *sql.Tx, name string, broken error) error {
	why := ""
	if broken != nil {
		why = text.Shorten(storable(broken.Error()), 4000)
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO page_repositories (repository, broken) VALUES ($1, $2)
		ON CONFLICT (repository) DO UPDATE SET broken = $2`, name, why)
	return err
}

// SaveQueues keeps a repository's merge queues.
func (s Store) SaveQueues(ctx context.Context, repo pull.Repo, state queue.State) error {
	var queues []byte
	if slices.ContainsFunc(state.Bases(), func(base string) bool { return len(state[base].Members) > 0 }) {
		queues = state.Encode()
	}
	return s.DB.Exec(ctx, `INSERT INTO page_repositories (repository, broken, queues) VALUES ($1, '', $2)
		ON CONFLICT (repository) DO UPDATE SET queues = $2`, strings.ToLower(repo.String()), queues)
}

var tables = []string{"page_repositories", "page_pulls", "page_reviewers"}

// Rename moves all that is kept of a repository to its new name.
func Rename(ctx context.Context, tx *sql.Tx, from, to string) error {
	if from, to = strings.ToLower(from), strings.ToLower(to); from == to {
		return nil
	}
	numbers, err := database.Column[int](ctx, tx, "SELECT number FROM page_pulls WHERE repository = $1", from)
	if err != nil || len(numbers) == 0 { // as when the rename is repeated
		return err
	}
	if err := Forget(ctx, tx, to); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, "UPDATE page_repositories SET repository = $2 WHERE repository = $1", from, to); err != nil {
		return err
	}
	for _, number := range numbers {
		p, err := readPull(ctx, tx, from, number)
		if p.Repository = to; err == nil {
			err = Put(ctx, tx, p)
		}
		if err != nil {
			return err
		}
	}
	return Forget(ctx, tx, from)
}

// Forget removes all that is kept of a repository. Its records stay.
func Forget(ctx context.Context, tx *sql.Tx, repository string) error {
	for _, table := range tables {
		if _, err := tx.ExecContext(ctx, "DELETE FROM "+table+" WHERE repository = $1", strings.ToLower(repository)); err != nil {
			return err
		}
	}
	return nil
}
