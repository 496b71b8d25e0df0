package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/regate-dev/regate/internal/text"
)

// shape is what is known of a value. Its Schema is nil if nothing is.
type shape struct {
	*jsonschema.Schema
	path string
	// of is set instead for a set or an array that a policy made of known values.
	of  *shape
	set bool
}

// fieldCheck finds references to fields that do not exist. Such a reference is
// undefined, which silently turns a hold off. OPA's own check does not look at
// data.config, inside every, or into functions.
//
// It reads compiled rules: there each variable has a name of its own, and is
// bound before it is used.
type fieldCheck struct {
	compiler    *ast.Compiler
	input, data shape
	results     map[string]shape // of each rule, by the paths of its arguments
	err         *ast.Error
}

type scope map[ast.Var]shape

// rule checks a rule for these arguments, and returns the shape of its value.
func (f *fieldCheck) rule(rule *ast.Rule, args []shape) shape {
	key := fmt.Sprintf("%p", rule)
	vars := scope{}
	for i, arg := range args {
		if name, ok := rule.Head.Args[i].Value.(ast.Var); ok {
			vars[name], key = arg, key+" "+arg.path
		}
	}
	result, done := f.results[key]
	if done {
		return result
	}
	f.walk(rule.Body, vars)
	if rule.Head.RuleKind() == ast.MultiValue {
		result = collection(f.term(rule.Head.Key, vars), true)
	} else if rule.Head.Value != nil {
		result = f.term(rule.Head.Value, vars)
	}
	if rule.Else != nil && f.rule(rule.Else, args).path != result.path {
		result = shape{}
	}
	f.results[key] = result
	return result
}

// rules is rule for every definition of one name. They must agree for the value to be known.
func (f *fieldCheck) rules(rules []*ast.Rule, args []shape) (result shape) {
	for i, rule := range rules {
		if len(args) < len(rule.Head.Args) {
			continue
		}
		if found := f.rule(rule, args[:len(rule.Head.Args)]); i == 0 {
			result = found
		} else if found.path != result.path {
			result = shape{}
		}
	}
	return result
}

func collection(element shape, set bool) shape {
	if element.path == "" {
		return shape{}
	}
	return shape{path: "a collection of " + element.path, of: &element, set: set}
}

func (f *fieldCheck) walk(node any, vars scope) {
	ast.NewGenericVisitor(func(x any) bool {
		switch x := x.(type) {
		case *ast.Term:
			f.term(x, vars)
			return true
		case *ast.Expr:
			return f.expr(x, vars)
		}
		return false
	}).Walk(node)
}

// reordering are the builtins whose result has the elements of their first argument.
var reordering = []string{"sort", "array.concat", "array.reverse", "array.slice"}

// expr reports whether it has dealt with the expression.
func (f *fieldCheck) expr(expr *ast.Expr, vars scope) bool {
	if every, ok := expr.Terms.(*ast.Every); ok {
		bind(vars, every.Value, f.term(every.Domain, vars).element())
		f.walk(every.Body, vars)
		return true
	}
	if term, ok := expr.Terms.(*ast.Term); ok {
		f.negation(expr, f.term(term, vars))
	}
	if !expr.IsCall() {
		return false
	}
	operands := expr.Operands()
	args := make([]shape, len(operands))
	for i, operand := range operands {
		args[i] = f.term(operand, vars)
	}
	for _, with := range expr.With {
		f.term(with.Target, vars)
		f.term(with.Value, vars)
	}
	f.literals(expr, args)
	if expr.IsEquality() {
		bind(vars, operands[0], args[1])
		bind(vars, operands[1], args[0])
	} else if functions := f.compiler.GetRulesExact(expr.Operator()); len(functions) > 0 {
		result := f.rules(functions, args)
		if arity := len(functions[0].Head.Args); arity < len(operands) {
			bind(vars, operands[arity], result)
		}
	} else if last := len(operands) - 1; last > 0 && slices.Contains(reordering, expr.Operator().String()) {
		bind(vars, operands[last], collection(args[0].element(), false))
	}
	return true
}

func bind(vars scope, term *ast.Term, value shape) {
	if name, ok := term.Value.(ast.Var); ok && value.path != "" && vars[name].path == "" {
		vars[name] = value
	}
}

