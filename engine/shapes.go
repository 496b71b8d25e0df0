package engine

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/internal/text"
)

var (
	effects = []string{"allow", "hold", "close", "warn"}
	// builtinGroups are closed to users, so that a later release can add rules to them.
	builtinGroups = []string{"checks", "deps", "lint", "pr", "queue", "regate", "rendered", "reports", "reviews", "upstream"}
)

// checkShapes refuses each way of writing a rule that compiles and then never fires.
func checkShapes(modules moduleSet, policies []File) error {
	own, used := map[string][]*ast.Module{}, map[string]bool{}
	for _, file := range policies {
		module := modules[file.Name]
		own[packageName(module)] = append(own[packageName(module)], module)
		noteNames(module, used)
	}
	for _, file := range policies {
		module := modules[file.Name]
		if err := checkPackage(module); err != nil {
			return err
		}
		if err := checkEffects(module, own[packageName(module)], used); err != nil {
			return err
		}
	}
	return nil
}

func checkPackage(module *ast.Module) error {
	name, path, at := packageName(module), packagePath(module), module.Package.Location
	inRules := len(path) >= 2 && path[0] == "regate" && path[1] == "rules"
	switch {
	case inRules && len(path) != 4:
		return errorAt(at, "package %s is at the wrong depth and would never run; name it regate.rules.GROUP.NAME", name)
	case inRules && slices.Contains(builtinGroups, path[2]):
		return errorAt(at, "the group %s is built in; use one of your own, such as regate.rules.team.%s", path[2], path[3])
	case inRules && strings.ContainsAny(path[2]+path[3], ". *"):
		return errorAt(at, "package %s cannot be written as an id; use letters, digits and _ in GROUP and NAME", name)
	case !inRules && !slices.ContainsFunc(module.Rules, isEffectSet) && slices.Contains([]string{"regate", "config", "snapshots"}, path[0]):
		return errorAt(at, "package %s is regate's own; name a rule regate.rules.GROUP.NAME, and give helpers a package outside regate", name)
	}
	return nil
}

// checkEffects looks at one module; siblings are all the modules of its package,
// and used the names that any policy refers to.
func checkEffects(module *ast.Module, siblings []*ast.Module, used map[string]bool) error {
	_, isRule := ruleID(module)
	for _, rule := range module.Rules {
		name := ruleName(rule)
		isSet := rule.Head.RuleKind() == ast.MultiValue && len(rule.Head.Ref()) == 1
		switch {
		case !isRule && isEffectSet(rule):
			return errorAt(rule.Location, "%s in package %s would never run; write %s in a package regate.rules.GROUP.NAME", name, packageName(module), asEffect(name))
		case !isRule:
		case isConftestName(name) && looksLikeEffect(rule) && (!used[name] || !strings.Contains(name, "_")):
			return errorAt(rule.Location, "%s would never run, because the effects are allow, hold, close and warn; write %s", name, asEffect(name))
		case slices.Contains(effects, name) && !isSet:
			return errorAt(rule.Location, "%s must be a set of messages; write %s", name, asEffect(name))
		case slices.Contains(effects, name), used[name], strings.HasPrefix(name, "test_"):
		case nearEffect(name) != "":
			return errorAt(rule.Location, "nothing uses %s, and it is no effect; did you mean %s?", name, nearEffect(name))
		case isSet:
			return errorAt(rule.Location, "nothing uses %s, and it is no effect; name it allow, hold, close or warn, or remove it", name)
		}
	}
	hasEffect := func(m *ast.Module) bool { return slices.ContainsFunc(m.Rules, looksLikeEffect) }
	if isRule && !slices.ContainsFunc(siblings, hasEffect) {
		return errorAt(module.Package.Location, "package %s has no effect; add allow, hold, close or warn, as in %s. Tests go in a file named *%s",
			packageName(module), asEffect("hold"), testSuffix)
	}
	return nil
}

// isEffectSet is what checkEffects refuses outside a rule, with a better message.
func isEffectSet(rule *ast.Rule) bool {
	return looksLikeEffect(rule) && len(rule.Head.Args) == 0
}

func looksLikeEffect(rule *ast.Rule) bool {
	name := ruleName(rule)
	// deny_list := [...] is a helper, and deny_root contains ... is Conftest's way to write a rule.
	return slices.Contains(effects, name) || (isConftestName(name) && (!strings.Contains(name, "_") || rule.Head.Key != nil))
}

func isConftestName(name string) bool {
	first, _, _ := strings.Cut(name, "_")
	return slices.Contains([]string{"deny", "violation", "violations"}, first)
}

// nearEffect returns the effect that was probably meant by a name such as hlod or deny_wip.
func nearEffect(name string) string {
	first, _, _ := strings.Cut(name, "_")
	switch {
	case isConftestName(first), first == "block":
		return "hold"
	case strings.HasPrefix(first, "warn"):
		return "warn"
	}
	return text.Closest(first, effects)
}

func asEffect(name string) string {
	if isConftestName(name) {
		name = "hold"
	}
	return name + ` contains "message" if { ... }`
}

// noteNames adds each variable and each step of a path that the module's rules and imports mention.
func noteNames(module *ast.Module, used map[string]bool) {
	except := "" // the rule that is being walked
	note := func(term *ast.Term) bool {
		switch value := term.Value.(type) {
		case ast.Var:
			used[string(value)] = used[string(value)] || string(value) != except
		case ast.Ref:
			for _, step := range value[1:] {
				used[strings.Trim(step.String(), `"`)] = true
			}
		}
		return false
	}
	for _, imported := range module.Imports {
		ast.WalkTerms(imported.Path, note)
	}
	for _, rule := range module.Rules {
		except = ruleName(rule)
		walkRule(rule, note)
	}
}

// walkRule is [ast.WalkTerms], which leaves out the keys in a head such as a[b][c].
func walkRule(rule *ast.Rule, visit func(*ast.Term) bool) {
	for _, key := range rule.Head.Ref()[1:] {
		ast.WalkTerms(key, visit)
	}
	ast.WalkTerms(rule, visit)
}

func ruleName(rule *ast.Rule) string {
	return rule.Head.Ref()[0].Value.String()
}

func packagePath(module *ast.Module) (path []string) {
	for _, term := range module.Package.Path[1:] {
		part, _ := term.Value.(ast.String)
		path = append(path, string(part))
	}
	return path
}

func packageName(module *ast.Module) string {
	return strings.Join(packagePath(module), ".")
}

// ruleID returns GROUP.NAME for a module of package regate.rules.GROUP.NAME.
func ruleID(module *ast.Module) (string, bool) {
	return strings.CutPrefix(packageName(module), "regate.rules.")
}
