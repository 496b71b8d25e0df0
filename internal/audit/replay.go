package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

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
	decisions, err := a.decisions()
	if err != nil {
		return 0, err
	}
	engines := &engines{archive: a}
	err = a.each(ctx, decisions, func(l link) func() {
		result := a.replay(ctx, l, engines)
		if result.Err == nil && sameDecision(result.Record.Decision, result.Decision) {
			return func() {}
		}
		return func() { differs(result) }
	})
	return len(decisions), cmp.Or(err, a.whole())
}

func (a *Archive) replay(ctx context.Context, l link, engines *engines) (result Replayed) {
	var err error
	if result.Record, _, err = a.record(l); err != nil {
		return Replayed{Record: Record{ID: l.id, File: l.file}, Err: fmt.Errorf("%s: %w", l.file, err)}
	}
	var policy *engine.Engine
	var facts Facts
	if policy, result.Err = engines.of(result.Record); result.Err != nil {
		return result
	}
	if facts, result.Err = a.facts(result.Record); result.Err != nil {
		return result
	}
	if ranOutOfTime(result.Record.Decision) {
		result.Decision = result.Record.Decision
	} else {
		result.Decision, result.Err = policy.Replay(ctx, facts.Input)
	}
	return result
}

// ranOutOfTime is true of the one hold that depends on the machine, and so cannot be replayed.
func ranOutOfTime(d engine.Decision) bool {
	return d.Verdict == engine.VerdictHold && !d.AutoMerge && len(d.Findings) == 1 && d.Findings[0].Message == limit.OutOfTime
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
	return without(r.Record.Decision.Findings, r.Decision.Findings, findingKey), without(r.Decision.Findings, r.Record.Decision.Findings, findingKey)
}

func without(these, those []engine.Finding, key func(engine.Finding) string) []engine.Finding {
	known := map[string]bool{}
	for _, f := range those {
		known[key(f)] = true
	}
	return slices.DeleteFunc(append([]engine.Finding{}, these...), func(f engine.Finding) bool { return known[key(f)] })
}

// keptEngines bounds memory. Policies follow each other in time, so few are in use at once.
const keptEngines = 16

// engines compiles each stored policy once while it is in use.
type engines struct {
	archive *Archive
	mu      sync.Mutex
	recent  []compiled // the latest last
}

type compiled struct {
	file string
	get  func() (*engine.Engine, error)
}

func (e *engines) of(r Record) (*engine.Engine, error) {
	found := compiled{r.Policy, sync.OnceValues(func() (*engine.Engine, error) {
		bundle, err := e.archive.bundle(r)
		if err != nil {
			return nil, err
		}
		return engine.Restore(bundle)
	})}
	e.mu.Lock()
	if i := slices.IndexFunc(e.recent, func(c compiled) bool { return c.file == r.Policy }); i >= 0 {
		found = e.recent[i]
		e.recent = slices.Delete(e.recent, i, i+1)
	}
	e.recent = append(slices.Delete(e.recent, 0, max(0, len(e.recent)+1-keptEngines)), found)
	e.mu.Unlock()
	return found.get()
}
