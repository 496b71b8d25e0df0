package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// groupArguments says which argument of a library function names groups.
var groupArguments = map[string]int{
	"data.regate.lib.member": 1, "data.regate.lib.among": 1, "data.regate.lib.approvers_among": 0, "data.regate.lib.approved_by": 0,
}

// maxGroupSteps ends the search in a policy whose functions call each other too
// often. lib.member then fails for a group that was missed, which holds.
const maxGroupSteps = 1_000_000

// constant is what is known of a value before there is an Input: a text, or some
// entries of a collection. A list of them gives what a term may be.
type constant struct {
	text    string
	entries []constantEntry
}

// constantEntry has no keys if they are not known. In a set, they are its values.
type constantEntry struct{ keys, values []*constant }

type constants map[ast.Var][]*constant

// groupSearch follows the texts of compiled rules and of the settings to the
// library functions that take groups.
type groupSearch struct {
	compiler *ast.Compiler
	settings []*constant
	results  map[*ast.Rule][]*constant
	found    map[string]bool
	steps    int
}

// namedGroups returns the teams and organisations that the repository's rules ask about, in lower case.
func (e *Engine) namedGroups() []string {
	s := &groupSearch{compiler: e.compiler, results: map[*ast.Rule][]*constant{}, found: map[string]bool{}}
	s.settings = s.term(ast.NewTerm(e.settings), constants{})
	for _, rule := range e.ownEffects() {
		s.rule(rule, nil)
	}
	return slices.Sorted(maps.Keys(s.found))
}

func (s *groupSearch) rule(rule *ast.Rule, args [][]*constant) []*constant {
	if result, done := s.results[rule]; done && len(args) == 0 {
		return result
	}
	vars := constants{}
	for i := range min(len(args), len(rule.Head.Args)) {
		s.bind(rule.Head.Args[i], args[i], vars)
	}
	s.body(rule.Body, vars)
	var result []*constant
	if rule.Head.RuleKind() == ast.MultiValue {
		elements := s.term(rule.Head.Key, vars)
		result = collectionOf(elements, elements)
	} else {
		result = s.term(rule.Head.Value, vars)
	}
	if rule.Else != nil {
		result = slices.Concat(result, s.rule(rule.Else, args))
	}
	name := rule.Head.Ref()
	for _, key := range slices.Backward(name[len(name.GroundPrefix()):]) {
		result = collectionOf(s.term(key, vars), result)
	}
	s.results[rule] = result
	return result
}

func collectionOf(keys, values []*constant) []*constant {
	return []*constant{{entries: []constantEntry{{keys, values}}}}
}

func (s *groupSearch) body(body ast.Body, vars constants) {
	for _, expr := range body {
		if s.steps++; s.steps > maxGroupSteps {
			return
		}
		switch terms := expr.Terms.(type) {
		case *ast.Term:
			s.term(terms, vars)
		case []*ast.Term:
			s.call(expr.Operator(), expr.Operands(), vars)
		case *ast.Every:
			s.bind(terms.Value, s.index(s.term(terms.Domain, vars), terms.Key, vars), vars)
			s.body(terms.Body, vars)
		}
	}
}

// bind gives a variable, or those of a pattern such as [a, b], their values. One that has some keeps them.
func (s *groupSearch) bind(term *ast.Term, values []*constant, vars constants) {
	switch pattern := term.Value.(type) {
	case ast.Var:
		if _, bound := vars[pattern]; !bound {
			vars[pattern] = values
		}
	case *ast.Array:
		for i := range pattern.Len() {
			s.bind(pattern.Elem(i), s.index(values, ast.InternedTerm(i), vars), vars)
		}
	case ast.Object:
		pattern.Foreach(func(key, value *ast.Term) { s.bind(value, s.index(values, key, vars), vars) })
	}
}

