package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/limit"
)

// deadline bounds one evaluation. The built-in rules need milliseconds.
var deadline = 10 * time.Second

var errOutOfTime = errors.New("look for a loop inside a loop")

// outOfTime is the decision when the built-in rules themselves pass the deadline.
// No waiver applies to it, since nothing is known of the other holds.
func outOfTime() Decision {
	return Decision{Verdict: VerdictHold, Findings: []Finding{{
		Rule: brokenPolicy, Effect: EffectHold, Message: limit.OutOfTime,
		Remedy: "Run regate again. If this stays, split the pull request, have its reports list less, or shorten the longest lists in the settings. " +
			"No waiver applies, but an admin can merge it by hand.",
	}}}
}

// Decide judges a pull request. When one of the repository's own rules fails on
// it or runs out of time, the built-in rules decide, and pr.broken_policy holds.
// When those run out of time too, that hold is the only finding.
func (e *Engine) Decide(ctx context.Context, input *inputs.Input) (Decision, error) {
	return e.decide(ctx, toTerm(reflect.ValueOf(input)).Value)
}

// Replay is Decide for an Input that was stored as JSON, by any release.
func (e *Engine) Replay(ctx context.Context, input json.RawMessage) (Decision, error) {
	value, err := ast.ValueFromReader(bytes.NewReader(input))
	if err != nil {
		return Decision{}, fmt.Errorf("read the stored input: %w", err)
	}
	return e.decide(ctx, value)
}

func (e *Engine) decide(ctx context.Context, value ast.Value, options ...rego.EvalOption) (Decision, error) {
	input, ok := value.(ast.Object)
	if !ok {
		return Decision{}, errors.New("the input is not an object")
	}
	decision, err := e.evaluate(ctx, withBrokenPolicy(input, e.bundle.Broken), options)
	for current, cause := e, err; err != nil && ctx.Err() == nil && len(current.bundle.Policies) > 0; {
		if current, err = current.standby(); err != nil {
			break
		}
		decision, err = current.evaluate(ctx, withBrokenPolicy(input, "a policy fails on this pull request: "+cause.Error()), nil)
	}
	if errors.Is(err, errOutOfTime) {
		decision, err = outOfTime(), nil
	}
	if err != nil {
		return Decision{}, fmt.Errorf("decide: %w", err)
	}
	readField(input, &decision.Repository, "repository")
	readField(input, &decision.Number, "pr", "number")
	readField(input, &decision.HeadSHA, "pr", "head_sha")
	decision.Policy = e.digest
	return decision, nil
}

// withBrokenPolicy adds to input.unknown, so that Rego judges this like any other gap.
func withBrokenPolicy(input ast.Object, why string) ast.Object {
	if why == "" {
		return input
	}
	key := ast.StringTerm("unknown")
	unknown := ast.NewArray()
	if known, err := input.Find(ast.Ref{key}); err == nil {
		if list, ok := known.(*ast.Array); ok {
			unknown = list.Copy()
		}
	}
	changed := ast.NewObject()
	input.Foreach(changed.Insert)
	changed.Insert(key, ast.NewTerm(unknown.Append(toTerm(reflect.ValueOf(inputs.Unknown{What: "policy", Why: why})))))
	return changed
}

// readField decodes the value at a path of the input.
func readField[T any](input ast.Object, into *T, path ...string) {
	var ref ast.Ref
	for _, key := range path {
		ref = append(ref, ast.StringTerm(key))
	}
	if value, err := input.Find(ref); err == nil {
		_ = ast.As(value, into) // a field of another type stays empty
	}
}

func (e *Engine) evaluate(ctx context.Context, input ast.Value, options []rego.EvalOption) (Decision, error) {
	limited, cancel := context.WithTimeoutCause(ctx, deadline, fmt.Errorf("it ran for over %v; %w", deadline, errOutOfTime))
	defer cancel()
	if len(e.bundle.Policies) > 0 {
		var done func()
		limited, done = limit.Watched(limited)
		defer done()
	}
	results, err := e.query.Eval(limited, append(options, rego.EvalParsedInput(input), rego.EvalMetrics(metrics.NoOp()))...)
	switch {
	case err != nil && limited.Err() != nil:
		return Decision{}, context.Cause(limited)
	case err != nil:
		return Decision{}, explainErrors(err)
	case len(results) != 1:
		return Decision{}, errors.New("data.regate.decision is undefined")
	}
	var raw struct {
		Decision
		Findings []json.RawMessage `json:"findings"`
	}
	data, err := json.Marshal(results[0].Expressions[0].Value)
	if err == nil {
		err = json.Unmarshal(data, &raw)
	}
	if err != nil {
		return Decision{}, fmt.Errorf("read data.regate.decision: %w", err)
	}
	decision := raw.Decision
	decision.Findings = make([]Finding, len(raw.Findings))
	for i, data := range raw.Findings {
		if decision.Findings[i], err = e.finding(data); err != nil {
			return Decision{}, err
		}
	}
	order := []Effect{EffectClose, EffectHold, EffectAllow, EffectWarn}
	// The sort is stable, and OPA lists a set in a fixed order.
	slices.SortStableFunc(decision.Findings, func(x, y Finding) int {
		return cmp.Or(cmp.Compare(slices.Index(order, x.Effect), slices.Index(order, y.Effect)),
			cmp.Compare(x.Rule, y.Rule), cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.Message, y.Message))
	})
	return decision, nil
}
