package engine

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs"
)

func BenchmarkLoad(b *testing.B) {
	for name, policy := range map[string]string{"builtin": "", "own rule": header + `hold contains "x" if input.pr.draft`} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				load(b, "", policy)
			}
		})
	}
}

// decideBytes is all that is done for each snapshot once the policy is compiled.
func decideBytes(b *testing.B, e *Engine, snapshot *inputs.Snapshot) {
	data, err := json.Marshal(snapshot)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		parsed, err := inputs.ParseSnapshot("pr.json", data)
		if err == nil {
			_, err = e.Decide(b.Context(), inputs.Build(parsed, e.InputOptions()))
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkDecide(b *testing.B) {
	decideBytes(b, load(b, "", ""), example(b, "minor-clean"))
}

// growths each add one of something to a snapshot.
var growths = map[string]func(s *inputs.Snapshot, i int){
	"files": func(s *inputs.Snapshot, i int) {
		patch := "@@ -1,10 +1,10 @@\n" + strings.Repeat("-\treturn send(request)\n", 10) + strings.Repeat("+\treturn retry(2, send, request)\n", 10)
		s.Files = append(s.Files, inputs.RawFile{Filename: fmt.Sprintf("pkg%d/file%d.go", i%50, i), Status: "modified", Additions: 10, Deletions: 10, Patch: patch})
	},
	"comments": func(s *inputs.Snapshot, i int) {
		login := []string{"maintainer", "stranger", "ci[bot]"}[i%3]
		s.Comments = append(s.Comments, inputs.RawComment{ID: int64(i), User: inputs.RawUser{Login: login}, Body: fmt.Sprintf("Looks fine to me; see also #%d.", i), CreatedAt: s.Now})
	},
	"checks": func(s *inputs.Snapshot, i int) {
		s.CheckRuns = append(s.CheckRuns, inputs.RawCheckRun{Name: fmt.Sprint("shard ", i), Workflow: "CI", Status: "completed", Conclusion: "success"})
	},
	"findings": func(s *inputs.Snapshot, i int) {
		if i == 0 {
			s.Reports = []inputs.RawReport{{Name: "lint", SHA: s.PullRequest.Head.SHA}}
		}
		s.Reports[0].Content += fmt.Sprintf(`{"message": "unused", "severity": "ERROR", "location": {"path": "a%d.go", "range": {"start": {"line": 3}}}}`+"\n", i)
	},
}

func BenchmarkScale(b *testing.B) {
	e := load(b, "protected_paths: [/db, '*.tf']", "")
	for _, kind := range []string{"files", "comments", "checks", "findings"} {
		for _, n := range []int{300, 3000} {
			b.Run(fmt.Sprintf("%s=%d", kind, n), func(b *testing.B) {
				snapshot := example(b, "prow-labels")
				for i := range n {
					growths[kind](snapshot, i)
				}
				decideBytes(b, e, snapshot)
			})
		}
	}
}
