package engine

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// literalCheck checks the findings that the repository's rules spell out. It
// follows each element of an effect back through compiled rules.
type literalCheck struct {
	compiler *ast.Compiler
	seen     map[*ast.Term]bool
	warnings []string
	err      error
}

// checkFindings returns a warning for each key that regate does not read.
func (e *Engine) checkFindings() (warnings []string, err error) {
	c := literalCheck{compiler: e.compiler, seen: map[*ast.Term]bool{}}
	for _, rule := range e.ownEffects() {
		c.follow(rule.Head.Key, rule.Body)
	}
	return c.warnings, c.err
}

// follow checks each object that a term may be, or may be made of.
func (c *literalCheck) follow(term *ast.Term, body ast.Body) {
	if term == nil || c.seen[term] {
		return
	}
	c.seen[term] = true
	switch value := term.Value.(type) {
	case ast.Object:
		c.object(value)
	case *ast.Array: // the argument of object.union_n
		value.Foreach(func(element *ast.Term) { c.follow(element, body) })
	case ast.Ref:
		c.results(c.compiler.GetRulesExact(value), ast.SingleValue)
		if last := value[len(value)-1]; !last.IsGround() {
			c.results(c.compiler.GetRulesExact(value[:len(value)-1]), ast.MultiValue)
		}
	case ast.Var:
		for _, expr := range body {
			c.definition(term, expr, body)
		}
	}
}

// definition follows an expression, if that is what gives the variable its value.
func (c *literalCheck) definition(variable *ast.Term, expr *ast.Expr, body ast.Body) {
	operands := expr.Operands()
	if !expr.IsCall() || expr.Negated || len(operands) == 0 {
		return
	}
	inputs, output := operands[:len(operands)-1], operands[len(operands)-1]
	switch name := expr.Operator().String(); {
	case expr.IsEquality() && operands[0].Equal(variable):
		c.follow(output, body)
	case !output.Equal(variable) || c.compiler.GetArity(expr.Operator()) == len(operands):
	case name == "object.union", name == "object.union_n":
		for _, input := range inputs {
			c.follow(input, body)
		}
	default:
		c.results(c.compiler.GetRulesExact(expr.Operator()), ast.SingleValue)
	}
}

// results follows the values of rules, or the elements of sets.
func (c *literalCheck) results(rules []*ast.Rule, kind ast.RuleKind) {
	for _, rule := range rules {
		for ; rule != nil && rule.Head.RuleKind() == kind && rule.Ref().IsGround(); rule = rule.Else {
			if kind == ast.MultiValue {
				c.follow(rule.Head.Key, rule.Body)
			} else {
				c.follow(rule.Head.Value, rule.Body)
			}
		}
	}
}

func (c *literalCheck) object(object ast.Object) {
	var present []string
	for _, key := range object.Keys() {
		if name, ok := key.Value.(ast.String); ok {
			present = append(present, string(name))
		}
	}
	object.Foreach(func(key, value *ast.Term) {
		name, ok := key.Value.(ast.String)
		if !ok {
			return
		}
		warning, err := checkLiteral(string(name), value.Value, present)
		if err != nil && c.err == nil {
			c.err = errorAt(key.Location, "in a finding, %v", err)
		}
		if warning != "" {
			c.warnings = append(c.warnings, errorAt(key.Location, "%s", warning).Error())
		}
	})
}

// checkLiteral checks one key of a finding. A value that is computed is checked when the rule fires.
func checkLiteral(key string, value ast.Value, present []string) (warning string, err error) {
	keys := findingKeys()
	if err := keys.checkKey(key, present); err != nil {
		return "", err
	}
	ignored := fmt.Sprintf("regate ignores the key %q of this finding", key)
	if keys.spelling(key) == "" {
		if lower := strings.ToLower(key); keys[lower] != nil {
			ignored += fmt.Sprintf("; did you mean %q?", lower)
		}
		return ignored, nil
	}
	constant, err := ast.JSON(value)
	if err != nil {
		return "", nil //nolint:nilerr // it is computed
	}
	data, _ := json.Marshal(constant) // it has just been made of JSON's types
	if !keys.reads(key, data) {
		warning = fmt.Sprintf("%s, as it is not %s", ignored, keys.describe(key))
	}
	return warning, keys.checkValue(key, data)
}
