package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/engine/internal/astfile"
	"github.com/regate-dev/regate/internal/schema"
)

// plainCompiler has the built-in policies as OPA compiles them with no short cut.
var plainCompiler = sync.OnceValues(func() (*ast.Compiler, error) { return compilePlainly(builtinFiles()) })

func compilePlainly(files []File) (*ast.Compiler, error) {
	modules, err := parse(files)
	if err != nil {
		return nil, err
	}
	return compile(newCompiler(), modules)
}

func TestPrecompiledIsCurrent(t *testing.T) {
	t.Parallel()
	compiler, err := plainCompiler()
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := astfile.Encode(compiler.Modules)
	if err != nil {
		t.Fatal(err)
	}
	want := append(builtinStamp(), encoded...)
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile("precompiled.bin", want, 0o600); err != nil {
			t.Fatal(err)
		}
	} else if !bytes.Equal(precompiled, want) {
		t.Error("engine/precompiled.bin is out of date; run go generate ./engine")
	}
}

// describeCompiled lists all that evaluation takes from a module: its nodes with
// every public field, their positions, and the indexes of its comprehensions.
func describeCompiled(t *testing.T, compiler *ast.Compiler, name string) (lines []string) {
	t.Helper()
	module := compiler.Modules[name]
	lines = append(lines, module.Package.String())
	for _, rule := range module.Rules {
		bare := *rule
		bare.Annotations = nil
		data, err := json.Marshal(&bare)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, string(data), fmt.Sprint("indexed: ", compiler.RuleIndex(rule.Ref().GroundPrefix()) != nil))
		ast.NewGenericVisitor(func(x any) bool {
			if node, ok := x.(ast.Node); ok && node.Loc() != nil {
				at := node.Loc()
				lines = append(lines, fmt.Sprintf("%T at %s:%d:%d+%d", x, at.File, at.Row, at.Col, at.Offset))
			}
			if term, ok := x.(*ast.Term); ok && compiler.ComprehensionIndex(term) != nil {
				lines = append(lines, fmt.Sprint("indexed by ", compiler.ComprehensionIndex(term).Keys))
			}
			return false
		}).Walk(rule)
	}
	return lines
}

func TestPrecompiledIsWhatOPACompiles(t *testing.T) {
	t.Parallel()
	want, err := plainCompiler()
	if err != nil {
		t.Fatal(err)
	}
	got := load(t, "", "").compiler
	if !slices.Equal(slices.Sorted(maps.Keys(got.Modules)), slices.Sorted(maps.Keys(want.Modules))) {
		t.Fatal("the modules' names differ")
	}
	for name := range want.Modules {
		if !slices.Equal(describeCompiled(t, got, name), describeCompiled(t, want, name)) {
			t.Errorf("%s differs", name)
		}
	}
	parsed, _ := parsedBuiltin()
	if got, want := findRules(got.Modules), findRules(parsed); !reflect.DeepEqual(got, want) {
		t.Errorf("the rules are %+v, not %+v", got, want)
	}
}

func TestOPAGetsTheInputsWholeType(t *testing.T) {
	t.Parallel()
	var whole any
	if err := json.Unmarshal(schema.JSON(inputSchema()), &whole); err != nil {
		t.Fatal(err)
	}
	typeOfInput := func(document any) string {
		schemas := ast.NewSchemaSet()
		schemas.Put(ast.SchemaRootRef, document)
		compiler, err := compile(newCompiler().WithSchemas(schemas), moduleSet{"a.rego": ast.MustParseModule("package a\nb := input")})
		if err != nil {
			t.Fatal(err)
		}
		return compiler.TypeEnv.GetByRef(ast.MustParseRef("data.a.b")).String()
	}
	if got, want := typeOfInput(typesOf(inputSchema())), typeOfInput(whole); got != want || !strings.Contains(got, "head_sha") {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestTheUsedPartOfTheLibraryCompilesAlone(t *testing.T) {
	t.Parallel()
	library, _ := parsedLibrary()
	for name, module := range library {
		for _, rule := range []*ast.Rule{module.Rules[0], module.Rules[len(module.Rules)-1]} {
			user := ast.MustParseModule("package a\nb := data.x." + ruleName(rule))
			part := usedPart(library, moduleSet{"a.rego": user})
			if _, err := compile(newCompiler().WithStrict(true), part); err != nil || !slices.Contains(part[name].Rules, rule) {
				t.Errorf("%s: %v", ruleName(rule), err)
			}
		}
	}
}

func TestAStalePrecompiledFileIsNotUsed(t *testing.T) {
	t.Parallel()
	empty, _ := astfile.Encode(nil)
	if modules, err := readPrecompiled(append(builtinStamp(), empty...)); err != nil || len(modules) != 0 {
		t.Errorf("with the current stamp: %d modules, %v", len(modules), err)
	}
	if modules, err := readPrecompiled(append(make([]byte, 32), empty...)); err != nil || len(modules) != len(builtinFiles()) {
		t.Errorf("with another stamp: %d modules, %v", len(modules), err)
	}
}

// Restore compiles a bundle with policies as a whole, where Load links them to the precompiled modules.
func TestLinkedPoliciesDecideAsIfCompiledTogether(t *testing.T) {
	t.Parallel()
	linked, err := Load(Source{Policies: []File{
		{Name: "helpers.rego", Text: "package helpers\nnames(items) := {item.name | some item in items}"},
		{Name: "a.rego", Text: `# METADATA
# custom:
#   waivable: false
package regate.rules.team.a
import data.helpers
import data.regate.lib
hold contains lib.list(helpers.names(input.checks)) if not lib.approved
warn contains lib.deps.describe(update) if some update in lib.deps.counted
warn contains "every check passed" if { every check in lib.checks { check.state == "success" } }`},
	}})
	if err != nil {
		t.Fatal(err)
	}
	whole, err := Restore(linked.Bundle())
	if err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir("../testdata/examples")
	if err != nil || len(entries) == 0 {
		t.Fatal(entries, err)
	}
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".json")
		if got, want := decideExample(t, linked, name), decideExample(t, whole, name); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