func (s *groupSearch) call(operator ast.Ref, operands []*ast.Term, vars constants) {
	args := make([][]*constant, len(operands))
	for i, operand := range operands {
		args[i] = s.term(operand, vars)
	}
	name := operator.String()
	if name == "eq" {
		s.bind(operands[0], args[1], vars)
		s.bind(operands[1], args[0], vars)
		return
	}
	arity := min(max(s.compiler.GetArity(operator), 0), len(operands))
	var result []*constant
	switch position, takesGroups := groupArguments[name]; {
	case takesGroups:
		s.note(args[position], name == "data.regate.lib.member")
	case name == "object.get":
		result = slices.Concat(s.follow(args[0], lookUpSteps(operands[1]), vars), args[2])
	case slices.Contains([]string{"or", "array.concat", "object.union", "sort", "lower"}, name):
		result = slices.Concat(args[:arity]...)
	case slices.Contains([]string{"union", "array.flatten", "object.union_n"}, name):
		result = slices.Concat(args[0], elementsOf(args[0]))
	case !strings.HasPrefix(name, "data.regate.lib."):
		for _, function := range s.compiler.GetRulesExact(operator) {
			result = append(result, s.rule(function, args[:arity])...)
		}
	}
	for _, output := range operands[arity:] {
		s.bind(output, result, vars)
	}
}

// note takes any text for a group if oneGroup is set. Otherwise the values are
// lists of logins and teams.
func (s *groupSearch) note(values []*constant, oneGroup bool) {
	if !oneGroup {
		values = slices.Concat(values, elementsOf(values))
	}
	for _, value := range values {
		if value.text != "" && (oneGroup || strings.Contains(value.text, "/")) {
			s.found[strings.ToLower(strings.TrimPrefix(value.text, "@"))] = true
		}
	}
}

func elementsOf(collections []*constant) (elements []*constant) {
	for _, collection := range collections {
		for _, entry := range collection.entries {
			elements = append(elements, entry.values...)
		}
	}
	return elements
}

func (s *groupSearch) term(term *ast.Term, vars constants) []*constant {
	var collection constant
	add := func(keys, values []*constant) {
		collection.entries = append(collection.entries, constantEntry{keys, values})
	}
	switch value := term.Value.(type) {
	case ast.String:
		return []*constant{{text: string(value)}}
	case ast.Var:
		return vars[value]
	case ast.Ref:
		return s.ref(value, vars)
	case *ast.Array:
		for i := range value.Len() {
			add([]*constant{{text: ast.InternedTerm(i).String()}}, s.term(value.Elem(i), vars))
		}
	case ast.Set:
		value.Foreach(func(element *ast.Term) {
			values := s.term(element, vars)
			add(values, values)
		})
	case ast.Object:
		value.Foreach(func(key, element *ast.Term) { add(s.term(key, vars), s.term(element, vars)) })
	case *ast.ArrayComprehension:
		s.body(value.Body, vars)
		add(nil, s.term(value.Term, vars))
	case *ast.SetComprehension:
		s.body(value.Body, vars)
		values := s.term(value.Term, vars)
		add(values, values)
	case *ast.ObjectComprehension:
		s.body(value.Body, vars)
		add(s.term(value.Key, vars), s.term(value.Value, vars))
	default:
		return nil
	}
	return []*constant{&collection}
}

func (s *groupSearch) ref(ref ast.Ref, vars constants) (values []*constant) {
	switch {
	case !ref.HasPrefix(ast.DefaultRootRef):
		return s.follow(s.term(ref[0], vars), ref[1:], vars)
	case len(ref) > 1 && ref[1].Equal(ast.StringTerm("config")):
		return s.follow(s.settings, ref[2:], vars)
	}
	steps := ref[1:]
	for _, rule := range s.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{}) {
		if strings.HasPrefix(packageName(rule.Module), "regate.lib") {
			continue
		}
		if result, name := s.rule(rule, nil), rule.Ref().GroundPrefix(); ref.HasPrefix(name) {
			values, steps = append(values, result...), ref[len(name):]
		}
	}
	return s.follow(values, steps, vars)
}

func (s *groupSearch) follow(values []*constant, keys []*ast.Term, vars constants) []*constant {
	for _, key := range keys {
		values = s.index(values, key, vars)
	}
	return values
}

// index returns what the collections may hold under a key. A key that is not written out may be any.
func (s *groupSearch) index(collections []*constant, key *ast.Term, vars constants) (values []*constant) {
	var keys []*constant
	seen := map[*constant]bool{}
	wanted := func(other *constant) bool { return other.text == strings.Trim(key.String(), `"`) }
	for _, collection := range collections {
		if seen[collection] {
			continue
		}
		seen[collection] = true
		for _, entry := range collection.entries {
			if s.steps++; !ast.IsScalar(key.Value) || len(entry.keys) == 0 || slices.ContainsFunc(entry.keys, wanted) {
				keys, values = append(keys, entry.keys...), append(values, entry.values...)
			}
		}
	}
	s.bind(key, keys, vars)
	return values
}
