package audit

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
)

func entries(tb testing.TB, count int) (list []Entry) {
	for i := range count {
		list = append(list, entry(tb, i+1))
	}
	return list
}

func statuses(records []Record) (outcomes []Outcome) {
	for _, r := range records {
		outcomes = append(outcomes, Outcome{For: r, Actions: []Action{{Kind: "status"}}})
	}
	return outcomes
}

func TestABatchAddsOnlyNewsInOrder(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		known := record(t, open(), entry(t, 2))
		trial := entry(t, 3)
		trial.Trial = true
		records := must(open().RecordAll(t.Context(), append(entries(t, 6), entry(t, 1, later), entry(t, 1, draft), trial)))
		var sequences []int
		for _, r := range records {
			sequences = append(sequences, r.Sequence)
		}
		if !slices.Equal(sequences, []int{2, 1, 3, 4, 5, 6, 2, 7, 8}) || records[1].ID != known.ID || !records[8].Trial {
			t.Fatalf("sequences %v of %+v", sequences, records)
		}
		check(t, open().AppendAll(t.Context(), append(statuses(records[:2]), Outcome{For: records[2]})))
		if err := open().AppendAll(t.Context(), statuses([]Record{records[3], {}})); err == nil {
			t.Error("actions without a decision were taken")
		}
		sound(t, open(), 10)
	})
}

func TestABatchCostsFewRequests(t *testing.T) {
	for _, count := range []int{10, longtest.Size(30, 200)} {
		srv, _ := server(t)
		batch := entries(t, count)
		var records []Record
		for _, step := range []struct {
			name     string
			requests int
			do       func()
		}{
			{"starting the branch", 5, func() { records = must(onBranch(srv).RecordAll(t.Context(), batch)) }},
			{"the actions", 2, func() { check(t, onBranch(srv).AppendAll(t.Context(), statuses(records))) }},
			{"no news", 2, func() { must(onBranch(srv).RecordAll(t.Context(), batch)) }},
			{"nothing", 0, func() { must(onBranch(srv).RecordAll(t.Context(), nil)) }},
		} {
			srv.ClearLog()
			if step.do(); len(srv.Requests()) != step.requests {
				t.Errorf("%s, for %d pull requests, took %v", step.name, count, srv.Requests())
			}
		}
		sound(t, onBranch(srv), 2*count)
	}
}

func TestABatchOnABranchLandsOnceOrNotAtAll(t *testing.T) {
	srv, _ := server(t)
	srv.Fail(githubtest.Fault{Match: "mutation Commit", Times: maxFaults + 1})
	if _, err := onBranch(srv).RecordAll(t.Context(), entries(t, 6)); err == nil {
		t.Fatal("no error in an outage")
	}
	sound(t, onBranch(srv), 0)
	srv.Fail(githubtest.Fault{Match: "mutation Commit", After: true, Drop: true})
	records := must(onBranch(srv).RecordAll(t.Context(), entries(t, 6)))
	srv.Fail(githubtest.Fault{Match: "mutation Commit", After: true, Drop: true})
	check(t, onBranch(srv).AppendAll(t.Context(), statuses(records)))
	sound(t, onBranch(srv), 12)
}

func TestALargeChangeKeepsItsRecordsInTheLastCommit(t *testing.T) {
	large := make([]byte, maxCommitBytes*2/5)
	c := change{head: []byte("h"), records: []file{{"r1", []byte("1")}, {"r2", []byte("2")}}}
	for _, name := range strings.Fields("a b c d e") {
		c.blobs = append(c.blobs, file{name, large})
	}
	commits := must(c.commits())
	if last := commits[len(commits)-1]; len(commits) != 3 || len(commits[0])+len(commits[1]) != 3 || len(last) != 5 || last["r1"] == nil || last[headFile] == nil {
		t.Errorf("%d commits, the last with %d files", len(commits), len(last))
	}
	c.blobs = []file{{"facts", make([]byte, maxCommitBytes+1)}}
	if _, err := c.commits(); err == nil || !strings.Contains(err.Error(), "facts would have 20 MiB") {
		t.Errorf("too large a file: %v", err)
	}
}

