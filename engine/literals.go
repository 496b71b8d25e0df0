package engine

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// literals finds a constant that can never fit the field that it is used with.
// args are the shapes of the call's operands.
func (f *fieldCheck) literals(call *ast.Expr, args []shape) {
	operands := call.Operands()
	switch name := call.Operator().String(); {
	case name == "eq", name == "equal", name == "neq":
		f.comparable(args[0], operands[1])
		f.comparable(args[1], operands[0])
	case name == "gt", name == "gte", name == "lt", name == "lte":
		f.sameType(args[0], operands[1])
		f.sameType(args[1], operands[0])
	case name == "internal.member_2":
		if in := args[1]; in.Schema != nil && in.Type == "string" {
			f.fail(call.Location, "%s is text, and nothing is in it; use contains(text, part)", in.path)
		}
		f.comparable(args[1].element(), operands[0])
		if values, ok := operands[1].Value.(interface{ Foreach(func(*ast.Term)) }); ok {
			values.Foreach(func(value *ast.Term) { f.comparable(args[0], value) })
		}
	case name == "object.get":
		f.lookUp(args[0], operands[1])
	case strings.HasPrefix(name, "time."):
		ast.WalkTerms(call, func(term *ast.Term) bool {
			if term.Equal(ast.StringTerm("Local")) {
				f.fail(call.Location, `the time zone "Local" differs between machines; name one, or use data.config.merge.timezone`)
			}
			return false
		})
	}
}

func (f *fieldCheck) sameType(field shape, constant *ast.Term) {
	if field.Schema == nil || field.Type == "" || !ast.IsScalar(constant.Value) || constant.Equal(ast.NullTerm()) {
		return
	}
	if kind := strings.Replace(field.Type, "integer", "number", 1); kind != ast.ValueName(constant.Value) {
		f.fail(constant.Location, "%s is of type %s, and %s is not; compare it with a value of its type", field.path, kind, constant)
	}
}

func (f *fieldCheck) comparable(field shape, constant *ast.Term) {
	f.sameType(field, constant)
	if word, isWord := constant.Value.(ast.String); isWord && field.Schema != nil && len(field.Enum) > 0 && !slices.Contains(field.Enum, any(string(word))) {
		var words []string
		for _, value := range field.Enum {
			words = append(words, value.(string))
		}
		f.fail(constant.Location, "%s is never %s; %s", field.path, constant, choose(string(word), words))
	}
}

// negation finds not before a value that is never false: in Rego, "" and [] are true.
func (f *fieldCheck) negation(expr *ast.Expr, value shape) {
	if expr.Negated && value.Schema != nil && value.Type != "" && value.Type != "boolean" && !strings.HasSuffix(value.path, "[]") {
		f.fail(expr.Location, `not %s is never true, even when it is empty; compare it with "", or count it`, value.path)
	}
}

// lookUp checks the key or path of object.get, except under custom, where it is how to read an optional key.
func (f *fieldCheck) lookUp(object shape, key *ast.Term) {
	steps := lookUpSteps(key)
	custom := len(steps) > 0 && object.path == "data.config" && steps[0].Equal(ast.StringTerm("custom"))
	if !custom && !strings.HasPrefix(object.path, "data.config.custom") {
		f.follow(object, steps, key.Location, scope{})
	}
}

// lookUpSteps returns the steps in the second argument of object.get, which is a key or an array of keys.
func lookUpSteps(key *ast.Term) (steps []*ast.Term) {
	path, ok := key.Value.(*ast.Array)
	if !ok {
		return []*ast.Term{key}
	}
	path.Foreach(func(step *ast.Term) { steps = append(steps, step) })
	return steps
}
