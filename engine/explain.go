package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/text"
)

// Explanation says why one rule fired or did not.
type Explanation struct {
	Rule     Rule      `json:"rule"`
	Findings []Finding `json:"findings"`
	// Clauses are the definitions of its effects, in the order of the source.
	Clauses []Clause `json:"clauses"`
}

// Clause is one definition of an effect, and how far it got.
type Clause struct {
	Effect Effect `json:"effect"`
	Fired  bool   `json:"fired"`
	// File, Line and Text are those of the clause's head if it fired, and else
	// of the furthest condition that was not met. Text is empty if it never ran.
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text"`
	// Values are what that condition read, each as "input.pr.draft is false".
	Values []string `json:"values"`
	// Helpers are the definitions of helper rules and functions that made that condition fail.
	Helpers []Helper `json:"helpers,omitzero"`
}

// Helper is one definition of a helper rule or function, and how far it got.
type Helper struct {
	Name string `json:"name"`
	// Matched is true where the condition wanted it not to match.
	Matched bool `json:"matched"`
	// The rest is as in [Clause].
	File    string   `json:"file"`
	Line    int      `json:"line"`
	Text    string   `json:"text"`
	Values  []string `json:"values"`
	Helpers []Helper `json:"helpers,omitzero"`
}

// Explain is Decide, with an explanation for each rule. It is about ten times slower.
func (e *Engine) Explain(ctx context.Context, input *inputs.Input) (Decision, []Explanation, error) {
	value := toTerm(reflect.ValueOf(input)).Value
	modules, err := e.allParsed()
	if err != nil {
		return Decision{}, nil, err
	}
	explainer := e.newExplainer(modules, value)
	// An index would skip the very clauses that are to be explained.
	decision, err := e.decide(ctx, value, rego.EvalQueryTracer(explainer.trace), rego.EvalRuleIndexing(false))
	if err != nil {
		return Decision{}, nil, err
	}
	var explanations []Explanation
	for _, rule := range e.Rules() {
		explanation := Explanation{Rule: rule, Findings: []Finding{}}
		for _, finding := range decision.Findings {
			if finding.Rule == rule.ID {
				explanation.Findings = append(explanation.Findings, finding)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(modules)) {
			if id, _ := ruleID(modules[name]); id == rule.ID {
				explanation.Clauses = append(explanation.Clauses, explainer.clauses(ctx, modules[name])...)
			}
		}
		explanations = append(explanations, explanation)
	}
	return decision, explanations, nil
}

// maxHelperDepth is how many helpers deep an explanation goes.
const maxHelperDepth = 3

// explainer reads the trace of one evaluation.
type explainer struct {
	*Engine
	trace   *tracer
	input   ast.Value
	modules moduleSet // as they were written
	// definitions are the rules as they were written, each else too.
	definitions map[place]*ast.Rule
}

func (e *Engine) newExplainer(modules moduleSet, input ast.Value) *explainer {
	x := &explainer{Engine: e, trace: newTracer(), input: input, modules: modules, definitions: map[place]*ast.Rule{}}
	for _, module := range modules {
		for _, rule := range module.Rules {
			for ; rule != nil; rule = rule.Else {
				x.definitions[placeOf(rule)] = rule
			}
		}
	}
	return x
}

func (x *explainer) clauses(ctx context.Context, module *ast.Module) (clauses []Clause) {
	for _, rule := range module.Rules {
		if slices.Contains(effects, ruleName(rule)) {
			at := placeOf(rule)
			stop := x.stop(ctx, at, x.trace.runs[at], maxHelperDepth)
			clauses = append(clauses, Clause{
				Effect: Effect(ruleName(rule)), Fired: stop.Matched,
				File: stop.File, Line: stop.Line, Text: stop.Text, Values: stop.Values, Helpers: stop.Helpers,
			})
		}
	}
	return clauses
}

func hasFired(runs []*ruleRun) bool {
	return slices.ContainsFunc(runs, func(run *ruleRun) bool { return run.fired })
}

// stop says how far the runs of one definition got.
func (x *explainer) stop(ctx context.Context, at place, runs []*ruleRun, depth int) Helper {
	rule, module := x.definitions[at], x.modules[at.file]
	stop := Helper{Name: ruleName(rule), Matched: hasFired(runs), File: at.file, Line: at.line, Values: []string{}}
	furthest := 0
	for _, run := range runs {
		furthest = max(furthest, run.failedAt)
	}
	if stop.Matched {
		stop.Text = source(rule.Head.Location)
	}
	if stop.Matched || furthest == 0 {
		return stop
	}
	// A failure outside the body is in the head, where a value is undefined.
	var node ast.Node = rule.Head
	negated := false
	for _, expr := range rule.Body {
		if expr.Location.Offset <= furthest {
			node, negated = expr, expr.Negated
		}
	}
	stop.Line, stop.Text = node.Loc().Row, source(node.Loc())
	helpers := calledFunctions(runs, node.Loc(), negated)
	for _, path := range x.paths(module, node) {
		stop.Values = append(stop.Values, fmt.Sprintf("%s is %s", path.written, x.show(ctx, path.full, x.input)))
		// Under not, a helper that merely supplies a value is no cause.
		if !negated || strings.HasSuffix(stop.Text, " "+path.written.String()) {
			maps.Copy(helpers, x.helperRules(path.full, negated))
		}
	}
	for _, helper := range slices.SortedFunc(maps.Keys(helpers), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line))
	}) {
		// Under not, the definition that matched is the cause. Otherwise each that did not is.
		if depth > 0 && hasFired(helpers[helper]) == negated {
			stop.Helpers = append(stop.Helpers, x.stop(ctx, helper, helpers[helper], depth-1))
		}
	}
	return stop
}

