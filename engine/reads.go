package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/open-policy-agent/opa/v1/ast"
)

// Reads reports whether the repository's own rules can read a path of the Input
// or anything below it, themselves or through helpers. A path leaves out array
// indexes, as in "now" or "files.old_path".
//
// It errs towards true. A use of a parent as a whole counts, and so does a key
// that is computed, and a path that the Input does not have.
func (e *Engine) Reads(path string) bool {
	if len(e.bundle.Policies) == 0 {
		return false
	}
	reads := e.reads()
	current := reads.input
	for name := range strings.SplitSeq(path, ".") {
		for current.schema.Items != nil {
			current.schema = current.schema.Items
		}
		switch {
		case reads.whole[current.path]:
			return true
		case current.schema.Properties == nil && current.schema.Type == "object": // a map, whose keys the schema does not list
			return reads.named[current.path]
		case current.schema.Properties[name] == nil:
			return true
		}
		current = current.field(name)
	}
	return reads.named[current.path]
}

// inputReads follows parts of the Input through compiled rules, in which each
// variable is bound before it is used.
type inputReads struct {
	compiler *ast.Compiler
	input    inputPart
	// named are the paths that some reference goes through, and whole those whose value is used.
	named, whole map[string]bool
	results      map[string][]inputPart // by rule and arguments
}

// inputPart is a part of the Input that a value may be.
type inputPart struct {
	path   string
	schema *jsonschema.Schema
	// inside lists the collections that the policy has put it in, the outermost first.
	inside string
}

const (
	inSet   = "s"
	inOther = "o" // an array or an object, whose keys are not its elements
)

func (p inputPart) field(name string) inputPart {
	return inputPart{path: p.path + "." + name, schema: p.schema.Properties[name]}
}

// bindings has an entry for each variable that is bound so far.
type bindings map[ast.Var][]inputPart

func (e *Engine) findReads() *inputReads {
	r := &inputReads{
		compiler: e.compiler, input: inputPart{schema: inputSchema()},
		named: map[string]bool{}, whole: map[string]bool{}, results: map[string][]inputPart{},
	}
	for _, rule := range e.ownEffects() {
		r.use(r.rule(rule, nil))
	}
	return r
}

// use notes that all of each part matters, as when it is compared or printed.
func (r *inputReads) use(parts []inputPart) {
	for _, part := range parts {
		r.whole[part.path] = true
	}
}

func putIn(collection string, parts []inputPart) (wrapped []inputPart) {
	for _, part := range parts {
		if part.inside = collection + part.inside; !slices.Contains(wrapped, part) {
			wrapped = append(wrapped, part)
		}
	}
	return wrapped
}

// rule returns what a rule's value may be, given what its arguments may be.
func (r *inputReads) rule(rule *ast.Rule, args [][]inputPart) []inputPart {
	key := fmt.Sprintf("%p %v", rule, args)
	if result, done := r.results[key]; done {
		return result
	}
	vars := bindings{}
	for i, parameter := range rule.Head.Args {
		if i < len(args) {
			r.unify(parameter, args[i], vars)
		}
	}
	r.body(rule.Body, vars)
	for _, step := range rule.Head.Ref()[1:] {
		r.use(r.term(step, vars))
	}
	var result []inputPart
	if rule.Head.RuleKind() == ast.MultiValue {
		result = putIn(inSet, r.term(rule.Head.Key, vars))
	} else {
		result = r.term(rule.Head.Value, vars)
	}
	if rule.Else != nil {
		result = slices.Concat(result, r.rule(rule.Else, args))
	}
	r.results[key] = putIn("", result) // without repeats
	return r.results[key]
}

func (r *inputReads) body(body ast.Body, vars bindings) {
	for _, expr := range body {
		for _, with := range expr.With {
			r.use(r.term(with.Value, vars))
			if target, _ := with.Target.Value.(ast.Ref); !target.HasPrefix(ast.InputRootRef) {
				r.use([]inputPart{r.input}) // it may put one function in another's place
			}
		}
		switch terms := expr.Terms.(type) {
		case *ast.Term:
			r.term(terms, vars)
		case []*ast.Term:
			r.call(expr.Operator(), expr.Operands(), vars)
		case *ast.Every:
			inner := maps.Clone(vars)
			r.unify(terms.Value, r.index(r.term(terms.Domain, vars), terms.Key, inner), inner)
			r.body(terms.Body, inner)
		default:
			r.use([]inputPart{r.input})
		}
	}
}

// unify binds a free variable to the parts. Anything else is compared with them.
func (r *inputReads) unify(term *ast.Term, parts []inputPart, vars bindings) {
	if isFree(term, vars) {
		vars[term.Value.(ast.Var)] = parts
		return
	}
	r.use(parts)
	r.use(r.term(term, vars))
}

func isFree(term *ast.Term, vars bindings) bool {
	name, isVar := term.Value.(ast.Var)
	_, bound := vars[name]
	return isVar && !bound && !ast.RootDocumentNames.Contains(term)
}

