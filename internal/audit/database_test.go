//go:build !noserver

package audit

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/database/databasetest"
)

var databaseKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func trustDatabaseKey() Trust {
	return Trust{Keys: []ed25519.PublicKey{databaseKey.Public().(ed25519.PublicKey)}}
}

func openDatabase(tb testing.TB, name string, options Options) *Store {
	s := must(Open(name, options))
	tb.Cleanup(func() { check(tb, s.Close()) })
	return s
}

func inRepository(name string) func(*inputs.Snapshot) {
	return func(s *inputs.Snapshot) {
		s.PullRequest.Base.Repo.FullName, s.PullRequest.Head.Repo.FullName = name, name
	}
}

func problemsIn(tb testing.TB, s *Store, trust Trust) (all string) {
	for _, p := range must(archive(tb, s).Verify(tb.Context(), trust)).Problems {
		all += p.File + ": " + p.Problem + "\n"
	}
	return all
}

func pullRow(tb testing.TB, db *database.DB, repository string, number int) (row string) {
	check(tb, db.Read.QueryRowContext(tb.Context(), `SELECT coalesce((SELECT state || ' ' || verdict FROM audit_pulls
		WHERE repository = $1 AND number = $2), 'none')`, repository, number).Scan(&row))
	return row
}

func TestReplicasKeepOneChainForEachRepository(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		databasetest.Open(t, name)
		var group errgroup.Group
		for replica := range 3 {
			s := openDatabase(t, name, Options{Key: databaseKey})
			for n := range 4 {
				// All replicas record the shared one, and it is news only once.
				shared, own := entry(t, 1+n), entry(t, 10*(replica+1)+n, inRepository([]string{"acme/widgets", "Acme/Gears"}[n%2]))
				group.Go(func() error {
					records, err := s.RecordAll(t.Context(), []Entry{shared, own})
					if err != nil {
						return err
					}
					return s.Append(t.Context(), records[1], Action{Kind: "status"})
				})
			}
		}
		check(t, group.Wait())
		s := openDatabase(t, name, Options{})
		sound(t, s, 4+12+12)
		v := must(archive(t, s).Verify(t.Context(), trustDatabaseKey()))
		if len(v.Problems) > 0 || v.Checked != 28 || len(v.Chains) != 2 || v.Chains[0].Name != "acme/gears" || v.Chains[0].Records != 12 {
			t.Errorf("%+v", v)
		}
		if steps := must(s.History(t.Context(), "", 11)); len(steps) != 1 || steps[0].Pull.Repository != "Acme/Gears" || len(steps[0].Done) != 1 {
			t.Errorf("%+v", steps)
		}
		for want, narrow := range map[int]*Store{6: s.Narrow("ACME/gears"), 0: s.Narrow("acme/gears").Narrow("acme/widgets"), 16: s} {
			if steps := must(narrow.Select(t.Context(), Filter{}, nil)); len(steps) != want {
				t.Errorf("%d decisions, want %d", len(steps), want)
			}
		}
		if steps := must(s.Narrow("acme/gears").History(t.Context(), "acme/widgets", 1)); len(steps) > 0 {
			t.Error("a narrowed store shows another repository")
		}
		if _, _, err := s.Record(t.Context(), entry(t, 1, inRepository("acme/new"))); !errors.Is(err, errUnsigned) {
			t.Errorf("a writer with no key: %v", err)
		}
	})
}

func TestReadingCreatesNoDatabase(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		s := openDatabase(t, name, Options{})
		if steps, err := s.History(t.Context(), "acme/widgets", 1); err != nil || len(steps) > 0 {
			t.Error(steps, err)
		}
		for _, f := range []Filter{{}, {Number: 1}} {
			if _, err := s.Select(t.Context(), f, nil); !errors.Is(err, ErrNoStore) {
				t.Error(err)
			}
		}
		record(t, s, entry(t, 1))
		sound(t, s, 1)
	})
}

func TestVerifyFindsChangesToTheTables(t *testing.T) {
	for statement, want := range map[string]string{
		"UPDATE audit_records SET data = 'x' WHERE sequence = 2":                       "content was changed",
		"UPDATE audit_records SET verdict = 'hold' WHERE sequence = 1":                 "columns",
		"UPDATE audit_records SET repository = 'acme/hidden' WHERE sequence = 1":       "columns",
		"UPDATE audit_records SET file = 'x' WHERE sequence = 2":                       "missing",
		"UPDATE audit_chains SET repository = 'acme/other'":                            "is filed under acme/other",
		"UPDATE audit_chains SET head = NULL":                                          "the head of acme/widgets: it is missing",
		"UPDATE audit_blobs SET data = 'x'":                                            "content was changed",
		"DELETE FROM audit_records WHERE sequence = 2":                                 "missing",
		"DELETE FROM audit_blobs":                                                      "missing",
		"DELETE FROM audit_pulls; DELETE FROM audit_records; DELETE FROM audit_chains": "records were removed",
	} {
		t.Run(want, func(t *testing.T) {
			databasetest.Each(t, func(t *testing.T, name string) {
				db := databasetest.Open(t, name)
				s := InDatabase(db, Options{})
				check(t, s.Append(t.Context(), record(t, s, entry(t, 1)), Action{Kind: "status"}))
				must(db.Write.ExecContext(t.Context(), statement))
				if got := problemsIn(t, s, Trust{}); !strings.Contains(got, want) {
					t.Errorf("after %s: %s", statement, got)
				}
			})
		})
	}
}

