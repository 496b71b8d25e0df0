package gate_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/githubtest"
)

func lintReport(name string, errors int) inputs.RawReport {
	content := "<checkstyle><file name='a'>" + strings.Repeat("<error severity='error' message='bad'/>", errors) + "</file></checkstyle>"
	return inputs.RawReport{Name: name, Content: content}
}

func (w *world) runWithReport(pull *githubtest.Pull, errors int) {
	w.runWithReports(pull, lintReport("lint.xml", errors))
}

func (w *world) runWithReports(pull *githubtest.Pull, reports ...inputs.RawReport) {
	g := w.gate()
	g.Reports = reports
	if result := g.Run(context.Background(), pull.Ref(), ""); result.Err != nil {
		w.t.Fatalf("%v", result.Err)
	}
}

func TestARunWithoutTheReportFileDoesNotForgetItsErrors(t *testing.T) {
	w := newWorld(t, "")
	pull := w.update("1.2.1")
	w.runWithReport(pull, 1)
	w.settle(pull, "status comment")
	w.expectStatus(pull, "failure", "lint.xml held this commit")
	if w.runWithReport(pull, 0); !pull.Merged() {
		t.Error("a clean report does not replace it")
	}
}

func TestAReportFileDoesNotVouchForALaterHead(t *testing.T) {
	w := newWorld(t, "reports: {required: [lint.xml]}")
	pull := w.update("1.2.1")
	w.BeforeOnce("/merge", func() {
		pull.ForcePush(githubtest.Commit{Message: "Again", Files: githubtest.Files{"p0/requirements.txt": "lib0==1.2.1\n"}})
		w.pass(pull)
	})
	if w.runWithReport(pull, 0); pull.Merged() {
		t.Error("it merged")
	}
}

func TestOnlyTheSameReportLiftsItsHold(t *testing.T) {
	t.Parallel()
	edit := func(change func(string) string) func(*world, *githubtest.Pull) {
		return func(_ *world, pull *githubtest.Pull) {
			comment := ownComments(pull)[0]
			pull.EditComment(comment.ID, "reviewer", change(comment.Body))
		}
	}
	for name, disturb := range map[string]func(*world, *githubtest.Pull){
		"another clean report": func(w *world, pull *githubtest.Pull) { w.runWithReports(pull, lintReport("other.xml", 0)) },
		"a line is appended":   edit(func(body string) string { return body + "\nNoted." }),
		"a line is put first":  edit(func(body string) string { return "Noted.\n" + body }),
		"the comment is wiped": edit(func(string) string { return "Gone." }),
		"a run fails": func(w *world, pull *githubtest.Pull) {
			pull.EditComment(ownComments(pull)[0].ID, "reviewer", "Gone.")
			w.Fail(githubtest.Fault{Match: "query Pull", Times: githubtest.Always})
			w.gate().Run(context.Background(), pull.Ref(), "")
			w.expectStatus(pull, "error", "")
			w.Heal()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			pull := w.update("1.2.1")
			w.runWithReports(pull, lintReport("lint.xml", 1), lintReport("other.xml", 0))
			disturb(w, pull)
			w.expectHold(pull, "pr.incomplete: lint.xml held this commit")
			if w.sweep(400); pull.Merged() {
				t.Fatal("a sweep merged it")
			}
			if w.runWithReport(pull, 0); !pull.Merged() {
				t.Errorf("the clean report does not lift the hold: %+v", pull.Status("regate"))
			}
		})
	}
}

func TestAHeldReportHoldsEveryWayToAVerdict(t *testing.T) {
	w := newWorld(t, "")
	w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}, MergeQueue: true})
	pull := w.update("1.2.1")
	w.runWithReport(pull, 1)

	commit := w.repo.Commit("group", adding("x"))
	_, err := w.gate().Handle(t.Context(), actions.Event{SHA: commit, Group: &actions.Group{Base: "main", Number: pull.Number()}})
	if statuses := w.repo.Statuses(commit, "regate"); err != nil || len(statuses) != 1 || statuses[0].State != "failure" {
		t.Errorf("the merge group has %+v: %v", statuses, err)
	}

	w.token = w.UserToken("maintainer")
	if c, err := w.gate().NewSession().Decide(t.Context(), pull.Ref(), nil); err != nil || !strings.Contains(holdsOf(c.Decision), "lint.xml held") {
		t.Errorf("eval under a person's token gives %+v: %v", c, err)
	}
}

