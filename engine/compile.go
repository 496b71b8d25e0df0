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
	parseReachable := parsedLibrary
	if slices.ContainsFunc(policies, func(file File) bool { return reachesPastLibrary(added[file.Name]) }) {
		parseReachable = parsedBuiltin
	}
	reachable, err := parseReachable()
	if err != nil {
		return nil, err
	}
	checker := newCompiler()
	addChecks(checker, policies, settings, nil)
	if _, err := compile(checker, merged(reachable, added)); err != nil {
		return nil, err
	}
	rewritten := moduleSet{}
	for name := range added {
		rewritten[name] = checker.Modules[name]
	}
	return link(rewritten)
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

var (
	regateRef  = ast.DefaultRootRef.Append(ast.StringTerm("regate"))
	libraryRef = regateRef.Append(ast.StringTerm("lib"))
)

// reachesPastLibrary reports whether a module can refer to anything in data.regate but the library.
func reachesPastLibrary(module *ast.Module) (past bool) {
	visit := func(term *ast.Term) bool {
		if ref, ok := term.Value.(ast.Ref); ok && ref.HasPrefix(ast.DefaultRootRef) {
			fixed := ref.GroundPrefix()
			past = past || len(fixed) == 1 || (fixed.HasPrefix(regateRef) && !fixed.HasPrefix(libraryRef))
		}
		return past
	}
	for _, imported := range module.Imports {
		ast.WalkTerms(imported.Path, visit)
	}
	for _, rule := range module.Rules {
		ast.WalkTerms(rule, visit)
	}
	return past
}