func TestNotedRecordsVouchForEachChain(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		db := databasetest.Open(t, name)
		unsigned, signed := InDatabase(db, Options{}), InDatabase(db, Options{Key: databaseKey})
		a, b := record(t, unsigned, entry(t, 1)), record(t, unsigned, entry(t, 1, inRepository("acme/gears")))
		record(t, signed, entry(t, 2))
		trust := trustDatabaseKey()
		if trust.UnsignedUntil = []string{a.ID}; !strings.Contains(problemsIn(t, signed, trust), "gears/0/1") {
			t.Error("one chain's record excused another's")
		}
		noted := filepath.Join(t.TempDir(), "noted.txt")
		check(t, os.WriteFile(noted, fmt.Appendf(nil, "\ufefflatest: %s  x\r\n{\"latest\":%q}", a.ID, b.ID), 0o600))
		if trust.UnsignedUntil = must(ReadWholeIDs(noted)); problemsIn(t, signed, trust) != "" {
			t.Error(problemsIn(t, signed, trust))
		}
	})
}

func TestAPullRequestsRowFollowsItsRecords(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		ctx, db, now := t.Context(), databasetest.Open(t, name), example("minor-clean").Now
		s := InDatabase(db, Options{Now: func() time.Time { return now }})
		at := func(minute int) func(*inputs.Snapshot) {
			return func(s *inputs.Snapshot) {
				s.Now = s.Now.Add(time.Duration(minute) * time.Minute)
				s.PullRequest.Title += "\x00'); --"
				now = s.Now.Add(30 * time.Second)
			}
		}
		want := func(when, row string) {
			t.Helper()
			if got := pullRow(t, db, "acme/widgets", 1); got != row {
				t.Errorf("%s: %s, want %s", when, got, row)
			}
		}
		trial := entry(t, 1)
		trial.Trial = true
		record(t, s, trial)
		want("after a trial", "none")
		held := record(t, s, entry(t, 1, draft, at(10)))
		want("held", "open hold")
		record(t, s, entry(t, 1, at(5)))
		want("after older facts", "open hold")
		now = held.Time.Add(2 * time.Minute)
		check(t, s.Append(ctx, held, Action{Kind: "close"}))
		record(t, s, entry(t, 1, draft, pushed(1), at(11)))
		want("after facts from before the close", "closed hold")
		last := record(t, s, entry(t, 1, at(20)))
		want("reopened", "open merge")
		check(t, s.SetState(ctx, "Acme/Widgets", 1, "closed"))
		want("closed by a person", "closed merge")
		check(t, s.SetState(ctx, "acme/widgets", 1, "open"))
		check(t, s.Append(ctx, last, Action{Kind: ActionMerge, Error: "refused"}))
		want("after a refused merge", "open merge")
		check(t, s.Append(ctx, last, Action{Kind: ActionMerge, Commit: "abc"}))
		record(t, s, entry(t, 1, draft, at(30)))
		want("after a stale read", "merged hold")
		sound(t, s, 9)
	})
}

func TestADryRunRecordsNoDeed(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		db, e := databasetest.Open(t, name), entry(t, 1)
		e.Intents = []string{ActionMerge}
		dry := InDatabase(db, Options{DryRun: true})
		check(t, dry.Append(t.Context(), record(t, dry, e), Action{Kind: ActionMerge}))
		step := must(dry.History(t.Context(), "acme/widgets", 1))[0]
		if !step.Trial || len(step.Done)+len(step.Unknown()) > 0 || pullRow(t, db, "acme/widgets", 1) != "open merge" {
			t.Errorf("%+v", step)
		}
		// The same verdict is news once it is meant.
		if record(t, InDatabase(db, Options{}), e).Trial {
			t.Error("a live decision is a trial")
		}
	})
}

