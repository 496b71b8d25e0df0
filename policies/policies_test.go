package policies_test

import (
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/cover"
	"github.com/open-policy-agent/opa/v1/tester"

	"github.com/regate-dev/regate/policies"
)

// TestRego does what stock `opa test --coverage policies` does.
func TestRego(t *testing.T) {
	modules, store, err := tester.Load([]string{"."}, nil)
	if err != nil {
		t.Fatal(err)
	}
	coverage := cover.New()
	results, err := tester.NewRunner().SetStore(store).SetModules(modules).
		SetCoverageQueryTracer(coverage).RaiseBuiltinErrors(true).RunTests(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for result := range results {
		if !result.Pass() {
			t.Errorf("%s: %s %v", result.Location, result, result.Error)
		}
	}
	own := map[string]*ast.Module{}
	for name, module := range modules {
		if !strings.HasSuffix(name, "_test.rego") {
			own[name] = module
		}
	}
	var covered, all int
	for name, file := range coverage.Report(own).Files {
		if own[name] != nil {
			covered, all = covered+file.CoveredLines, all+file.CoveredLines+file.NotCoveredLines
		}
	}
	if all == 0 || 100*covered < 95*all {
		t.Errorf("the tests run %d of %d lines; 95%% is the least", covered, all)
	}
}

func TestEachRuleHasItsFolderAndTest(t *testing.T) {
	folders, err := fs.Glob(policies.FS(), "regate/rules/*/*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("found %v, %v", folders, err)
	}
	for _, folder := range folders {
		for _, suffix := range []string{".rego", "_test.rego"} {
			if _, err := fs.Stat(policies.FS(), path.Join(folder, path.Base(folder)+suffix)); err != nil {
				t.Error(err)
			}
		}
	}
}
