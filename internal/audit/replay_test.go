package audit

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/limit"
)

func withSettings(yaml string) *engine.Engine {
	return must(engine.Load(engine.Source{Settings: []engine.File{{Name: "regate.yml", Text: yaml}}}))
}

func TestReplayUsesEachRecordsOwnPolicy(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	broken := must(engine.Fallback(engine.Source{}, os.ErrInvalid))
	policies := []*engine.Engine{must(builtin()), broken, withSettings("deps: {auto_merge: []}")}
	for _, policy := range append(policies, policies[0]) {
		record(t, s, decided(t, policy, example("minor-clean")))
	}
	sound(t, s, len(policies)+1)
}

func TestFewEnginesAreKept(t *testing.T) {
	s, _ := filled(t, nil)
	e := newEngineCache(archive(t, s))
	inUse := must(s.History(t.Context(), "", 8))[0].Record
	first := must(e.of(inUse))
	for i := range 2 * keptEngines {
		if _, err := e.of(Record{Policy: fmt.Sprint(i)}); err == nil || must(e.of(inUse)) != first {
			t.Fatalf("after %d others: %v", i, err)
		}
	}
	if e.recent.Len() != keptEngines {
		t.Errorf("%d engines are kept", e.recent.Len())
	}
}

func TestReplayReportsAnyDifference(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	for i, falsify := range []func(*engine.Decision){
		func(d *engine.Decision) { d.Verdict = engine.VerdictHold },
		func(d *engine.Decision) { d.AutoMerge = false },
		func(d *engine.Decision) { d.Findings[0].Message = "trust me" },
		func(d *engine.Decision) { d.Findings = nil },
	} {
		e := entry(t, i+1)
		falsify(&e.Decision)
		record(t, s, e)
	}
	check(t, os.Remove(directory(s.name).path(record(t, s, entry(t, 5)).Facts)))
	record(t, s, entry(t, 6))
	var got string
	total := must(archive(t, s).Replay(t.Context(), func(r Replayed) { got += fmt.Sprintf("%d %t, ", r.Record.Pull.Number, r.Err != nil) }))
	if total != 6 || got != "1 false, 2 false, 3 false, 4 false, 5 true, " {
		t.Errorf("of %d: %s", total, got)
	}
}

func TestAHoldForLackOfTimeIsNotReplayed(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	for number, verdict := range []engine.Verdict{engine.VerdictHold, engine.VerdictMerge} {
		e := entry(t, number+1)
		e.Decision.Verdict, e.Decision.AutoMerge = verdict, false
		e.Decision.Findings = []engine.Finding{{Rule: "pr.broken_policy", Effect: engine.EffectHold, Message: limit.OutOfTime}}
		record(t, s, e)
	}
	var differing []engine.Verdict
	_, err := archive(t, s).Replay(t.Context(), func(r Replayed) { differing = append(differing, r.Record.Decision.Verdict) })
	if err != nil || !slices.Equal(differing, []engine.Verdict{engine.VerdictMerge}) {
		t.Errorf("%v differ, %v", differing, err)
	}
}

func TestBacktestRebuildsTheInput(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	// The stored Input has no updates, since this bot was not trusted then.
	for number := 1; number <= 3; number++ {
		snapshot := entry(t, number, func(s *inputs.Snapshot) { s.PullRequest.Draft = number == 2 }).Snapshot
		record(t, s, decided(t, withSettings("deps: {bots: []}"), snapshot))
	}
	var calls int
	all := must(s.Backtest(t.Context(), must(builtin()), Bounds{}, func(int, int) { calls++ }))
	if all.Tried != 3 || calls != 3 || len(all.Changes) != 2 || all.Changes[0].Record.Pull.Number != 1 {
		t.Fatalf("%d calls, %+v", calls, all)
	}
	if lost, gained := all.Changes[0].Difference(); len(lost) != 1 || lost[0].Rule != "reviews.required" || len(gained) != 1 || gained[0].Rule != "deps.safe" {
		t.Errorf("lost %v, gained %v", lost, gained)
	}
	newest := must(s.Backtest(t.Context(), must(builtin()), Bounds{Decisions: 2}, nil))
	if newest.Tried != 2 || newest.Total != 3 || len(newest.Changes) != 1 || newest.Changes[0].Record.Pull.Number != 3 {
		t.Errorf("the newest two: %+v", newest)
	}
}

func TestBacktestStopsAnEndlessRule(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	record(t, s, entry(t, 7))
	slow := must(engine.Load(engine.Source{Policies: []engine.File{{Name: "slow.rego", Text: `package regate.rules.team.slow

hold contains "never" if {
	some x in numbers.range(1, 30000)
	some y in numbers.range(1, 30000)
	x + y < 0
}`}}}))
	result := must(s.Backtest(t.Context(), slow, Bounds{Time: 50 * time.Millisecond}, nil))
	if !result.OutOfTime || result.Tried+len(result.Changes)+len(result.Failures) > 0 {
		t.Errorf("%+v", result)
	}
}
