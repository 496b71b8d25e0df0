//go:build !noserver

package server

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/database/databasetest"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/own"
)

// BenchmarkOrganization serves 1,000 repositories, or REGATE_BENCH_REPOSITORIES,
// with five open pull requests each and twenty different policies. Run it with -benchtime 1x.
func BenchmarkOrganization(b *testing.B) {
	size, err := strconv.Atoi(os.Getenv("REGATE_BENCH_REPOSITORIES"))
	if err != nil {
		size = 1000
	}
	for _, kind := range databasetest.Kinds {
		b.Run(string(kind), func(b *testing.B) { benchmarkOrganization(b, kind, size) })
	}
}

func benchmarkOrganization(b *testing.B, kind database.Kind, size int) {
	w := newWorld(b, kind)
	w.patience = time.Hour
	report := func(value float64, unit string) {
		b.ReportMetric(value, unit)
		fmt.Fprintf(os.Stderr, "%s: %.1f %s\n", kind, value, unit) // the whole takes many minutes
	}
	var pulls []*githubtest.Pull
	for i := range size {
		repo := w.repo(fmt.Sprint("r", i), holds)
		// Policies that differ only in their settings would share their compiled Rego.
		commit(repo, ".github/regate/area.rego", fmt.Sprintf("package regate.rules.team.area\n\nimport data.regate.lib\n\nhold contains \"frozen\" if lib.touches([\"/area%d\"])\n", i%20))
		for range 5 {
			pulls = append(pulls, open(repo))
		}
	}
	w.app.Webhooks()
	// GitHub's limits would spread the first judgements over hours.
	w.org.SetRateLimit(10_000_000)
	start, server := time.Now(), w.spawn(processOptions{Database: w.dbName})
	for judged := 0; judged < len(pulls) || !w.idle(); time.Sleep(time.Second) {
		for judged < len(pulls) && pulls[judged].Status(own.Status).State != "" {
			judged++
		}
		w.github.ClearLog()
	}
	report(time.Since(start).Seconds(), "s/first-judgements")
	w.app.Webhooks()

	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(pulls), func(i, j int) { pulls[i], pulls[j] = pulls[j], pulls[i] })
	report(percentile(w.timeApprovals(pulls[:min(50, len(pulls)/2)]), 50), "ms/event-to-status-p50")
	answers := w.timeWebhooks(pulls[len(pulls)/2:], random)
	report(percentile(answers, 50), "ms/webhook-p50")
	report(percentile(answers, 99), "ms/webhook-p99")
	if status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.cmd.Process.Pid)); err == nil {
		report(must(strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64))/1000, "MB/peak")
	}
	server.stop()
	// The idle hour starts without the burst's backlog.
	must(w.db.Write.ExecContext(b.Context(), `DELETE FROM river_job; UPDATE server_subjects SET done = seq; DELETE FROM server_budgets`))
	share, swept := w.idleHour()
	report(share, "%budget/idle-hour")
	report(float64(swept), "sweeps/idle-hour")
}

func percentile(times []time.Duration, p int) float64 {
	slices.Sort(times)
	return float64(times[(len(times)-1)*p/100]) / float64(time.Millisecond)
}

// timeApprovals times each from the sending of its webhook to the green status.
func (w *world) timeApprovals(pulls []*githubtest.Pull) (times []time.Duration) {
	for _, pr := range pulls {
		pr.Approve("reviewer")
		hooks := w.app.Webhooks()
		start := time.Now()
		for _, hook := range hooks {
			w.app.Deliver(w.url+"/webhook", hook)
		}
		w.await("a green status", func() bool { return pr.Status(own.Status).State == "success" })
		times = append(times, time.Since(start))
	}
	return times
}

// timeWebhooks sends 200 a second for 15 seconds, each for an open pull request.
// A time counts from when the webhook was due, so a server that falls behind cannot hide that.
func (w *world) timeWebhooks(pulls []*githubtest.Pull, random *rand.Rand) []time.Duration {
	const count, gap = 3000, time.Second / 200
	w.app.Webhooks()
	for range count {
		pulls[random.IntN(len(pulls))].Check("test", "success")
	}
	hooks := slices.DeleteFunc(w.app.Webhooks(), func(hook githubtest.Webhook) bool { return hook.Event != "check_run" })
	random.Shuffle(len(hooks), func(i, j int) { hooks[i], hooks[j] = hooks[j], hooks[i] })
	times, start := make([]time.Duration, len(hooks)), time.Now()
	var group sync.WaitGroup
	var failed atomic.Int64
	for i, hook := range hooks {
		due := start.Add(time.Duration(i) * gap)
		time.Sleep(time.Until(due))
		group.Go(func() {
			status := w.app.Post(w.url+"/webhook", hook)
			if times[i] = time.Since(due); status != 202 {
				failed.Add(1)
			}
		})
	}
	if group.Wait(); failed.Load() > 0 {
		w.t.Errorf("%d of %d webhooks were not accepted", failed.Load(), len(hooks))
	}
	return times
}

// idleHour moves the stand-in's clock through an hour in which every repository
// is due for a sweep. It returns the larger percentage used of the two limits.
func (w *world) idleHour() (percent float64, swept int) {
	const limit = 12_500
	w.org.SetRateLimit(limit)
	w.github.ClearLog()
	w.app.Webhooks()
	must(w.db.Write.ExecContext(w.t.Context(), `UPDATE server_repositories SET swept_at = 0; UPDATE server_installations SET sweep_after = 0`))
	w.start()
	w.settle()
	for start := w.github.Now(); w.github.Now().Sub(start) < time.Hour; w.github.Advance(time.Minute) {
		w.sweepAfter(0)
	}
	var points, requests int
	for _, r := range w.github.Requests() {
		if points += r.Points; r.Points == 0 && !strings.Contains(r.Name, " /app") {
			requests++
		}
	}
	return float64(max(points, requests)) * 100 / limit, w.count(`server_repositories WHERE swept_at > 0`)
}
