package audit

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/longtest"
)

// TestAWriteMayStopAtAnyStep takes a write's steps one by one, as a kill leaves them.
func TestAWriteMayStopAtAnyStep(t *testing.T) {
	for earlier := range 2 {
		filled := func() *Store {
			s := must(Open(t.TempDir(), Options{Now: func() time.Time { return time.Unix(0, 0) }}))
			lock, _, err := directory(s.name).lock(t.Context())
			check(t, err)
			check(t, lock.Close())
			for range earlier {
				record(t, s, entry(t, 1))
			}
			return s
		}
		model := filled()
		r, a := record(t, model, entry(t, 7)), archive(t, model)
		steps := []file{{nextHeadFile, a.ends[headFile]}, {r.Policy, must(a.read(r.Policy))}, {r.Facts, must(a.read(r.Facts))}, {r.File, must(a.read(r.File))}}
		for _, taken := range longtest.Sample(t, len(steps)+1, 2) {
			s := filled()
			dir := directory(s.name)
			for _, f := range steps[:taken] {
				check(t, dir.put(f))
			}
			check(t, os.WriteFile(dir.path(partialFile), []byte("half a fi"), 0o600))
			whole := earlier + taken/len(steps)
			sound(t, s, whole)
			record(t, s, entry(t, 8))
			sound(t, s, whole+1)
		}
	}
}

func TestKilledWritersLoseNothing(t *testing.T) {
	const variable = "REGATE_TEST_WRITE_TO"
	if dir := os.Getenv(variable); dir != "" {
		s := must(Open(dir, Options{}))
		e := entry(t, os.Getpid())
		for e.Fresh = true; ; e.Input.Now = e.Input.Now.Add(time.Second) {
			fmt.Println(record(t, s, e).ID)
		}
	}
	s := must(Open(t.TempDir(), Options{}))
	var trust Trust
	for i := range 8 {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), variable+"="+s.name)
		out := bufio.NewScanner(must(writer.StdoutPipe()))
		check(t, writer.Start())
		for out.Scan() {
			trust.Contains = append(trust.Contains, out.Text())
			time.Sleep(time.Duration(i) * 300 * time.Microsecond)
			_ = writer.Process.Kill() // it may be dead from the line before
		}
		_ = writer.Wait() // it was killed
		if v := must(archive(t, s).Verify(t.Context(), trust)); len(v.Problems) > 0 || v.Records <= i {
			t.Fatalf("after %d kills: %+v", i+1, v)
		}
	}
}

func TestAFullDiskLeavesTheStoreWhole(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("needs /dev/full")
	}
	s := must(Open(t.TempDir(), Options{}))
	record(t, s, entry(t, 1))
	check(t, os.Symlink("/dev/full", directory(s.name).path(partialFile)))
	if _, _, err := s.Record(t.Context(), entry(t, 7)); err == nil || !strings.Contains(err.Error(), "no space left") {
		t.Fatalf("error: %v", err)
	}
	sound(t, s, 1)
	record(t, s, entry(t, 7))
	sound(t, s, 2)
}

func TestOnePullRequestIsReadAlone(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	other := record(t, s, entry(t, 8))
	record(t, s, entry(t, 7))
	check(t, os.WriteFile(directory(s.name).path(other.File), []byte("damaged"), 0o600))
	if steps, err := s.Select(t.Context(), Filter{Number: 7}, nil); err != nil || len(steps) != 1 {
		t.Errorf("one: %d steps, %v", len(steps), err)
	}
	if steps, err := s.Select(t.Context(), Filter{}, nil); err == nil || len(steps) != 1 {
		t.Errorf("all: %d steps, %v", len(steps), err)
	}
}

// A write must not paper over damage, nor damage to one record stop all merges.
func TestWritingToADamagedStore(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	dir := directory(s.name)
	lost := record(t, s, entry(t, 7))
	check(t, os.Remove(dir.path(lost.File)))
	record(t, s, entry(t, 7))
	if v := must(archive(t, s).Verify(t.Context(), Trust{})); !slices.Equal(v.Problems, []Problem{{lost.File, lost.ID, "it is missing"}}) {
		t.Errorf("problems: %+v", v.Problems)
	}
	check(t, os.Remove(dir.path(headFile)))
	if _, _, err := s.Record(t.Context(), entry(t, 8)); err == nil || !strings.Contains(err.Error(), "LATEST: it is missing; restore its") {
		t.Errorf("without a head: %v", err)
	}
	check(t, os.WriteFile(filepath.Join(s.name, formatFile), []byte(formatPrefix+"2"), 0o600))
	if _, _, err := s.Record(t.Context(), entry(t, 8)); err == nil || !strings.Contains(err.Error(), "upgrade regate") {
		t.Errorf("of a later version: %v", err)
	}
}

func TestReadersSayWhatTheyLeaveOut(t *testing.T) {
	s, links := filled(t, nil)
	dir := directory(s.name)
	check(t, dir.put(file{links[0].file, []byte("damaged")}))
	if unused := must(archive(t, s).Verify(t.Context(), Trust{})).Unused; len(unused) > 0 {
		t.Errorf("the damaged record's facts pass for unused: %v", unused)
	}
	for _, ref := range []string{"7", links[1].id} {
		if steps, meant, err := s.Find(t.Context(), ref); !errors.Is(err, ErrDamaged) || len(steps) != 1 || meant.ID != links[1].id {
			t.Errorf("%s: %d steps, %v", ref, len(steps), err)
		}
	}

	check(t, dir.put(file{formatFile, []byte(formatPrefix + "2")}))
	_, one := s.History(t.Context(), "", 8)
	_, all := s.Select(t.Context(), Filter{}, nil)
	_, replay := archive(t, s).Replay(t.Context(), func(Replayed) {})
	_, backtest := s.Backtest(t.Context(), must(builtin()), Bounds{}, nil)
	for i, err := range []error{one, all, replay, backtest} {
		if err == nil || !strings.Contains(err.Error(), "upgrade regate") {
			t.Errorf("reader %d of a later format: %v", i, err)
		}
	}
}

func TestANewRecordNeverRestsOnADamagedPolicy(t *testing.T) {
	s := must(Open(t.TempDir(), Options{}))
	check(t, directory(s.name).put(file{record(t, s, entry(t, 7, draft)).Policy, []byte("damaged")}))
	record(t, s, entry(t, 7))
	sound(t, s, 2)
}
