package engine

import (
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

type place struct {
	file string
	line int
}

func placeOf(rule *ast.Rule) place {
	return place{rule.Location.File, rule.Location.Row}
}

// ruleRun is one evaluation of one definition of a rule or function.
type ruleRun struct {
	at    place
	fired bool
	// failedAt is the furthest offset in the file at which it failed, or 0.
	failedAt int
	calls    []*functionCall
}

// functionCall is one evaluation of an expression, with the definitions of functions that it tried.
type functionCall struct {
	offset int
	runs   []*ruleRun
}

// query is a rule's body, or a negation, comprehension or every within it.
type query struct {
	run    *ruleRun
	nested bool
	// offset is that of the expression being evaluated, and call what that has tried so far.
	offset int
	call   *functionCall
}

// tracer notes how far each rule got, and which functions it called on the way.
type tracer struct {
	queries map[uint64]*query
	runs    map[place][]*ruleRun
}

func newTracer() *tracer {
	return &tracer{queries: map[uint64]*query{}, runs: map[place][]*ruleRun{}}
}

func (*tracer) Enabled() bool               { return true }
func (*tracer) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (t *tracer) TraceEvent(event topdown.Event) {
	rule, isRule := event.Node.(*ast.Rule)
	current, parent := t.queries[event.QueryID], t.queries[event.ParentID]
	switch {
	case isRule && event.Op == topdown.EnterOp:
		run := &ruleRun{at: placeOf(rule)}
		t.queries[event.QueryID], t.runs[run.at] = &query{run: run}, append(t.runs[run.at], run)
		if parent != nil && len(rule.Head.Args) > 0 {
			parent.called(run)
		}
	case event.Op == topdown.EnterOp && current == nil && parent != nil:
		t.queries[event.QueryID] = &query{run: parent.run, nested: true}
	case current == nil || event.Location == nil:
	case event.Op == topdown.EvalOp:
		current.offset, current.call = event.Location.Offset, nil
	case isRule && event.Op == topdown.ExitOp:
		current.run.fired = true
	case event.Op == topdown.FailOp && !current.nested:
		current.run.failedAt = max(current.run.failedAt, event.Location.Offset)
	}
}

func (q *query) called(run *ruleRun) {
	if q.call == nil {
		q.call = &functionCall{offset: q.offset}
		q.run.calls = append(q.run.calls, q.call)
	}
	q.call.runs = append(q.call.runs, run)
}
