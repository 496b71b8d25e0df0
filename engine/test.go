package engine

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/cover"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/subset"
)

// TestReport is the outcome of a policy's tests.
type TestReport struct {
	Tests []TestResult `json:"tests"`
	// Coverage is the percentage of the policy's own lines that the tests ran.
	Coverage float64 `json:"coverage"`
	// Uncovered lists the lines that they did not run, by file.
	Uncovered map[string][]int `json:"uncovered"`
	// Warnings are about what loads but does nothing, each after its file and line.
	Warnings []string `json:"warnings,omitzero"`
}

// TestResult is the outcome of one test.
type TestResult struct {
	Name string `json:"name"`
	// Outcome is pass, fail or skip.
	Outcome string `json:"outcome"`
	// File and Line are those of the test, or of the condition that failed.
	File    string `json:"file"`
	Line    int    `json:"line"`
	Problem string `json:"problem,omitzero"`
	// Output is what the test printed.
	Output string `json:"output,omitzero"`
}

// Test loads a source as [Load] does, then runs its tests. They find the Input
// of each snapshot at data.snapshots, under its key.
func Test(ctx context.Context, source Source, snapshots map[string]*inputs.Snapshot) (TestReport, error) {
	e, err := Load(source)
	if err != nil {
		return TestReport{}, err
	}
	_, tests, err := splitTests(source.Policies)
	if err != nil {
		return TestReport{}, err
	}
	modules, err := parse(tests)
	if err != nil {
		return TestReport{}, err
	}
	policies, err := e.allParsed()
	if err != nil {
		return TestReport{}, err
	}
	maps.Copy(modules, policies)

	built, names := ast.NewObject(), []string{}
	for name, snapshot := range snapshots {
		built.Insert(ast.StringTerm(name), toTerm(reflect.ValueOf(inputs.Build(snapshot, e.InputOptions()))))
		names = append(names, name)
	}
	compiler := newCompiler().WithEnablePrintStatements(true)
	addChecks(compiler, tests, e.settings, names)
	store := newStore(ast.Item(ast.StringTerm("config"), ast.NewTerm(e.settings)), ast.Item(ast.StringTerm("snapshots"), ast.NewTerm(built)))

	trace := &testTracer{Cover: cover.New(), queries: map[uint64]place{}, failed: map[place]*ast.Location{}}
	results, err := tester.NewRunner().SetCompiler(compiler).SetStore(store).SetModules(modules).
		SetCoverageQueryTracer(trace).SetParallel(1).SetTimeout(deadline).
		CapturePrintOutput(true).RaiseBuiltinErrors(true).RunTests(ctx, nil)
	if err != nil {
		return TestReport{}, explainErrors(err)
	}
	report := TestReport{Tests: []TestResult{}, Warnings: e.warnings}
	for result := range results {
		report.Tests = append(report.Tests, trace.result(result, modules))
	}
	slices.SortStableFunc(report.Tests, func(x, y TestResult) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line))
	})
	report.Coverage, report.Uncovered = coverage(trace.Report(modules), ownPolicies(e.bundle.Policies))
	return report, nil
}

// ownPolicies leaves out the shared ones, which are tested in their own
// repository. If there are no others, the tests can only be of those.
func ownPolicies(files []File) []File {
	if own := subset.Where(files, func(f File) bool { return f.origin() == "" }); len(own) > 0 {
		return own
	}
	return files
}

func coverage(report cover.Report, files []File) (percent float64, uncovered map[string][]int) {
	uncovered = map[string][]int{}
	var run, all int
	for _, file := range files {
		lines := report.Files[file.Name]
		for line := 1; lines != nil && line <= strings.Count(file.Text, "\n")+1; line++ {
			if lines.IsNotCovered(line) {
				uncovered[file.Name] = append(uncovered[file.Name], line)
				all++
			} else if lines.IsCovered(line) {
				run, all = run+1, all+1
			}
		}
	}
	return 100 * float64(run) / float64(max(all, 1)), uncovered
}

// testTracer measures coverage, and notes where each test failed.
type testTracer struct {
	*cover.Cover
	queries map[uint64]place
	failed  map[place]*ast.Location
}

func (t *testTracer) TraceEvent(event topdown.Event) {
	t.Cover.TraceEvent(event)
	if rule, ok := event.Node.(*ast.Rule); ok && event.Op == topdown.EnterOp {
		t.queries[event.QueryID] = placeOf(rule)
	} else if at := t.queries[event.QueryID]; event.Op == topdown.FailOp && event.Location != nil && event.Location.File == at.file {
		t.failed[at] = event.Location
	}
}

func (t *testTracer) result(from *tester.Result, modules moduleSet) TestResult {
	at := place{from.Location.File, from.Location.Row}
	result := TestResult{Name: from.Name, Outcome: "fail", File: at.file, Line: at.line, Output: string(from.Output)}
	switch {
	case from.Skip:
		result.Outcome = "skip"
	case from.Pass():
		result.Outcome = "pass"
	case from.Error != nil:
		result.Problem = explainErrors(from.Error).Error()
	case t.failed[at] != nil:
		for _, rule := range modules[at.file].Rules {
			for _, expr := range rule.Body {
				if rule.Location.Row == at.line && expr.Location.Offset <= t.failed[at].Offset {
					result.Line, result.Problem = expr.Location.Row, "not true: "+source(expr.Location)
				}
			}
		}
	}
	return result
}
