package draft

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
)

// choices is how many pull requests are tried for each group of tests.
const choices = 4

// Test is an expression that must be true of a pull request.
type Test struct {
	Name, Expr string
	// Change makes the test's pull request from its group's. It may be nil.
	Change func(*Example)
}

type testGroup struct {
	given Condition
	tests []Test
}

// Test adds tests of a pull request that meets a condition. The first should
// show that it does, and the others that each change makes a difference.
func (p *Package) Test(given Condition, tests ...Test) {
	p.groups = append(p.groups, testGroup{given, tests})
}

// WithoutEach returns, for each translated part of a condition, a test that
// expr is true when that part is not. Each name starts with the prefix.
func WithoutEach(c Condition, prefix, expr string) (tests []Test) {
	for _, part := range c.Parts() {
		if part.IsTranslated() {
			tests = append(tests, Test{prefix + " " + part.Words(), expr, func(e *Example) { part.Apply(e, false) }})
		}
	}
	return tests
}

// scenario is a group's tests with one pull request to start from.
type scenario struct {
	group   int
	example *Example
	tests   []Test
}

// scenarios returns the different pull requests that may meet each group's condition.
func (d *Draft) scenarios(p *Package) (all []scenario) {
	for i, group := range p.groups {
		seen := map[string]bool{}
		for choice := range choices {
			e := d.defaultExample()
			e.choice = choice
			// The second pass repairs what later parts undid of earlier ones.
			group.given.Apply(e, true)
			group.given.Apply(e, true)
			if key := literal(e.fields); !seen[key] {
				seen[key] = true
				all = append(all, scenario{i, e, group.tests})
			}
		}
	}
	return all
}

// testFile returns a package's test file, and the names of each scenario's tests.
func (d *Draft) testFile(p *Package, scenarios []scenario) (file engine.File, testNames [][]string, err error) {
	var body []string
	taken := names{}
	for i, s := range scenarios {
		example := "example"
		if i > 0 {
			example = fmt.Sprint("example_", i+1)
		}
		body = append(body, example+" := "+literal(s.example.changes(d.defaultExample())))
		testNames = append(testNames, nil)
		for _, test := range s.tests {
			e := s.example.clone()
			if test.Change != nil {
				test.Change(e)
			}
			args := example + ", " + literal(e.changes(s.example))
			if path, ok := e.removedItem(s.example); ok {
				args = fmt.Sprintf("json.remove(%s, [%s]), {}", example, Quote(path))
			}
			if len(args) > 85 && !strings.Contains(args, "\n") {
				args = "\n" + strings.Replace(args, ", {", ",\n{", 1) + ",\n"
			}
			name := taken.unique("test "+strings.ReplaceAll(test.Name, " the ", " "), "test")
			testNames[i] = append(testNames[i], name)
			body = append(body, Definition(name, "pull := fixture.pull_request("+args+")", test.Expr+" with input as pull"))
		}
	}
	file, err = d.file(fileName(p.path)+"_test.rego", "package "+p.path+"_test", body)
	return file, testNames, err
}

// testFiles runs every scenario against the policy, and writes for each group
// the one that works best. A made-up pull request can miss its condition, as when
// two patterns must match one title. A test that does is dropped, and counted.
func (d *Draft) testFiles(ctx context.Context, source engine.Source) (files []engine.File, dropped int, err error) {
	fixture, err := d.fixture()
	if err != nil {
		return nil, 0, err
	}
	source.Policies = append(slices.Clone(source.Policies), fixture)
	tried, testNames := map[*Package][]scenario{}, map[*Package][][]string{}
	for _, p := range d.packages {
		var file engine.File
		tried[p] = d.scenarios(p)
		if file, testNames[p], err = d.testFile(p, tried[p]); err != nil {
			return nil, 0, err
		}
		source.Policies = append(source.Policies, file)
	}
	report, err := engine.Test(ctx, source, nil)
	if err != nil {
		return nil, 0, err
	}
	passed := map[[2]string]bool{} // by file and name
	for _, result := range report.Tests {
		passed[[2]string{result.File, result.Name}] = result.Outcome == "pass"
	}
	for _, p := range d.packages {
		best := make([]scenario, len(p.groups))
		for i, s := range tried[p] {
			s.tests = passingTests(s.tests, func(j int) bool { return passed[[2]string{fileName(p.path) + "_test.rego", testNames[p][i][j]}] })
			if len(s.tests) > len(best[s.group].tests) {
				best[s.group] = s
			}
		}
		for i, group := range p.groups {
			dropped += len(group.tests) - len(best[i].tests)
		}
		if best = slices.DeleteFunc(best, func(s scenario) bool { return s.example == nil }); len(best) > 0 {
			file, _, failure := d.testFile(p, best)
			files, err = append(files, file), cmp.Or(err, failure)
		}
	}
	if len(files) > 0 {
		files = append(files, fixture)
	}
	return files, dropped, err
}

// passingTests returns the tests that passed, or none if the first failed: the others would then pass for no reason.
func passingTests(tests []Test, passed func(index int) bool) (kept []Test) {
	for i, test := range tests {
		if passed(i) {
			kept = append(kept, test)
		} else if i == 0 {
			return nil
		}
	}
	return kept
}

func (d *Draft) fixture() (engine.File, error) {
	blank := d.defaultExample()
	function := "pull_request(example, changes) := object.union_n([_blank, example, changes])"
	if len(d.groups) > 0 {
		function = `pull_request(example, changes) := object.union(pull, {"groups": groups}) if {
			pull := object.union_n([_blank, example, changes])
			groups := [{"name": name, "members": members} | some name, members in pull.members]
		}`
	}
	return d.file("regate/imported/fixture/fixture_test.rego", "# METADATA\n# title: The pull request that the tests start from\npackage imported.fixture_test", []string{
		"# The Input of a plain pull request, with an example and one test's changes laid over it.\n" + function,
		"# regal ignore:rule-length\n_blank := " + literal(blank.fields),
	})
}