func TestImportKeepsEveryByte(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		ctx, dir := t.Context(), t.TempDir()
		source, s := must(Open(dir, Options{Key: databaseKey})), openDatabase(t, name, Options{Key: databaseKey})
		first := record(t, source, entry(t, 1))
		record(t, source, entry(t, 1, inRepository("acme/gears")))
		fork := filepath.Join(t.TempDir(), "fork")
		check(t, os.CopyFS(fork, os.DirFS(dir)))
		imports := func(from, to *Store, want Imported) {
			t.Helper()
			if got, err := to.Import(ctx, from, "", nil); err != nil || got != want {
				t.Fatalf("%+v, %v; want %+v", got, err, want)
			}
		}
		imports(source, s, Imported{2, 2})
		// The server finishes what the Action began.
		check(t, s.Append(ctx, first, Action{Kind: ActionMerge, Commit: "abc"}))
		last := record(t, source, entry(t, 2))
		imports(source, s, Imported{3, 1})
		imports(source, s, Imported{3, 0})

		moved := openDatabase(t, databasetest.New(t, database.SQLite), Options{})
		imports(s, moved, Imported{4, 4})
		trust := trustDatabaseKey()
		trust.Contains = []string{last.ID}
		for _, s := range []*Store{s, moved} {
			sound(t, s, 4)
			steps := must(s.Select(ctx, Filter{Repository: "acme/widgets"}, nil))
			if _, merged := steps[0].Merge(); !merged || len(steps) != 2 || problemsIn(t, s, trust) != "" {
				t.Errorf("%+v\n%s", steps, problemsIn(t, s, trust))
			}
		}

		other := must(Open(fork, Options{Key: databaseKey}))
		r := record(t, other, entry(t, 3))
		if _, err := s.Import(ctx, other, "", nil); !errors.Is(err, errDiverged) {
			t.Errorf("a fork: %v", err)
		}
		check(t, os.Remove(filepath.Join(fork, r.Facts)))
		if _, err := s.Import(ctx, other, "", nil); err == nil || !strings.Contains(err.Error(), "does not verify") {
			t.Errorf("a damaged store: %v", err)
		}
		sound(t, s, 4)
	})
}

func TestRecordsFollowARenamedRepository(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		ctx, db := t.Context(), databasetest.Open(t, name)
		s, branch := InDatabase(db, Options{Key: databaseKey}), must(Open(t.TempDir(), Options{Key: databaseKey}))
		record(t, branch, entry(t, 7, inRepository("acme/prototype")))
		must(s.Import(ctx, branch, "acme/widgets", nil))
		record(t, s, entry(t, 1))
		record(t, s, entry(t, 2))
		// An event under the new name may come before the one that announces it.
		record(t, s, entry(t, 2, draft, later, inRepository("acme/gears")))
		for range 2 {
			check(t, s.Rename(ctx, "acme/widgets", "Acme/Gears"))
		}
		check(t, s.Append(ctx, must(s.History(ctx, "acme/gears", 1))[0].Record, Action{Kind: ActionMerge}))
		record(t, s, entry(t, 1, draft)) // a new repository takes the old name
		sound(t, s, 6)
		rows := []string{pullRow(t, db, "acme/gears", 1), pullRow(t, db, "acme/gears", 2), pullRow(t, db, "acme/gears", 7), pullRow(t, db, "acme/widgets", 1)}
		if got := strings.Join(rows, ", "); got != "merged merge, open hold, open merge, open hold" {
			t.Error(got)
		}

		whole := archive(t, s.Narrow("acme/gears"))
		steps, files := must(whole.Steps(ctx)), fstest.MapFS{}
		excerpt := must(whole.WriteExcerpt(steps, nil, func(name string, data []byte) error {
			files[name] = &fstest.MapFile{Data: data}
			return nil
		}))
		part := must(ReadExcerpt(files, excerpt))
		if v := must(part.Verify(ctx, trustDatabaseKey())); len(v.Problems) > 0 || v.Records != 5 {
			t.Errorf("%+v", v)
		}
		if got := (Filter{Repository: "acme/gears"}).apply(must(part.Steps(ctx))); len(got) != 4 {
			t.Errorf("%d decisions in the excerpt", len(got))
		}
		delete(files, steps[0].File)
		if v := must(must(ReadExcerpt(files, excerpt)).Verify(ctx, Trust{})); len(v.Problems) == 0 {
			t.Error("an excerpt that lacks a record verifies")
		}
	})
}

func TestRecordsOfAnImportedSharedStoreFollowARename(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, name string) {
		ctx := t.Context()
		s, shared := InDatabase(databasetest.Open(t, name), Options{Key: databaseKey}), must(Open(t.TempDir(), Options{Key: databaseKey}))
		record(t, shared, entry(t, 1))
		record(t, shared, entry(t, 1, inRepository("acme/other")))
		must(s.Import(ctx, shared, "", nil))
		check(t, s.Rename(ctx, "acme/widgets", "acme/gears"))
		for repository, want := range map[string]int{"acme/widgets": 0, "acme/gears": 1, "acme/other": 1} {
			if got := must(s.History(ctx, repository, 1)); len(got) != want {
				t.Errorf("%s has %d decisions, want %d", repository, len(got), want)
			}
		}
		sound(t, s, 2)
	})
}

func TestAMistypedAddressIsNoDirectory(t *testing.T) {
	if _, err := Open("postgress://me:hunter2@db/regate", Options{}); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}

func BenchmarkRecordInDatabase(b *testing.B) {
	for _, kind := range databasetest.Kinds {
		b.Run(string(kind), func(b *testing.B) {
			s, e := InDatabase(databasetest.Open(b, databasetest.New(b, kind)), Options{Key: databaseKey}), entry(b, 1)
			for b.Loop() {
				e.Input.PR.Number++
				record(b, s, e)
			}
		})
	}
}