func (f *fieldCheck) term(term *ast.Term, vars scope) shape {
	switch value := term.Value.(type) {
	case ast.Var:
		return vars[value]
	case ast.Ref:
		return f.ref(value, term.Location, vars)
	case *ast.ArrayComprehension:
		f.walk(value.Body, vars)
		return collection(f.term(value.Term, vars), false)
	case *ast.SetComprehension:
		f.walk(value.Body, vars)
		return collection(f.term(value.Term, vars), true)
	case *ast.ObjectComprehension:
		f.walk(value.Body, vars)
		f.term(value.Key, vars)
		return collection(f.term(value.Value, vars), false)
	default:
		f.walk(value, vars)
	}
	return shape{}
}

func (f *fieldCheck) ref(ref ast.Ref, at *ast.Location, vars scope) shape {
	start, steps := f.root(ref, at, vars)
	return f.follow(start, steps, at, vars)
}

func (f *fieldCheck) follow(current shape, steps ast.Ref, at *ast.Location, vars scope) shape {
	for _, step := range steps {
		f.term(step, vars)
		name, isName := step.Value.(ast.String)
		switch {
		case !isName && current.set:
			bind(vars, step, current.element())
			fallthrough
		case !isName:
			current = current.element()
		case current.of != nil && !current.set:
			current = current.element()
		case current.Schema == nil || current.Type == "" || (current.Type == "object" && current.Properties == nil):
			current = shape{}
		case current.Properties[string(name)] != nil:
			current = shape{Schema: current.Properties[string(name)], path: current.path + "." + string(name)}
		default:
			f.fail(at, "%s has no %s; %s", current.path, name, current.hint(string(name)))
			return shape{}
		}
	}
	return current
}

// root resolves the start of a reference, and returns the steps that remain.
func (f *fieldCheck) root(ref ast.Ref, at *ast.Location, vars scope) (shape, ast.Ref) {
	switch {
	case ref[0].Equal(ast.InputRootDocument):
		return f.input, ref[1:]
	case !ref[0].Equal(ast.DefaultRootDocument):
		return f.term(ref[0], vars), ref[1:]
	}
	node := f.compiler.RuleTree
	for i, step := range ref {
		name, isName := step.Value.(ast.String)
		child := node.Child(step.Value)
		switch {
		case i == 1 && isName && f.data.Properties[string(name)] != nil:
			return f.data, ref[1:]
		case child == nil && isName:
			var names []string
			for key := range node.Children {
				names = append(names, strings.Trim(key.String(), `"`))
			}
			if i == 1 {
				names = append(names, "config")
			}
			f.fail(at, "%s has no %s; %s", ref[:i], name, choose(string(name), names))
			return shape{}, nil
		case child == nil:
			return shape{}, ref[i:]
		}
		if node = child; len(node.Values) > 0 {
			rules := f.compiler.GetRulesExact(ref[:i+1])
			if len(rules) == 0 || !rules[0].Head.Ref().IsGround() {
				return shape{}, ref[i+1:]
			}
			return f.rules(rules, nil), ref[i+1:]
		}
	}
	return shape{}, nil
}

func (f *fieldCheck) fail(at *ast.Location, format string, args ...any) {
	if f.err == nil {
		f.err = ast.NewError(ast.TypeErr, at, format, args...)
	}
}

func (s shape) element() shape {
	switch {
	case s.of != nil:
		return *s.of
	case s.Schema != nil && s.Items != nil:
		return shape{Schema: s.Items, path: s.path + "[]"}
	}
	return shape{}
}

func (s shape) hint(name string) string {
	keys := slices.Collect(maps.Keys(s.Properties))
	switch {
	case s.Type == "array":
		return "it is a list, so go through it with some or every"
	case s.Type != "object":
		return "it is a plain " + s.Type
	case strings.HasPrefix(s.path, "data.config.custom") && text.Closest(name, keys) == "":
		return "add it to the settings, or read it with object.get and a default"
	case s.path == "data.snapshots" && len(keys) == 0:
		return "save a snapshot as " + name + ".json beside the test"
	}
	return choose(name, keys)
}

func choose(name string, names []string) string {
	slices.Sort(names)
	if near := text.Closest(name, names); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "use one of " + strings.Join(slices.DeleteFunc(names, func(n string) bool { return n == "" || n[0] == '_' }), ", ")
}