func (r *inputReads) call(operator ast.Ref, operands []*ast.Term, vars bindings) {
	if operator.Equal(ast.Equality.Ref()) {
		left, right := operands[0], operands[1]
		if isFree(right, vars) {
			left, right = right, left
		}
		r.unify(left, r.term(right, vars), vars)
		return
	}
	arity := min(max(r.compiler.GetArity(operator), 0), len(operands))
	args := make([][]inputPart, arity)
	for i := range args {
		args[i] = r.term(operands[i], vars)
	}
	var result []inputPart
	functions := r.compiler.GetRulesExact(operator)
	for _, function := range functions {
		result = append(result, r.rule(function, args)...)
	}
	if len(functions) == 0 {
		result = r.builtin(operator.String(), operands, args, vars)
	}
	for _, output := range operands[arity:] {
		r.unify(output, result, vars)
	}
}

// builtin knows the few functions that do not look into their arguments' elements.
func (r *inputReads) builtin(name string, operands []*ast.Term, args [][]inputPart, vars bindings) []inputPart {
	switch name {
	case "count":
		for _, part := range args[0] {
			if strings.HasPrefix(part.inside, inSet) {
				r.use([]inputPart{part}) // a set's size depends on which elements are equal
			}
		}
		return nil
	case "object.get":
		if _, isPath := operands[1].Value.(*ast.Array); !isPath && !ast.IsScalar(operands[1].Value) {
			break // a variable may hold a path of any length
		}
		return slices.Concat(r.follow(args[0], lookUpSteps(operands[1]), vars), args[2])
	}
	r.use(slices.Concat(args...))
	return nil
}

func (r *inputReads) term(term *ast.Term, vars bindings) (parts []inputPart) {
	switch value := term.Value.(type) {
	case ast.Var:
		if ast.RootDocumentNames.Contains(term) {
			return r.ref(ast.Ref{term}, vars)
		}
		parts = vars[value]
		vars[value] = parts // a pattern binds its variables
	case ast.Ref:
		return r.ref(value, vars)
	case *ast.Array:
		value.Foreach(func(element *ast.Term) { parts = append(parts, putIn(inOther, r.term(element, vars))...) })
	case ast.Set:
		value.Foreach(func(element *ast.Term) { parts = append(parts, putIn(inSet, r.term(element, vars))...) })
	case ast.Object:
		value.Foreach(func(key, element *ast.Term) {
			r.use(r.term(key, vars))
			parts = append(parts, putIn(inOther, r.term(element, vars))...)
		})
	case *ast.ArrayComprehension:
		return putIn(inOther, r.term(value.Term, r.nested(value.Body, vars)))
	case *ast.SetComprehension:
		return putIn(inSet, r.term(value.Term, r.nested(value.Body, vars)))
	case *ast.ObjectComprehension:
		inner := r.nested(value.Body, vars)
		r.use(r.term(value.Key, inner))
		return putIn(inOther, r.term(value.Value, inner))
	default:
		if !ast.IsScalar(value) {
			r.use([]inputPart{r.input})
		}
	}
	return parts
}

func (r *inputReads) nested(body ast.Body, vars bindings) bindings {
	inner := maps.Clone(vars)
	r.body(body, inner)
	return inner
}

func (r *inputReads) ref(ref ast.Ref, vars bindings) []inputPart {
	switch {
	case ref.HasPrefix(ast.InputRootRef):
		return r.follow([]inputPart{r.input}, ref[1:], vars)
	case !ref.HasPrefix(ast.DefaultRootRef):
		return r.follow(r.term(ref[0], vars), ref[1:], vars)
	}
	var parts []inputPart
	steps := ref[1:]
	for _, rule := range r.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{}) {
		if name := rule.Ref(); name.IsGround() && ref.HasPrefix(name) {
			parts, steps = append(parts, r.rule(rule, nil)...), ref[len(name):]
		} else {
			r.use(r.rule(rule, nil))
		}
	}
	return r.follow(parts, steps, vars)
}

func (r *inputReads) follow(parts []inputPart, keys []*ast.Term, vars bindings) []inputPart {
	for _, key := range keys {
		parts = r.index(parts, key, vars)
	}
	return parts
}

// index returns what the parts may hold under a key.
func (r *inputReads) index(parts []inputPart, key *ast.Term, vars bindings) (elements []inputPart) {
	var keys []inputPart
	name, isName := key.Value.(ast.String)
	for _, part := range parts {
		switch {
		case part.inside != "":
			isSet := strings.HasPrefix(part.inside, inSet)
			if part.inside = part.inside[1:]; isSet {
				keys = append(keys, part)
			}
		case part.schema.Items != nil:
			part.schema = part.schema.Items
		case isName && part.schema.Properties[string(name)] != nil:
			part = part.field(string(name))
			r.named[part.path] = true
		case isName && part.schema.Properties != nil:
			continue // undefined
		default:
			r.use([]inputPart{part})
			continue
		}
		elements = append(elements, part)
	}
	r.unify(key, keys, vars)
	return elements
}
