package gate_test

import (
	"sync"
	"testing"

	"github.com/regate-dev/regate/internal/githubtest"
)

// BenchmarkRequests counts requests to the stand-in, with the records on a branch.
func BenchmarkRequests(b *testing.B) {
	for _, c := range []struct {
		name    string
		prepare func(*world) (work func())
	}{
		{"read", func(w *world) func() {
			pull := w.change()
			w.store = ""
			w.run(pull)
			return func() { w.run(pull) }
		}},
		{"unchanged", func(w *world) func() {
			pull := w.change()
			w.run(pull)
			return func() { w.run(pull) }
		}},
		{"hold", func(w *world) func() { return w.later(w.update("2.0.0")) }},
		{"merge", func(w *world) func() { return w.later(w.update("1.2.1")) }},
		{"sweep", func(w *world) func() {
			w.store, w.token = "", w.AppToken("gate")
			for range 199 {
				w.change()
			}
			w.sweep(5000)
			w.store = "github:acme/app"
			return func() { w.sweep(400) }
		}},
		{"quiet", func(w *world) func() {
			w.sweep(400)
			return func() { w.sweep(400) }
		}},
		{"first-sweep", func(w *world) func() {
			w.token = w.AppToken("gate")
			w.openMany(200)
			return func() { w.sweep(5000) }
		}},
		{"new-rule", func(w *world) func() { return w.sweepUnder(`hold contains "not a draft" if input.pr.draft`) }},
		{"new-rule-holds-all", func(w *world) func() { return w.sweepUnder(`hold contains "not today"`) }},
		{"twenty-at-once", func(w *world) func() {
			pulls := w.openMany(20)
			return func() {
				var runs sync.WaitGroup
				for _, pull := range pulls {
					runs.Go(w.later(pull))
				}
				runs.Wait()
			}
		}},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := newWorld(b, "")
			w.store = "github:acme/app"
			w.run(w.change()) // starts the branch
			work := c.prepare(w)
			w.ClearLog()
			work()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(w.Requests())), "requests")
			b.ReportMetric(float64(len(w.Writes())), "writes")
			b.ReportMetric(float64(w.points()), "points")
		})
	}
}

func (w *world) later(pull *githubtest.Pull) func() {
	return func() { w.run(pull) }
}

// openMany opens pull requests of which a quarter are major updates, which get a comment, and a quarter are approved.
func (w *world) openMany(n int) (pulls []*githubtest.Pull) {
	for i := range n {
		if i%4 == 0 {
			pulls = append(pulls, w.update("2.0.0"))
		} else if pulls = append(pulls, w.change()); i%4 == 1 {
			pulls[i].Approve("reviewer")
		}
	}
	return pulls
}

// points is what the logged requests cost of the GraphQL limit.
func (w *world) points() (sum int) {
	for _, r := range w.Requests() {
		sum += r.Points
	}
	return sum
}

// sweepUnder prepares the sweep of 200 judged pull requests that follows a new rule.
func (w *world) sweepUnder(body string) func() {
	w.token = w.AppToken("gate")
	w.openMany(199)
	w.sweep(5000)
	w.repo.Commit("main", githubtest.Commit{Files: rule(body)})
	return func() { w.sweep(5000) }
}
