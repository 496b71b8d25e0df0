package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/regate-dev/regate/inputs"
)

// BatchResult is what the policy makes of a staging commit of the merge queue.
type BatchResult struct {
	// Outcome is passed, failed, cancelled, timed_out, no_ci, unreported or pending.
	Outcome string `json:"outcome"`
	Why     string `json:"why,omitzero"`
	URL     string `json:"url,omitzero"`
	// Until is when time alone will let it pass, if it will.
	Until time.Time `json:"until,omitzero"`
}

// JudgeBatch judges a commit by its checks alone. Of the Input it reads now,
// checks, required_checks, unknown and pr.pushed_at. headChecks are those that
// succeeded on the members' heads; their name, kind and workflow count.
func (e *Engine) JudgeBatch(ctx context.Context, input *inputs.Input, headChecks []inputs.Check) (result BatchResult, err error) {
	query := ast.MustParseBody("data.regate.batch.result with data.regate.batch.head_checks as []")
	if len(headChecks) > 0 {
		query[0].With[0].Value = toTerm(reflect.ValueOf(headChecks))
	}
	results, err := rego.New(
		rego.ParsedQuery(query), rego.Compiler(e.compiler), rego.Store(e.store),
		rego.StrictBuiltinErrors(true), rego.ParsedInput(toTerm(reflect.ValueOf(input)).Value),
	).Eval(ctx)
	if err != nil {
		return result, fmt.Errorf("judge the batch: %w", explainErrors(err))
	}
	if len(results) != 1 {
		return result, errors.New("data.regate.batch.result is undefined")
	}
	data, err := json.Marshal(results[0].Expressions[0].Value)
	if err == nil {
		err = json.Unmarshal(data, &result)
	}
	return result, err
}
