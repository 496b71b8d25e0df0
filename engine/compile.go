package engine

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

func newCompiler() *ast.Compiler {
	return ast.NewCompiler().WithCapabilities(capabilities())
}

// compile spends as little as it can on the built-in policies, which their tests
// check. The repository's own are checked by a second compiler, on another core.
func compile(modules map[string]*ast.Module, bundle Bundle, settings ast.Value, check bool) (*ast.Compiler, error) {
	checked := make(chan error, 1)
	if check {
		if err := checkShapes(modules, bundle.Policies); err != nil {
			return nil, err
		}
		// Walking a module sorts its objects in place, so that ends before either compiler copies it.
		subset := reachable(modules, bundle.Policies)
		go func() { checked <- checkPolicies(subset, bundle.Policies, settings) }()
	} else {
		checked <- nil
	}
	compiler := newCompiler()
	if check || (len(bundle.Policies) == 0 && slices.Equal(bundle.Builtin, builtinFiles())) {
		// These stages only look for errors, and take a third of the time.
		compiler.WithSkipStages(ast.StageCheckTypes, ast.StageCheckRecursion, ast.StageCheckRuleConflicts,
			ast.StageCheckUndefinedFuncs, ast.StageCheckDeprecatedBuiltins, ast.StageCheckUnsafeBuiltins, ast.StageBuildRequiredCapabilities)
	}
	compiler.Compile(modules)
	if err := <-checked; err != nil {
		return nil, err
	}
	if compiler.Failed() {
		return nil, explainErrors(compiler.Errors)
	}
	return compiler, nil
}

func checkPolicies(modules map[string]*ast.Module, policies []File, settings ast.Value) error {
	compiler := newCompiler()
	addChecks(compiler, policies, settings, nil)
	if compiler.Compile(modules); compiler.Failed() {
		return explainErrors(compiler.Errors)
	}
	return nil
}

// reachable returns the policies, together with the built-in ones that they can refer to.
func reachable(modules map[string]*ast.Module, policies []File) map[string]*ast.Module {
	subset, folder := map[string]*ast.Module{}, "regate/lib/"
	for _, file := range policies {
		if subset[file.Name] = modules[file.Name]; reachesPastLibrary(modules[file.Name]) {
			folder = ""
		}
	}
	for _, file := range builtinFiles() {
		if strings.HasPrefix(file.Name, folder) {
			subset[file.Name] = modules[file.Name]
		}
	}
	return subset
}

// reachesPastLibrary errs towards true: any use of data but for the settings and the library counts.
func reachesPastLibrary(module *ast.Module) bool {
	_, isRule := ruleID(module)
	past := !isRule
	settings, library := ast.MustParseRef("data.config"), ast.MustParseRef("data.regate.lib")
	visit := func(term *ast.Term) bool {
		if ref, ok := term.Value.(ast.Ref); ok && ref[0].Equal(ast.DefaultRootDocument) {
			past = past || (!ref.HasPrefix(settings) && !ref.HasPrefix(library))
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