func TestWhatMustNotMakeRegateForgetAHeldReport(t *testing.T) {
	t.Parallel()
	noFindings := rule(`hold contains "no findings" if input.lint[_].findings[_]`)
	for name, c := range map[string]struct {
		settings string
		story    func(*world, *githubtest.Pull)
	}{
		"a slower run": {"", func(w *world, pull *githubtest.Pull) {
			pull.Label("maintainer", "hold")
			w.run(pull)
			pull.Unlabel("maintainer", "hold")
			var overtaken atomic.Bool
			w.Before(func(r githubtest.Request) {
				if r.Write && overtaken.CompareAndSwap(false, true) {
					w.runWithReport(pull, 1)
				}
			})
			w.run(pull)
		}},
		"a broken policy": {"rules: {disable: [lint.errors]}", func(w *world, pull *githubtest.Pull) {
			for _, files := range []githubtest.Files{noFindings, rule("hold contains oops(")} {
				w.repo.Commit("main", githubtest.Commit{Files: files})
				w.runWithReport(pull, 1)
			}
			w.repo.Commit("main", githubtest.Commit{Files: noFindings})
		}},
		"a failure to record": {"", func(w *world, pull *githubtest.Pull) {
			w.store = "github:acme/app"
			w.Fail(githubtest.Fault{Times: githubtest.Always, Status: http.StatusForbidden, When: func(r githubtest.Request) bool {
				return r.Write && !strings.Contains(r.Name, "/statuses/")
			}})
			g := w.gate()
			g.Reports = []inputs.RawReport{lintReport("lint.xml", 1)}
			g.Run(context.Background(), pull.Ref(), "")
			w.Heal()
		}},
		"a setting": {"rules: {disable: [pr.incomplete]}", func(w *world, pull *githubtest.Pull) { w.runWithReport(pull, 1) }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.settings)
			pull := w.update("1.2.1")
			c.story(w, pull)
			w.expectHold(pull, "lint.xml held this commit")
			if w.runWithReport(pull, 0); !pull.Merged() {
				t.Errorf("the clean report does not lift the hold: %+v", pull.Status("regate"))
			}
		})
	}
}

func TestAMergeGroupIsJudgedOnItsReportFiles(t *testing.T) {
	w := newWorld(t, "reports: {required: [lint.xml]}")
	w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}, MergeQueue: true})
	pull := w.update("1.2.1")
	w.runWithReport(pull, 0)
	for errors, want := range []string{"success", "failure"} {
		commit, g := w.repo.Commit("group", adding(want)), w.gate()
		g.Reports = []inputs.RawReport{lintReport("lint.xml", errors)}
		_, err := g.Handle(t.Context(), actions.Event{SHA: commit, Group: &actions.Group{Base: "main", Number: pull.Number()}})
		if statuses := w.repo.Statuses(commit, "regate"); err != nil || statuses[0].State != want {
			t.Errorf("with %d errors: %+v, %v", errors, statuses, err)
		}
	}
}

func TestACleanReportClearsASharedHeadForGood(t *testing.T) {
	w := newWorld(t, "")
	first := w.change()
	w.repo.SetBranch("other", w.repo.Tip("main"))
	w.repo.Open(githubtest.PR{Base: "other", Branch: first.Branch()}).Approve("reviewer")
	first.Approve("reviewer")
	w.pass(first)
	for errors, want := range []string{"failure", "success"} {
		w.runWithReport(first, 1-errors)
		w.sweep(400)
		w.expectStatus(first, want, "")
	}
}
