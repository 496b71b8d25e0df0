//go:build !noserver

package sandbox

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/subset"
)

var roomy = Limits{Memory: 128 << 20, Time: time.Hour, Decision: time.Hour}

func source(rule string) engine.Source {
	return engine.Source{Policies: []engine.File{{Name: ".github/regate/a.rego", Text: "package regate.rules.team.a\n\n" + rule}}}
}

func load(t *testing.T, rule string) (_ *Policy, snapshot []byte) {
	t.Helper()
	snapshot, err := os.ReadFile("../../../testdata/examples/minor-clean.json")
	if err != nil {
		t.Fatal(err)
	}
	policy, err := Load(t.Context(), source(rule), roomy)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(policy.Close)
	return policy, snapshot
}

func TestADecisionComesBackShortened(t *testing.T) {
	policy, snapshot := load(t, `hold contains sprintf("%d %0999d", [n, input.pr.number]) if some n in numbers.range(1, 50)`)
	if _, err := policy.Decide(t.Context(), []byte("{")); err == nil || errors.Is(err, ErrStopped) {
		t.Errorf("a damaged snapshot gives %v", err)
	}
	decision, err := policy.Decide(t.Context(), snapshot)
	own := subset.Where(decision.Findings, func(f engine.Finding) bool { return f.Rule == "team.a" })
	if err != nil || decision.Verdict != engine.VerdictHold || len(own) != findingsPerRule || len([]rune(own[0].Message)) > maxMessage {
		t.Errorf("got %+v, %v", decision, err)
	}
}

func TestALoadErrorNamesItsPlace(t *testing.T) {
	_, err := Load(t.Context(), source(`hold contains input.pr.titel`), roomy)
	if why, _ := errors.AsType[LoadError](err); !strings.Contains(string(why), "a.rego:3") {
		t.Errorf("got %v", err)
	}
}

func TestOneCallThatTakesTooMuchMemoryEndsOnlyTheProcess(t *testing.T) {
	policy, snapshot := load(t, `zeros := sprintf("%020000d", [input.pr.number])`+"\n\n"+`hold contains upper(replace(zeros, "0", zeros))`)
	for range 2 {
		if _, err := policy.Decide(t.Context(), snapshot); !errors.Is(err, ErrStopped) || !strings.Contains(err.Error(), "over 128 MiB") {
			t.Errorf("got %v", err)
		}
	}
}

func TestLoadingEnds(t *testing.T) {
	slow := source(strings.Repeat("hold contains input.pr.title if input.pr.draft\n", 20_000))
	if _, err := Load(t.Context(), slow, Limits{Memory: roomy.Memory, Time: time.Nanosecond}); !errors.Is(err, ErrStopped) || !strings.Contains(err.Error(), "ran for over") {
		t.Errorf("at the limit of time: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, slow, roomy); !errors.Is(err, context.Canceled) {
		t.Errorf("once the visitor has gone: %v", err)
	}
}
