package audit

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

func TestBranchRequests(t *testing.T) {
	srv, _ := server(t)
	srv.OnPush(func(p githubtest.Push) {
		if p.StartsCI {
			t.Errorf("a push starts CI: %+v", p)
		}
	})
	record(t, must(Open("github:acme/widgets", Options{Client: srv.Client(srv.AppToken("gate"))})), entry(t, 1))
	s := onBranch(srv)
	var r Record
	for _, step := range []struct {
		name             string
		requests, writes int
		do               func()
	}{
		{"a first decision", 2, 1, func() { r = record(t, s, entry(t, 7, draft)) }},
		{"its actions", 2, 1, func() { check(t, s.Append(t.Context(), r, Action{Kind: "status"})) }},
		{"another run's decision", 2, 1, func() { record(t, onBranch(srv), entry(t, 7)) }},
		{"no news", 1, 0, func() { _, _, _ = onBranch(srv).Record(t.Context(), entry(t, 7, later)) }},
		{"a history", 1, 0, func() { must(onBranch(srv).History(t.Context(), "acme/widgets", 7)) }},
		{"a back-test", 3, 0, func() { must(s.Backtest(t.Context(), must(builtin()), Bounds{}, nil)) }},
	} {
		srv.ClearLog()
		step.do()
		if len(srv.Requests()) != step.requests || len(srv.Writes()) != step.writes {
			t.Errorf("%s took %v", step.name, srv.Requests())
		}
	}
	sound(t, s, 4)
}

func TestALostAnswerAddsNothingTwice(t *testing.T) {
	srv, _ := server(t)
	s := onBranch(srv)
	srv.Fail(githubtest.Fault{Match: "git/refs", After: true})
	r := record(t, s, entry(t, 7))
	srv.Fail(githubtest.Fault{Match: "mutation Commit", After: true, Drop: true})
	check(t, s.Append(t.Context(), r, Action{Kind: ActionMerge}))
	sound(t, s, 2)
}

func TestAFailedWriteIsAnError(t *testing.T) {
	srv, _ := server(t)
	record(t, onBranch(srv), entry(t, 1))
	reader := must(Open("github:acme/widgets", Options{Client: srv.Client(srv.ActionsToken("contents: read"))}))
	if _, _, err := reader.Record(t.Context(), entry(t, 7)); err == nil || !strings.Contains(err.Error(), "contents: write") {
		t.Errorf("without permission: %v", err)
	}
	srv.Fail(githubtest.Fault{Match: "mutation Commit", Times: githubtest.Always})
	if _, _, err := onBranch(srv).Record(t.Context(), entry(t, 7)); !errors.Is(err, pull.ErrTransient) {
		t.Errorf("in an outage: %v", err)
	}
	sound(t, onBranch(srv), 1)
}

func TestABranchOfAnotherUseIsLeftAlone(t *testing.T) {
	srv, repo := server(t)
	if _, err := onBranch(srv).Archive(t.Context()); !errors.Is(err, ErrNoStore) {
		t.Errorf("with no branch: %v", err)
	}
	repo.SetBranch(Branch, repo.Tip("main"))
	if _, _, err := onBranch(srv).Record(t.Context(), entry(t, 7)); err == nil || len(srv.Writes()) > 0 {
		t.Errorf("error %v, writes %v", err, srv.Writes())
	}
}

// Otherwise verify would pass a record that it never saw, and that show tells.
func TestAnArchiveCannotHideAFile(t *testing.T) {
	srv, repo := server(t)
	s := onBranch(srv)
	record(t, s, entry(t, 7))
	// Git sorts these around the folders pulls and policies.
	repo.Commit(Branch, githubtest.Commit{Files: githubtest.Files{"pulls.txt": "a", "pulls0": "b", "policies-x": "c"}})
	if found := problems(t, s, Trust{}); strings.Count(found, errForeign.Error()) != 3 {
		t.Errorf("in the open: %q", found)
	}
	repo.Commit(Branch, githubtest.Commit{Files: githubtest.Files{".gitattributes": "pulls.txt export-ignore\n"}})
	if _, err := s.Archive(t.Context()); err == nil || !strings.Contains(err.Error(), "does not hold exactly") {
		t.Errorf("hidden: %v", err)
	}
}

func TestACloneIsADirectoryStore(t *testing.T) {
	srv, repo := server(t)
	record(t, onBranch(srv), entry(t, 7))
	dir := t.TempDir()
	if out, err := exec.Command("git", "clone", "--config", "core.autocrlf=true", "--branch", Branch, repo.Dir(), dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	clone := must(Open(dir, Options{}))
	record(t, clone, entry(t, 8))
	sound(t, clone, 2)
}
