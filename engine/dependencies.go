package engine

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/schema"
)

// dependencies are all that can change what one rule says, apart from the pull request.
type dependencies struct {
	// definitions are those of its package, and of every helper that they lead to.
	definitions []*ast.Rule
	// settings are the paths that those read, and ownSettings those that its package reads itself.
	settings, ownSettings []string
	// inputSettings decide what is in the parts of the Input that they read.
	inputSettings []string
	// onAllows is set if it asks whether any other rule allows the pull request.
	onAllows bool
}

var reportSettings = []string{"reports.authors", "reports.artifacts", "reports.annotations"}

// inputSettings lists the settings that act on a part of the Input before any rule runs.
var inputSettings = map[string][]string{
	"pr.trusted_bot": {"deps.bots"}, "updates": {"deps.bots"}, "unexplained": {"deps.bots"}, "bot": {"deps.bots"},
	"reports": reportSettings, "lint": reportSettings, "resources": reportSettings, "comments": {"reports.authors"},
	"blockers": {"upstream.blocked", "deps.releases_url"},
	"releases": {"deps.min_age", "deps.licenses", "deps.releases_url"},
}

func (e *Engine) dependenciesOf(id string) (d dependencies) {
	group, name, _ := strings.Cut(id, ".")
	path := rulesRef.Append(ast.StringTerm(group)).Append(ast.StringTerm(name))
	d.definitions = e.compiler.GetRulesWithPrefix(path)
	own := len(d.definitions)
	for i := 0; i < len(d.definitions); i++ {
		definition := d.definitions[i]
		paths := pathsRead(definition, configRef)
		if d.settings = append(d.settings, paths...); i < own {
			d.ownSettings = append(d.ownSettings, paths...)
		}
		for _, read := range pathsRead(definition, ast.InputRootRef) {
			for field, settings := range inputSettings {
				if overlap(read, field) {
					d.inputSettings = append(d.inputSettings, settings...)
				}
			}
		}
		ast.WalkRefs(definition, func(ref ast.Ref) bool {
			if !ref.HasPrefix(ast.DefaultRootRef) {
				return false
			}
			for _, helper := range e.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{}) {
				if packageName(helper.Module) == "regate.effects" {
					d.onAllows = true
				} else if !slices.Contains(d.definitions, helper) {
					d.definitions = append(d.definitions, helper)
				}
			}
			return false
		})
	}
	return d
}

// overlap reports whether one of two paths is within the other.
func overlap(x, y string) bool {
	return config.Within(x, y) || config.Within(y, x)
}

// pathsRead returns the paths below a root that a compiled rule reads, each up to its first computed key.
func pathsRead(rule *ast.Rule, root ast.Ref) (paths []string) {
	// The compiler turns object.get(data.config.custom, "key", []) into two
	// expressions, which together read only that key.
	keys := map[ast.Var]*ast.Term{}
	ast.WalkExprs(rule, func(expr *ast.Expr) bool {
		if expr.IsCall() && expr.Operator().Equal(ast.ObjectGet.Ref()) {
			if object, ok := expr.Operand(0).Value.(ast.Var); ok && object.IsGenerated() && countUses(rule, object) == 2 {
				keys[object] = expr.Operand(1)
			}
		}
		return false
	})
	note := func(ref ast.Ref) {
		if !ref.HasPrefix(root) {
			return
		}
		path := ""
		for _, step := range ref[len(root):] {
			key, ok := step.Value.(ast.String)
			if !ok {
				break
			}
			path = schema.Join(path, config.EscapeKey(string(key)))
		}
		paths = append(paths, path)
	}
	ast.NewGenericVisitor(func(node any) bool {
		switch node := node.(type) {
		case *ast.Expr:
			if !node.IsEquality() {
				return false
			}
			object, _ := node.Operand(0).Value.(ast.Var)
			if ref, ok := node.Operand(1).Value.(ast.Ref); ok && keys[object] != nil && ref.IsGround() {
				note(ref.Append(keys[object]))
				return true
			}
		case ast.Ref:
			note(node)
		}
		return false
	}).Walk(rule)
	return paths
}

func countUses(rule *ast.Rule, name ast.Var) (n int) {
	ast.WalkVars(rule, func(other ast.Var) bool {
		if other == name {
			n++
		}
		return false
	})
	return n
}
