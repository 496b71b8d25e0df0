package engine_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
)

// BenchmarkLargeReport goes from a snapshot's bytes to the decision, with a
// SARIF report of 50 MB and 100,000 errors in 10,000 files. peak-MB is all that
// the process has taken from the system, the fixture included, so run one case
// at a time to compare them.
func BenchmarkLargeReport(b *testing.B) {
	data := largeReportSnapshot(b)
	for _, c := range []struct{ name, settings, want string }{
		{"defaults", "", "scan found 100000 errors"},
		{"scope", "lint: {scope: changed_files}", "scan found 10 errors"},
		{"ignores", "lint: {ignore_rules: [R1], ignore_paths: [vendor, f0.go]}", "scan found 99490 errors"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				e, err := engine.Load(engine.Source{Settings: []engine.File{{Name: "regate.yml", Text: c.settings}}})
				if err != nil {
					b.Fatal(err)
				}
				snapshot, err := inputs.ParseSnapshot("snapshot", data)
				if err != nil {
					b.Fatal(err)
				}
				decision, err := e.Decide(b.Context(), inputs.Build(snapshot, e.InputOptions()))
				if err != nil || !slices.ContainsFunc(decision.Findings, func(f engine.Finding) bool { return f.Message == c.want }) {
					b.Fatalf("got %+v, %v; want %q", decision, err, c.want)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}

func largeReportSnapshot(b *testing.B) []byte {
	var report strings.Builder
	report.WriteString(`{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"scan"}},"results":[`)
	for i := range 100_000 {
		if i > 0 {
			report.WriteByte(',')
		}
		fmt.Fprintf(&report, `{"ruleId":"R%d","level":"error","message":{"text":"finding %d %s"},"locations":[{"physicalLocation":`+
			`{"artifactLocation":{"uri":"file:///github/workspace/pkg/f%d.go"},"region":{"startLine":%d}}}]}`,
			i%200, i, strings.Repeat("is not used ", 25), i%10_000, 1+i/100)
	}
	report.WriteString("]}]}")
	if report.Len() < 50e6 {
		b.Fatalf("the report has only %d bytes", report.Len())
	}
	data, err := json.Marshal(inputs.Snapshot{
		Version: 1, Now: time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC),
		PullRequest: inputs.RawPull{Number: 7, Head: inputs.RawBranch{SHA: "head"}, ChangedFiles: new(1)},
		Files:       []inputs.RawFile{{Filename: "pkg/f0.go", Status: "added", Additions: 1, Patch: "@@ -0,0 +1 @@\n+package pkg"}},
		Reports:     []inputs.RawReport{{Name: "scan", SHA: "head", Content: report.String()}},
	})
	if err != nil {
		b.Fatal(err)
	}
	return data
}
