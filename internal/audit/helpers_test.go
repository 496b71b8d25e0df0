package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/longtest"
)

func TestMain(m *testing.M) { longtest.Main(m) }

var builtin = sync.OnceValues(func() (*engine.Engine, error) { return engine.Load(engine.Source{}) })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func example(name string) *inputs.Snapshot {
	return must(inputs.ParseSnapshot(name, must(os.ReadFile(filepath.Join("../../testdata/examples", name+".json")))))
}

// entry decides a safe update, as the pull request of that number, after the edits.
func entry(tb testing.TB, number int, edits ...func(*inputs.Snapshot)) Entry {
	tb.Helper()
	snapshot := example("minor-clean")
	snapshot.PullRequest.Number, snapshot.PullRequest.Base.Repo.FullName, snapshot.PullRequest.Head.Repo.FullName = number, "acme/widgets", "acme/widgets"
	for _, edit := range edits {
		edit(snapshot)
	}
	return decided(tb, must(builtin()), snapshot)
}

func decided(tb testing.TB, policy *engine.Engine, snapshot *inputs.Snapshot) Entry {
	tb.Helper()
	input := inputs.Build(snapshot, policy.InputOptions())
	return Entry{Snapshot: snapshot, Input: input, Engine: policy, Decision: must(policy.Decide(tb.Context(), input))}
}

func draft(s *inputs.Snapshot) { s.PullRequest.Draft = true }
func later(s *inputs.Snapshot) { s.Now = s.Now.Add(time.Hour) }

func pushed(n int) func(*inputs.Snapshot) {
	return func(s *inputs.Snapshot) { s.PullRequest.Head.SHA = fmt.Sprintf("%040x", n) }
}

func record(tb testing.TB, s *Store, e Entry) Record {
	tb.Helper()
	r, added, err := s.Record(tb.Context(), e)
	if err != nil || !added {
		tb.Fatalf("Record: added %t, error %v", added, err)
	}
	return r
}

func archive(tb testing.TB, s *Store) *Archive {
	tb.Helper()
	a := must(s.Archive(tb.Context()))
	tb.Cleanup(a.Close)
	return a
}

// sound fails unless the store verifies and replays, with that many records.
func sound(tb testing.TB, s *Store, records int) {
	tb.Helper()
	a := archive(tb, s)
	if v := must(a.Verify(tb.Context(), Trust{})); len(v.Problems) > 0 || v.Records != records {
		tb.Fatalf("want %d sound records, got %+v", records, v)
	}
	must(a.Replay(tb.Context(), func(r Replayed) { tb.Errorf("does not replay: %+v", r) }))
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
