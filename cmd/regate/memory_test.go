package main

import (
	"context"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/regate-dev/regate/internal/limit"
)

func TestARuleThatKeepsGrowingHolds(t *testing.T) {
	policy := t.TempDir() + "/grow.rego"
	rule := "package regate.rules.team.grow\n" + `hold contains "x" if count([sprintf("%99999d", [i]) | some i in numbers.range(1, 99999)]) > 0`
	if err := os.WriteFile(policy, []byte(rule), 0o600); err != nil {
		t.Fatal(err)
	}
	heap := &heapWatch{maxGrowth: 64 << 20, heapSize: heapSize}
	var out strings.Builder
	code := run(limit.WithWatch(t.Context(), heap.watch), []string{"eval", "--policy", policy, root + "/testdata/examples/minor-clean.json"}, nil, &out, &out)
	if code != exitHold || !strings.Contains(out.String(), "it took over 64 MiB") {
		t.Errorf("exit code %d:\n%s", code, &out)
	}
}

func TestTheHeapWatchStopsOnlyTheOldestEvaluation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var size atomic.Uint64
		ctx := limit.WithWatch(t.Context(), (&heapWatch{maxGrowth: 100, heapSize: size.Load}).watch)
		older, endOlder := limit.Watched(ctx)
		time.Sleep(time.Second)
		newer, endNewer := limit.Watched(ctx)
		defer endNewer()
		time.Sleep(time.Second)

		size.Store(101)
		time.Sleep(time.Second)
		if older.Err() == nil || newer.Err() != nil {
			t.Errorf("with the heap grown: older %v, newer %v", context.Cause(older), context.Cause(newer))
		}
		size.Store(0)
		endOlder()
		time.Sleep(time.Second)
		if newer.Err() != nil {
			t.Errorf("with the memory freed: %v", context.Cause(newer))
		}
		size.Store(101)
		time.Sleep(time.Second)
		if newer.Err() == nil {
			t.Error("a second runaway goes on")
		}
	})
}
