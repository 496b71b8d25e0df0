//go:build !noserver

package server

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/server/jobs"
)

// This file keeps an installation within GitHub's limits, across replicas.

// pacer keeps the turns to write in the installation's row. Every write waits for one, so under a dry run none is sent.
func (s *Server) pacer(installation int64) *github.Pacer {
	return github.NewSharedPacer(func(ctx context.Context) (time.Duration, error) {
		interval := s.options.WriteInterval.Milliseconds()
		if s.options.DryRun {
			return 0, errors.New("a dry run tried to write; please report that")
		} else if interval == 0 || installation == 0 {
			return 0, nil
		}
		var next int64
		err := s.db.Update(ctx, func(tx *sql.Tx) error {
			return tx.QueryRowContext(ctx, `
			UPDATE server_installations SET next_write_ms = CASE WHEN next_write_ms > $2 THEN next_write_ms ELSE $2 END + $3
			WHERE id = $1 RETURNING next_write_ms`, installation, time.Now().UnixMilli(), interval).Scan(&next)
		})
		if err != nil {
			return 0, fmt.Errorf("wait for a turn to write: %w", err)
		}
		return time.Until(time.UnixMilli(next - interval)), nil
	})
}

// Budget is what GitHub last said of one of an installation's hourly limits.
type Budget struct {
	// Resource is core, for REST requests, or graphql, for points.
	Resource         string
	Remaining, Total int
	Reset            time.Time
}

// budgets shows a limit whose hour has ended as whole again.
func (s *Server) budgets(ctx context.Context, installation int64) ([]Budget, error) {
	budgets, err := database.Query(ctx, s.db.Read, func(b *Budget) []any {
		return []any{&b.Resource, &b.Remaining, &b.Total, unixTime{&b.Reset, time.Second}}
	},
		`SELECT resource, remaining, total, reset FROM server_budgets WHERE installation_id = $1 ORDER BY resource`, installation)
	for i, b := range budgets {
		if !b.Reset.After(s.now()) {
			budgets[i].Remaining = b.Total
		}
	}
	return budgets, err
}

// reserved is the percentage of the budget that a lane leaves to those more urgent.
var reserved = map[jobs.Lane]int{jobs.Backlog: 20, jobs.Sweeps: 50}

// awaitBudget snoozes while the installation is rate limited, or has too little left for the run's lane.
// A green status never waits for the sake of other work, since bad news may have come.
func (r *run) awaitBudget(ctx context.Context) error {
	if wait := time.Until(time.UnixMilli(r.installation.limitedUntil)); wait > 0 {
		return jobs.Snooze(wait)
	}
	reserve := reserved[r.Lane]
	if r.key.kind == pullKind && r.Since.IsZero() {
		reserve = reserved[jobs.Backlog] // only the time has woken it, which a rule can ask for as often as it likes
	}
	if reserve == 0 || r.State == pull.Success {
		return nil
	}
	budgets, err := r.budgets(ctx, r.installation.id)
	for _, b := range budgets {
		if b.Remaining*100 < b.Total*reserve {
			return jobs.Snooze(min(b.Reset.Sub(r.now()), time.Hour))
		}
	}
	return err
}

// meter follows the rate limits through one run's answers.
type meter struct {
	// closed refuses the run any further request.
	closed atomic.Bool

	mu       sync.Mutex
	readings map[string]reading
}

// reading is the lowest that a limit has been, and what the run has spent of it.
type reading struct {
	Budget
	spent int
}

func (m *meter) note(header http.Header) {
	number := func(name string) int {
		n, _ := strconv.Atoi(header.Get("X-RateLimit-" + name))
		return n
	}
	b := Budget{Resource: header.Get("X-RateLimit-Resource"), Remaining: number("Remaining"), Total: number("Limit"), Reset: time.Unix(int64(number("Reset")), 0)}
	if b.Total == 0 || b.Resource != "core" && b.Resource != "graphql" {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.readings == nil {
		m.readings = map[string]reading{}
	}
	// GitHub does not say what a request cost. The fall since the last one includes other runs', and so errs on the safe side.
	last, cost := m.readings[b.Resource], 1
	if last.Reset.Equal(b.Reset) {
		cost, b.Remaining = max(last.Remaining-b.Remaining, 1), min(last.Remaining, b.Remaining)
	}
	m.readings[b.Resource] = reading{b, last.spent + cost}
}

// share returns the largest part of an hour's limit that the run has spent, with extra more of each.
func (m *meter) share(extra int) (share float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.readings {
		share = max(share, float64(r.spent+extra)/float64(r.Total))
	}
	return share
}

// saveBudget stores a limit each time that it has moved by a five-hundredth.
func (r *run) saveBudget(ctx context.Context) {
	r.meter.mu.Lock()
	defer r.meter.mu.Unlock()
	for _, b := range r.meter.readings {
		step := fmt.Sprint(b.Remaining*500/b.Total, b.Reset.Unix())
		if last, _ := r.budgetSteps.Swap(fmt.Sprint(r.installation.id, b.Resource), step); last == step {
			continue
		}
		err := r.db.Exec(ctx, `
			INSERT INTO server_budgets AS b (installation_id, resource, remaining, total, reset) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (installation_id, resource) DO UPDATE SET remaining = excluded.remaining, total = excluded.total, reset = excluded.reset
			WHERE excluded.reset > b.reset OR excluded.reset = b.reset AND excluded.remaining < b.remaining`,
			r.installation.id, b.Resource, b.Remaining, b.Total, b.Reset.Unix())
		if err != nil {
			r.log.Warn("store the budget: ", err)
		}
	}
}
