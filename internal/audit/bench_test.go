package audit

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/inputs"
)

// BenchmarkStore fills a signed store with the example pull requests, and reads it.
func BenchmarkStore(b *testing.B) {
	key, trust := testKey(1)
	for _, records := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(records), func(b *testing.B) {
			s := must(Open(b.TempDir(), Options{Key: key}))
			fill(b, s, records)
			b.Run("verify+replay", func(b *testing.B) {
				for b.Loop() {
					a := archive(b, s)
					if v := must(a.Verify(b.Context(), trust)); len(v.Problems) > 0 || v.Checked != records {
						b.Fatalf("%+v", v)
					}
					must(a.Replay(b.Context(), func(r Replayed) { b.Errorf("%+v", r) }))
				}
				var memory runtime.MemStats
				runtime.ReadMemStats(&memory)
				b.ReportMetric(float64(memory.Sys)/1e6, "MB-from-OS")
				b.ReportMetric(float64(size(s))/float64(records), "B/record")
			})
			b.Run("backtest", func(b *testing.B) {
				for b.Loop() {
					must(s.Backtest(b.Context(), must(builtin()), Bounds{}, nil))
				}
			})
			b.Run("history", func(b *testing.B) {
				for b.Loop() {
					must(s.History(b.Context(), "acme/widgets", 7))
				}
			})
			b.Run("record", func(b *testing.B) {
				e := entry(b, 7)
				for e.Fresh = true; b.Loop(); e.Input.PR.Number++ {
					e.Input.Now = e.Input.Now.Add(time.Second)
					record(b, s, e)
				}
			})
		})
	}
}

func fill(b *testing.B, s *Store, records int) {
	var snapshots []*inputs.Snapshot
	for _, name := range must(fs.Glob(os.DirFS("../../testdata/examples"), "*.json")) {
		snapshots = append(snapshots, example(strings.TrimSuffix(name, ".json")))
	}
	for i := range records {
		snapshot := snapshots[i%len(snapshots)]
		snapshot.PullRequest.Number, snapshot.Now = 1+i/5, snapshot.Now.Add(time.Second)
		e := decided(b, must(builtin()), snapshot)
		e.Fresh = true
		record(b, s, e)
	}
}

func size(s *Store) (bytes int64) {
	dir := directory(s.name)
	for _, name := range must(dir.files()) {
		bytes += must(os.Stat(dir.path(name))).Size()
	}
	return bytes
}