func TestABatchOnDiskMayStopAtAnyStep(t *testing.T) {
	for _, earlier := range longtest.Sample(t, 2, 1) {
		for taken, total := 0, 1; taken <= total; taken++ {
			s := must(Open(t.TempDir(), Options{}))
			dir := directory(s.name)
			must(s.RecordAll(t.Context(), entries(t, earlier)))
			var additions []addition
			for _, number := range []int{7, 8, 9} {
				additions = append(additions, must(s.decisionAddition(entry(t, number))))
			}
			check(t, dir.update(t.Context(), prefetch{}, func(v view) (*change, error) {
				c, _, err := s.planChange(t.Context(), v, additions)
				total = len(c.diskSteps())
				for _, f := range c.diskSteps()[:taken] {
					check(t, dir.put(f))
				}
				return nil, err
			}))
			landed := taken / total
			sound(t, s, earlier+3*landed)
			if steps := must(s.History(t.Context(), "acme/widgets", 7)); len(steps) != landed {
				t.Errorf("after %d of %d steps, the history has %d decisions", taken, total, len(steps))
			}
			record(t, s, entry(t, 10))
			sound(t, s, earlier+3*landed+1)
		}
	}
}

func TestAnEmptiedStoreTakesNoWrites(t *testing.T) {
	refuses := func(s *Store) {
		t.Helper()
		if _, _, err := s.Record(t.Context(), entry(t, 8)); err == nil || !strings.Contains(err.Error(), "LATEST: it is missing") {
			t.Errorf("%s: %v", s, err)
		}
		if found := problems(t, s, Trust{}); !strings.Contains(found, "LATEST: it is missing") {
			t.Errorf("%s verifies: %q", s, found)
		}
	}
	key, _ := testKey(1)
	s, _ := filled(t, key)
	check(t, errors.Join(os.RemoveAll(directory(s.name).path(pullsFolder)), os.Remove(directory(s.name).path(headFile))))
	refuses(s)

	srv, repo := server(t)
	r := record(t, onBranch(srv), entry(t, 7))
	repo.Commit(Branch, githubtest.Commit{Files: githubtest.Files{r.File: githubtest.Deleted, r.Facts: githubtest.Deleted, headFile: githubtest.Deleted}})
	refuses(onBranch(srv))
}

func TestWaitingForAnotherWriterCanBeCancelled(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		s, e := open(), entry(t, 7)
		check(t, s.backend.update(t.Context(), prefetch{}, func(view) (*change, error) {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			defer cancel()
			if _, _, err := s.Record(ctx, e); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("error: %v", err)
			}
			return nil, nil
		}))
		record(t, s, e)
	})
}

// BenchmarkTwentyRuns counts the requests of twenty stores that each record a
// decision and then its actions, all at once. Each request takes 50 ms, so that they overlap,
// and each client spaces its writes by the real clock.
func BenchmarkTwentyRuns(b *testing.B) {
	requests := 0
	for b.Loop() {
		srv, _ := server(b)
		record(b, onBranch(srv), entry(b, 99))
		srv.ClearLog()
		srv.Before(func(githubtest.Request) { time.Sleep(50 * time.Millisecond) })
		var runs sync.WaitGroup
		for _, e := range entries(b, 20) {
			options := srv.Options(srv.ActionsToken())
			options.Now, options.Sleep = nil, nil
			s := must(Open("github:acme/widgets", Options{Client: must(github.New(options))}))
			runs.Go(func() {
				r, _, err := s.Record(b.Context(), e)
				if err = errors.Join(err, s.Append(b.Context(), r, Action{Kind: "status"})); err != nil {
					b.Error(err)
				}
			})
		}
		runs.Wait()
		requests += len(srv.Requests())
	}
	b.ReportMetric(float64(requests)/float64(b.N), "requests")
}
