package engine

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/internal/subset"
)

// This file finds how little of the built-in Rego a repository's policies can be
// checked against. They are evaluated with all of it.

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
		walkRule(rule, visit)
	}
	return past
}

// usedPart returns the library with only the rules whose names the users mention,
// and those that these rules mention in turn.
func usedPart(library, users moduleSet) moduleSet {
	used, byName := map[string]bool{}, map[string][]*ast.Rule{}
	for _, module := range users {
		noteNames(module, used)
	}
	for _, module := range library {
		for _, rule := range module.Rules {
			byName[ruleName(rule)] = append(byName[ruleName(rule)], rule)
		}
	}
	for grown := true; grown; {
		grown = false
		for name, rules := range byName {
			if used[name] {
				noteNames(&ast.Module{Rules: rules}, used)
				delete(byName, name)
				grown = true
			}
		}
	}

	part := moduleSet{}
	for name, module := range library {
		kept := &ast.Module{Package: module.Package}
		kept.SetRegoVersionSpan(ast.RegoVersionSpanOf(ast.RegoV1))
		kept.Rules = subset.Where(module.Rules, func(rule *ast.Rule) bool { return used[ruleName(rule)] })
		usedHere := map[string]bool{}
		noteNames(kept, usedHere)
		kept.Imports = subset.Where(module.Imports, func(imported *ast.Import) bool { return usedHere[string(imported.Name())] })
		part[name] = kept
	}
	return part
}
