//go:build !noserver

package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/text"
)

// childVariable is set in the environment of a policy's process.
const childVariable = "REGATE_SANDBOX_CHILD"

// init takes the place of main in a policy's process. So each program that can
// start one can also be one: regate, the demo, and the tests of either.
func init() {
	if os.Getenv(childVariable) != "" {
		exit(serve(json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)))
	}
}

// exit tells the parent why the process ends.
func exit(why error) {
	fmt.Fprintln(os.Stderr, why)
	os.Exit(1)
}

func serve(in *json.Decoder, out *json.Encoder) error {
	var first opening
	if err := in.Decode(&first); err != nil {
		return err
	}
	go func() { exit(watch(first.Limits)) }()
	policy, err := engine.Load(first.Source)
	if err = errors.Join(err, out.Encode(answerOf(engine.Decision{}, err))); err != nil {
		return err
	}
	for {
		var snapshot []byte
		if err := in.Decode(&snapshot); err != nil {
			return err
		}
		overdue := time.AfterFunc(first.Limits.Decision, func() {
			exit(fmt.Errorf("one decision took over %v; look for a loop inside a loop", first.Limits.Decision))
		})
		decided := answerOf(decide(policy, snapshot))
		overdue.Stop()
		if err := out.Encode(decided); err != nil {
			return err
		}
	}
}

func decide(policy *engine.Engine, stored []byte) (engine.Decision, error) {
	snapshot, err := inputs.ParseSnapshot("its snapshot", stored)
	if err != nil {
		return engine.Decision{}, err
	}
	return policy.Decide(context.Background(), inputs.Build(snapshot, policy.InputOptions()))
}

// These bound an answer, which the parent keeps.
const (
	findingsPerRule = 3
	maxMessage      = 300
	maxError        = 4000
)

func answerOf(decision engine.Decision, err error) answer {
	if err != nil {
		return answer{Error: text.Shorten(err.Error(), maxError)}
	}
	short := engine.Decision{Verdict: decision.Verdict, AutoMerge: decision.AutoMerge}
	seen := map[string]int{}
	for _, f := range decision.Findings {
		kind := fmt.Sprint(f.Rule, " ", f.Effect, f.Auto)
		if seen[kind]++; seen[kind] <= findingsPerRule {
			length := maxMessage
			if f.Rule == "pr.broken_policy" { // its message is a rule's error
				length = maxError
			}
			short.Findings = append(short.Findings, engine.Finding{Rule: f.Rule, Effect: f.Effect, Auto: f.Auto, Message: text.Shorten(f.Message, length)})
		}
	}
	return answer{Decision: short}
}

// watch returns once the process has gone over a limit.
func watch(limits Limits) error {
	// Garbage is collected well before it would count.
	debug.SetMemoryLimit(int64(limits.Memory / 4 * 3))
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for start := time.Now(); time.Since(start) < limits.Time; time.Sleep(10 * time.Millisecond) {
		if metrics.Read(heap); heap[0].Value.Uint64() > limits.Memory {
			return fmt.Errorf("it took over %d MiB of memory; look for a list or a text that keeps growing", limits.Memory>>20)
		}
	}
	return fmt.Errorf("it ran for over %v; make the rules smaller", limits.Time)
}
