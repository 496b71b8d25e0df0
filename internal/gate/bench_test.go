package gate_test

import (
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
		})
	}
}

func (w *world) later(pull *githubtest.Pull) func() {
	return func() { w.run(pull) }
}
