package engine

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/topdown"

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
}

// Explain is Decide, with an explanation for each rule. It is about ten times slower.
func (e *Engine) Explain(ctx context.Context, input *inputs.Input) (Decision, []Explanation, error) {
	value := toTerm(reflect.ValueOf(input)).Value
	trace := &tracer{queries: map[uint64]place{}, fired: map[place]bool{}, failed: map[place]int{}}
	// An index would skip the very clauses that are to be explained.
	decision, err := e.decide(ctx, value, rego.EvalQueryTracer(trace), rego.EvalRuleIndexing(false))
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
		for _, name := range slices.Sorted(maps.Keys(e.modules)) {
			if id, _ := ruleID(e.modules[name]); id == rule.ID {
				explanation.Clauses = append(explanation.Clauses, e.clauses(ctx, e.modules[name], trace, value)...)
			}
		}
		explanations = append(explanations, explanation)
	}
	return decision, explanations, nil
}

func (e *Engine) clauses(ctx context.Context, module *ast.Module, trace *tracer, input ast.Value) (clauses []Clause) {
	for _, rule := range module.Rules {
		if !slices.Contains(effects, ruleName(rule)) {
			continue
		}
		at := place{rule.Location.File, rule.Location.Row}
		clause := Clause{Effect: Effect(ruleName(rule)), Fired: trace.fired[at], File: at.file, Line: at.line, Values: []string{}}
		if offset, ran := trace.failed[at]; clause.Fired {
			clause.Text = source(rule.Head.Location)
		} else if ran {
			// A failure outside the body is in the head, where a value is undefined.
			var node ast.Node = rule.Head
			for _, expr := range rule.Body {
				if expr.Location.Offset <= offset {
					node = expr
				}
			}
			clause.Line, clause.Text, clause.Values = node.Loc().Row, source(node.Loc()), e.values(ctx, module, node, input)
		}
		clauses = append(clauses, clause)
	}
	return clauses
}

func source(at *ast.Location) string {
	return text.Shorten(text.Line(string(at.Text)), 120)
}

// values evaluates each fixed path that a condition mentions: of the input, of
// the settings, or of a helper rule.
func (e *Engine) values(ctx context.Context, module *ast.Module, node ast.Node, input ast.Value) []string {
	values := []string{}
	ast.WalkTerms(node, func(term *ast.Term) bool {
		ref, isRef := term.Value.(ast.Ref)
		if name, isVar := term.Value.(ast.Var); isVar {
			ref = ast.Ref{ast.NewTerm(name)}
		} else if !isRef {
			return false
		}
		ref = ref.GroundPrefix()
		if full := e.resolve(module, ref); full != nil {
			if line := fmt.Sprintf("%s is %s", ref, e.show(ctx, full, input)); !slices.Contains(values, line) {
				values = append(values, line)
			}
		}
		return isRef
	})
	return values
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
	if full.HasPrefix(ast.InputRootRef) || full.HasPrefix(ast.MustParseRef("data.config")) {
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
	if list, ok := value.([]any); ok && len(shown) > 100 {
		return strings.Replace(fmt.Sprintf("a list of %d items", len(list)), " 1 items", " 1 item", 1)
	}
	return text.Shorten(shown, 100)
}

type place struct {
	file string
	line int
}

// tracer notes, for each rule, whether it succeeded and the furthest offset at which it failed.
type tracer struct {
	queries map[uint64]place
	fired   map[place]bool
	failed  map[place]int
}

func (*tracer) Enabled() bool               { return true }
func (*tracer) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (t *tracer) TraceEvent(event topdown.Event) {
	rule, isRule := event.Node.(*ast.Rule)
	at, inRule := t.queries[event.QueryID]
	switch {
	case isRule && event.Op == topdown.EnterOp:
		t.queries[event.QueryID] = place{rule.Location.File, rule.Location.Row}
	case isRule && event.Op == topdown.ExitOp:
		t.fired[at] = true
	case inRule && event.Op == topdown.FailOp && event.Location != nil:
		t.failed[at] = max(t.failed[at], event.Location.Offset)
	}
}