// calledFunctions returns the runs of the functions that a condition called and that failed, or else those that matched.
func calledFunctions(callers []*ruleRun, condition *ast.Location, matched bool) map[place][]*ruleRun {
	runs := map[place][]*ruleRun{}
	for _, caller := range callers {
		for _, call := range caller.calls {
			within := call.offset >= condition.Offset && call.offset < condition.Offset+len(condition.Text)
			if within && hasFired(call.runs) == matched {
				for _, run := range call.runs {
					runs[run.at] = append(runs[run.at], run)
				}
			}
		}
	}
	return runs
}

// helperRules is calledFunctions for the rule at a path. OPA evaluates that once, whoever asks.
func (x *explainer) helperRules(path ast.Ref, matched bool) map[place][]*ruleRun {
	runs, fired := map[place][]*ruleRun{}, false
	for _, rule := range x.compiler.GetRulesForVirtualDocument(path) {
		for ; rule != nil && !rule.Default; rule = rule.Else {
			if ran := x.trace.runs[placeOf(rule)]; len(ran) > 0 {
				runs[placeOf(rule)], fired = ran, fired || hasFired(ran)
			}
		}
	}
	if fired != matched {
		return nil
	}
	return runs
}

func source(at *ast.Location) string {
	return text.Shorten(text.Line(string(at.Text)), 120)
}

type mentionedPath struct{ written, full ast.Ref }

// paths lists each fixed path that a condition mentions: of the input, of the
// settings, or of a helper rule.
func (e *Engine) paths(module *ast.Module, node ast.Node) (paths []mentionedPath) {
	ast.WalkTerms(node, func(term *ast.Term) bool {
		ref, isRef := term.Value.(ast.Ref)
		if name, isVar := term.Value.(ast.Var); isVar {
			ref = ast.Ref{ast.NewTerm(name)}
		} else if !isRef {
			return false
		}
		ref = ref.GroundPrefix()
		listed := slices.ContainsFunc(paths, func(path mentionedPath) bool { return path.written.Equal(ref) })
		if full := e.resolve(module, ref); full != nil && !listed {
			paths = append(paths, mentionedPath{ref, full})
		}
		return isRef
	})
	return paths
}

// resolve returns a name's full path, or nil for a local variable or a function.
func (e *Engine) resolve(module *ast.Module, ref ast.Ref) ast.Ref {
	name, _ := ref[0].Value.(ast.Var)
	full := module.Package.Path.Append(ast.StringTerm(string(name))).Concat(ref[1:])
	if ast.RootDocumentNames.Contains(ref[0]) {
		full = ref
	}
	for _, imported := range module.Imports {
		if path, ok := imported.Path.Value.(ast.Ref); ok && imported.Name() == name {
			full = path.Concat(ref[1:])
		}
	}
	if full.HasPrefix(ast.InputRootRef) || full.HasPrefix(configRef) {
		return full
	}
	if rules := e.compiler.GetRulesForVirtualDocument(full); len(rules) > 0 && len(rules[0].Head.Args) == 0 {
		return full
	}
	return nil
}

func (e *Engine) show(ctx context.Context, ref ast.Ref, input ast.Value) string {
	ctx, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	results, err := rego.New(rego.Query(ref.String()), rego.Compiler(e.compiler), rego.Store(e.store), rego.ParsedInput(input)).Eval(ctx)
	if err != nil || len(results) == 0 {
		return "undefined"
	}
	value := results[0].Expressions[0].Value
	shown := text.Line(ast.MustInterfaceToValue(value).String())
	list, isList := value.([]any)
	switch {
	case !isList || len(shown) <= 100:
		return text.Shorten(shown, 100)
	case len(list) == 1:
		return "a list of 1 item"
	}
	return fmt.Sprintf("a list of %d items", len(list))
}
