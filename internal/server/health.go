//go:build !noserver

package server

import (
	"context"
	"strconv"
	"time"

	"github.com/regate-dev/regate/internal/database"
)

// Health is how the server is doing, across replicas.
type Health struct {
	DryRun        bool
	Installations []Installation
	// Waiting counts the subjects with an event that no run has finished, and OldestJob is the time of the oldest such event.
	Waiting   int
	OldestJob time.Time
	// LastWebhook is zero if there has been none.
	LastWebhook time.Time
	// Problems are the newest 2,000, newest first.
	Problems []Problem
}

// Installation is the App on one account.
type Installation struct {
	ID        int64
	Account   string
	Suspended bool
	// LimitedUntil is in the future while GitHub's rate limit stops all work.
	LimitedUntil time.Time
	// Budgets is empty until GitHub has named a limit, which Enterprise Server may never do.
	Budgets []Budget
	// Repositories counts those that are not archived, by their state.
	Repositories map[string]int
	// Waiting and OldestJob are as in Health, for its pull requests.
	Waiting   int
	OldestJob time.Time
}

// Problem is the failure of a subject's last run. It goes once a run succeeds.
type Problem struct {
	// Job is the kind of subject, such as pull, queue, sweep or installation.
	Job string
	// Installation, Repository and Number are zero where the subject has none.
	Installation int64
	Repository   string
	Number       int
	// Message has the remedy, where one is known. It can quote the repository's files.
	Message string
	At      time.Time
	// Retrying means that the run will be tried again without a new event.
	Retrying bool
}

// Health reads the tables, and asks GitHub nothing.
func (s *Server) Health(ctx context.Context) (h Health, err error) {
	h.DryRun = s.options.DryRun
	err = s.db.Read.QueryRowContext(ctx, `SELECT count(*), min(since_ms) FROM server_subjects WHERE seq > done`).Scan(&h.Waiting, unixTime{&h.OldestJob, time.Millisecond})
	if err != nil {
		return h, err
	}
	last, err := s.value(ctx, lastWebhookValue)
	if err != nil {
		return h, err
	}
	if seconds, _ := strconv.ParseInt(last, 10, 64); seconds != 0 {
		h.LastWebhook = time.Unix(seconds, 0)
	}
	if h.Installations, err = s.installations(ctx); err != nil {
		return h, err
	}
	h.Problems, err = s.problems(ctx)
	return h, err
}

func (s *Server) installations(ctx context.Context) ([]Installation, error) {
	all, err := database.Query(ctx, s.db.Read, func(i *Installation) []any {
		return []any{&i.ID, &i.Account, &i.Suspended, unixTime{&i.LimitedUntil, time.Millisecond}}
	}, `SELECT id, account, suspended, limited_until_ms FROM server_installations ORDER BY account, id`)
	for n := range all {
		i := &all[n]
		if i.Budgets, err = s.budgets(ctx, i.ID); err != nil {
			return nil, err
		}
		states, err := database.Column[string](ctx, s.db.Read, `SELECT state FROM server_repositories WHERE installation_id = $1 AND NOT archived`, i.ID)
		if err != nil {
			return nil, err
		}
		err = s.db.Read.QueryRowContext(ctx, `
			SELECT count(*), min(since_ms) FROM server_subjects JOIN server_repositories r ON r.id = repository_id WHERE seq > done AND installation_id = $1`,
			i.ID).Scan(&i.Waiting, unixTime{&i.OldestJob, time.Millisecond})
		if err != nil {
			return nil, err
		}
		i.Repositories = map[string]int{}
		for _, state := range states {
			i.Repositories[state]++
		}
	}
	return all, err
}

func (s *Server) problems(ctx context.Context) (problems []Problem, err error) {
	rows, err := database.Query(ctx, s.db.Read, func(p *Problem) []any {
		return []any{&p.Job, &p.Message, unixTime{&p.At, time.Millisecond}, &p.Retrying}
	},
		`SELECT key, problem, ended_ms, seq > done FROM server_subjects WHERE problem <> '' ORDER BY ended_ms DESC LIMIT 2000`)
	for _, p := range rows {
		k := parseKey(p.Job)
		if p.Job, p.Installation, p.Number = k.kind, k.id, k.number; k.ofRepository() {
			repo, err := findRepository(ctx, s.db.Read, k.id)
			if err != nil {
				return nil, err
			} else if repo.id == 0 || repo.archived {
				continue
			}
			p.Installation, p.Repository = repo.installation, repo.name
		}
		problems = append(problems, p)
	}
	return problems, err
}
