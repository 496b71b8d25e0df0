//go:build !noserver

package pages

import (
	"database/sql"
	"fmt"
	"net/http"
	"runtime"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/server/figures"
	"github.com/regate-dev/regate/internal/server/standing"
)

// BenchmarkPages serves each page from SQLite, over HTTP, to somebody who sees all of
// 100,000 records: 200 repositories, each with 100 pull requests of which 25 are open.
func BenchmarkPages(b *testing.B) {
	w := inSQLite(b)
	policy := must(engine.Load(engine.Source{}))
	for i := range 200 {
		w.fill(w.private(fmt.Sprint("acme/app", i), nil).Name().String(), i, policy)
	}
	v := w.as("reviewer")
	b.Run("start", func(b *testing.B) {
		before := heap()
		for b.Loop() {
			w.handler.decisions = figures.NewIndex(w.db, w.Now)
			if err := w.handler.Warm(b.Context()); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric((heap()-before)/1e6, "MB")
	})
	v.get("/audit").want(http.StatusOK, "<dt>Decisions</dt><dd>60,000</dd>")
	for _, page := range [][2]string{
		{"pull", "/repos/acme/app7/pull/99"}, {"rule", "/repos/acme/app7/pull/99/rules/reviews.required"}, {"mine", "/"},
		{"repository", "/repos/acme/app7"}, {"organisation", "/repos"}, {"organisation-last-page", "/repos?page=999"}, {"organisation-search", "/repos?q=basket+99"},
		{"audit", "/audit"}, {"audit-search", "/audit?text=basket+waits"}, {"audit-filtered", "/audit?rule=checks.pending&verdict=hold&page=50"},
	} {
		b.Run(page[0], func(b *testing.B) {
			for b.Loop() {
				v.get(page[1]).want(http.StatusOK)
			}
		})
	}
}

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools are emptied by the second
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// fill gives each of a repository's 100 pull requests three decisions and two records of actions, over a year.
func (w *world) fill(repository string, offset int, policy *engine.Engine) {
	ctx := w.t.Context()
	var entries []audit.Entry
	var standings []standing.Pull
	for number := 1; number <= 100; number++ {
		opened, open := w.Now().Add(-time.Duration(101-number)*85*time.Hour+time.Duration(offset)*20*time.Minute), number > 75
		for step, rule := range []string{"checks.pending", "checks.failed", "reviews.required"} {
			input := &inputs.Input{Repository: repository, Now: opened.Add(time.Duration(step) * time.Hour), PR: inputs.PullRequest{
				Number: number, Title: fmt.Sprint("Speed up the basket, part ", number), Author: []string{"reviewer", "maintainer", "contributor"}[number%3],
				State: "open", HeadSHA: fmt.Sprintf("%040x", number), CreatedAt: opened, RequestedReviewers: []string{"reviewer"},
			}}
			decision := engine.Decision{Verdict: engine.VerdictHold, Findings: []engine.Finding{{Rule: rule, Effect: engine.EffectHold, Message: "it waits for " + rule, Pending: true}}}
			if step == 2 && !open {
				decision = engine.Decision{Verdict: engine.VerdictMerge, Findings: []engine.Finding{{Rule: "reviews.approved", Effect: engine.EffectAllow, Message: "approved"}}}
			}
			entries = append(entries, audit.Entry{Snapshot: &inputs.Snapshot{}, Input: input, Engine: policy, Decision: decision})
			if step == 2 {
				p := standing.Of(input, decision, config.Defaults())
				if !open {
					p.End(true)
				}
				standings = append(standings, p)
			}
		}
	}
	var outcomes []audit.Outcome
	for i, record := range must(w.records.RecordAll(ctx, entries)) {
		action := audit.Action{Kind: "status", Time: record.Time}
		if record.Decision.Verdict == engine.VerdictMerge {
			action.Kind = audit.ActionMerge
		}
		if i%3 > 0 {
			outcomes = append(outcomes, audit.Outcome{For: record, Actions: []audit.Action{action}})
		}
	}
	err := w.db.Update(ctx, func(tx *sql.Tx) error {
		for _, p := range standings {
			if err := standing.Put(ctx, tx, p); err != nil {
				return err
			}
		}
		_, err := tx.ExecContext(ctx, "INSERT INTO page_repositories (repository, broken) VALUES ($1, '')", repository)
		return err
	})
	if err == nil {
		err = w.records.AppendAll(ctx, outcomes)
	}
	if err != nil {
		w.t.Fatal(err)
	}
}
