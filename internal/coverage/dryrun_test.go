package coverage

import (
	"os"
	"testing"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
)

func TestADryRunIsNoCoverage(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	data, err := os.ReadFile("../../testdata/examples/minor-clean.json")
	check(err)
	snapshot, err := inputs.ParseSnapshot("example", data)
	check(err)
	policy, err := engine.Load(engine.Source{})
	check(err)
	input := inputs.Build(snapshot, policy.InputOptions())
	decision, err := policy.Decide(t.Context(), input)
	check(err)
	for dryRun, want := range map[bool]Class{true: Unjudged, false: Gated} {
		store, err := audit.Open(t.TempDir(), audit.Options{DryRun: dryRun})
		check(err)
		_, _, err = store.Record(t.Context(), audit.Entry{Snapshot: snapshot, Input: input, Engine: policy, Decision: decision})
		check(err)
		steps, err := store.History(t.Context(), input.Repository, input.PR.Number)
		check(err)
		if class, _ := Classify(steps, input.PR.HeadSHA, input.PR.BaseRef); class != want {
			t.Errorf("dry run %t: %s", dryRun, class)
		}
	}
}
