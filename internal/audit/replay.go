package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/limit"
)

// Replayed is a decision that did not come out as it was recorded.
type Replayed struct {
	Record Record
	// Decision is the new one, unless Err says why there is none.
	Decision engine.Decision
	Err      error
}

// Replay decides each stored Input again with its stored policy, reports each
// that differs in anything, and returns how many there were in all.
func (a *Archive) Replay(ctx context.Context, differs func(Replayed)) (int, error) {
	decisions, err := a.decisionsWithFacts()
	if err != nil {
		return 0, err
	}
	engines := newEngineCache(a)
	err = a.each(ctx, decisions, func(l link) func() {
		result := a.replay(ctx, l, engines)
		if result.Err == nil && sameDecision(result.Record.Decision, result.Decision) {
			return func() {}
		}
		return func() { differs(result) }
	})
	return len(decisions), cmp.Or(err, a.checkComplete())
}

func (a *Archive) replay(ctx context.Context, l link, engines *engineCache) Replayed {
	r, _, err := a.record(l)
	if err != nil {
		return Replayed{Record: Record{ID: l.id, File: l.file}, Err: fmt.Errorf("%s: %w", l.file, err)}
	}
	policy, err := engines.of(r)
	if err != nil {
		return Replayed{Record: r, Err: err}
	}
	facts, err := readFacts(a.read, r)
	if err != nil {
		return Replayed{Record: r, Err: err}
	}
	if ranOutOfTime(r.Decision) {
		return Replayed{Record: r, Decision: r.Decision}
	}
	decision, err := policy.Replay(ctx, facts.Input)
	return Replayed{r, decision, err}
}

// ranOutOfTime is true of the one hold that depends on the machine, and so cannot be replayed.
func ranOutOfTime(d engine.Decision) bool {
	if d.Verdict != engine.VerdictHold || d.AutoMerge || len(d.Findings) != 1 {
		return false
	}
	only := engine.Finding{Rule: "pr.broken_policy", Effect: engine.EffectHold, Message: limit.OutOfTime, Remedy: d.Findings[0].Remedy}
	return reflect.DeepEqual(d.Findings[0], only)
}

// sameDecision leaves out the digest, which a release may compute otherwise,
// and the findings' order, which masking a token may change.
func sameDecision(x, y engine.Decision) bool {
	return x.Verdict == y.Verdict && x.AutoMerge == y.AutoMerge && x.Repository == y.Repository && x.Number == y.Number &&
		x.HeadSHA == y.HeadSHA && slices.Equal(findingKeys(x), findingKeys(y))
}

func findingKeys(d engine.Decision) []string {
	keys := make([]string, len(d.Findings))
	for i, f := range d.Findings {
		keys[i] = findingKey(f)
	}
	slices.Sort(keys)
	return keys
}

func findingKey(f engine.Finding) string {
	data, _ := json.Marshal(f) // it was read from JSON
	return string(data)
}

// Difference returns the findings that only the record has, and those that only
// the new decision has.
func (r Replayed) Difference() (lost, gained []engine.Finding) {
	return diffFindings(r.Record.Decision, r.Decision, findingKey)
}

// diffFindings returns the findings whose key only one of the decisions has. Neither list is nil.
func diffFindings(before, after engine.Decision, key func(engine.Finding) string) (lost, gained []engine.Finding) {
	onlyIn := func(these, others []engine.Finding) []engine.Finding {
		known := map[string]bool{}
		for _, f := range others {
			known[key(f)] = true
		}
		return slices.DeleteFunc(append([]engine.Finding{}, these...), func(f engine.Finding) bool { return known[key(f)] })
	}
	return onlyIn(before.Findings, after.Findings), onlyIn(after.Findings, before.Findings)
}

// keptEngines bounds memory. Policies follow each other in time, so few are in use at once.
const keptEngines = 16

// engineCache compiles each stored policy once while it is in use.
type engineCache struct {
	archive *Archive
	recent  *lru.Cache[string, func() (*engine.Engine, error)] // by file
}

func newEngineCache(a *Archive) *engineCache {
	recent, _ := lru.New[string, func() (*engine.Engine, error)](keptEngines) // it fails only for a size below 1
	return &engineCache{a, recent}
}

// of returns the policy that made a decision.
func (e *engineCache) of(r Record) (*engine.Engine, error) {
	compile := sync.OnceValues(func() (*engine.Engine, error) {
		bundle, err := readPolicy(e.archive.read, r)
		if err != nil {
			return nil, err
		}
		return engine.Restore(bundle)
	})
	if earlier, found, _ := e.recent.PeekOrAdd(r.Policy, compile); found {
		e.recent.Get(r.Policy) // marks it as used
		return earlier()
	}
	return compile()
}
