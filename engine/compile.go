package engine

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// moduleSet has modules by the names of their files.
type moduleSet = map[string]*ast.Module

func merged(sets ...moduleSet) moduleSet {
	all := moduleSet{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// sortObjects makes modules safe to share: OPA sorts an object in place when it first walks it.
func sortObjects(modules moduleSet) moduleSet {
	for _, module := range modules {
		ast.WalkTerms(module, func(*ast.Term) bool { return false })
	}
	return modules
}

func newCompiler() *ast.Compiler {
	return ast.NewCompiler().WithCapabilities(capabilities())
}

func compile(compiler *ast.Compiler, modules moduleSet) (*ast.Compiler, error) {
	if compiler.Compile(modules); compiler.Failed() {
		return nil, explainErrors(compiler.Errors)
	}
	return compiler, nil
}

// compileChecked compiles the modules that a bundle adds to the built-in ones. It
// holds the policies among them to the shape of a rule and to the schemas. So they
// cannot add to a built-in package, which lets the precompiled modules stand.
func compileChecked(added moduleSet, policies []File, settings ast.Value) (*ast.Compiler, error) {
	if len(added) == 0 {
		return builtinCompiler()
	}
	go builtinModules() //nolint:errcheck // link reports the error
	if err := checkShapes(added, policies); err != nil {
		return nil, err
	}
	checker, err := check(added, policies, settings)
	if err != nil {
		return nil, err
	}
	rewritten := moduleSet{}
	for name := range added {
		rewritten[name] = checker.Modules[name]
	}
	return link(rewritten)
}

// check compiles the added modules strictly, beside the built-in ones that they can refer to.
func check(added moduleSet, policies []File, settings ast.Value) (*ast.Compiler, error) {
	beside := func(builtin moduleSet) (*ast.Compiler, error) {
		checker := newCompiler()
		addChecks(checker, policies, settings, nil)
		return compile(checker, merged(builtin, added))
	}
	if slices.ContainsFunc(policies, func(file File) bool { return reachesPastLibrary(added[file.Name]) }) {
		builtin, err := parsedBuiltin()
		if err != nil {
			return nil, err
		}
		return beside(builtin)
	}
	library, err := parsedLibrary()
	if err != nil {
		return nil, err
	}
	if checker, err := beside(usedPart(library, added)); err == nil {
		return checker, nil
	}
	// With the whole library, the error can suggest the name that was meant.
	return beside(library)
}

// linkStages are the compiler's stages that neither check nor rewrite a module.
var linkStages = []ast.StageID{
	ast.StageSetModuleTree, ast.StageSetRuleTree, ast.StageBuildRuleIndices, ast.StageBuildComprehensionIndices,
}

// link joins modules that a compiler has rewritten to the built-in ones.
func link(rewritten moduleSet) (*ast.Compiler, error) {
	builtin, err := builtinModules()
	if err != nil {
		return nil, err
	}
	skipped := slices.DeleteFunc(ast.AllStages(), func(stage ast.StageID) bool { return slices.Contains(linkStages, stage) })
	return compile(newCompiler().WithSkipStages(skipped...), merged(builtin, rewritten))
}
