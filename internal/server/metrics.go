//go:build !noserver

package server

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics has this replica's counters. Its gauges come from the tables, and are the same on every replica.
type metrics struct {
	handler                           http.Handler
	webhooks, runs, verdicts, actions *prometheus.CounterVec
	latency                           *prometheus.HistogramVec
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), gauges{s})
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &metrics{
		handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}),
		webhooks: counter("regate_webhooks_total", "Webhooks, by what became of them.", "outcome"),
		runs:     counter("regate_jobs_total", "Runs of jobs, by their kind and how they ended.", "kind", "outcome"),
		verdicts: counter("regate_verdicts_total", "Decisions, by their verdict.", "verdict"),
		actions:  counter("regate_actions_total", "Writes to GitHub that succeeded, by their kind.", "action"),
		latency: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "regate_event_to_status_seconds", Help: "Time from a pull request's event to the end of the run that answers it.",
			Buckets: []float64{.25, .5, 1, 2, 5, 10, 30, 60, 300, 900, 3600},
		}, []string{"lane"}),
	}
	// A rate can only be taken of a series that exists before its first event.
	for _, outcome := range []string{"accepted", "dropped", "refused", "failed"} {
		m.webhooks.WithLabelValues(outcome)
	}
	for _, verdict := range []string{"merge", "hold", "close"} {
		m.verdicts.WithLabelValues(verdict)
	}
	return m
}

type gauges struct{ server *Server }

// Describe describes nothing, since the labels depend on the installations.
func (gauges) Describe(chan<- *prometheus.Desc) {}

func (g gauges) Collect(into chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		into <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, value)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	h, err := g.server.Health(ctx)
	up := 1.0
	if err != nil {
		up = 0
	}
	if gauge("regate_database_up", "Whether the database answers.", up, nil); err != nil {
		return
	}
	var oldest time.Duration
	if !h.OldestJob.IsZero() {
		oldest = time.Since(h.OldestJob)
	}
	gauge("regate_oldest_job_seconds", "Age of the oldest event that no run has finished.", oldest.Seconds(), nil)
	gauge("regate_waiting_jobs", "Pull requests, queues and sweeps with an event that no run has finished.", float64(h.Waiting), nil)
	gauge("regate_problems", "Jobs whose last run failed, and repositories that still run the Action, up to 2,000.", float64(len(h.Problems)), nil)
	if !h.LastWebhook.IsZero() {
		gauge("regate_seconds_since_last_webhook", "Time since a signed webhook came, to ten seconds.", time.Since(h.LastWebhook).Seconds(), nil)
	}
	for _, i := range h.Installations {
		id := strconv.FormatInt(i.ID, 10)
		for _, b := range i.Budgets {
			labels := prometheus.Labels{"installation": id, "resource": b.Resource}
			gauge("regate_budget_remaining", "What is left of the hour's REST requests (core) or GraphQL points.", float64(b.Remaining), labels)
			gauge("regate_budget_limit", "The hour's REST requests (core) or GraphQL points.", float64(b.Total), labels)
		}
		for state, count := range i.Repositories {
			gauge("regate_repositories", "Repositories, by whether they are gated.", float64(count), prometheus.Labels{"installation": id, "state": state})
		}
	}
}
