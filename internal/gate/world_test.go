package gate_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
)

func TestMain(m *testing.M) { longtest.Main(m) }

// world is a repository whose branch main requires the status regate.
type world struct {
	*githubtest.Server
	t     githubtest.TB
	repo  *githubtest.Repo
	token string
	// store is the name of the audit store; there is none if it is empty.
	store string
	pulls int
}

const packages = 6

func newWorld(t githubtest.TB, settings string, more ...githubtest.Files) *world {
	files := githubtest.Files{".github/regate.yml": settings}
	for i := range packages {
		files[fmt.Sprintf("p%d/requirements.txt", i)] = fmt.Sprintf("lib%d==1.2.0\n", i)
	}
	for _, extra := range more {
		maps.Copy(files, extra)
	}
	srv := githubtest.New(t)
	w := &world{Server: srv, t: t, repo: srv.Repo("acme/app", files), token: srv.ActionsToken()}
	w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}})
	return w
}

// open opens a pull request whose check has passed and which has settled.
func (w *world) open(pr githubtest.PR) *githubtest.Pull {
	pull := w.repo.Open(pr)
	w.pass(pull)
	return pull
}

func (w *world) pass(pull *githubtest.Pull) {
	pull.Check("test", "success")
	w.Advance(2 * time.Minute)
}

// update opens Dependabot's update of the next package from 1.2.0.
func (w *world) update(to string) *githubtest.Pull {
	w.pulls++
	return w.updateOf((w.pulls-1)%packages, to)
}

func (w *world) updateOf(i int, to string) *githubtest.Pull {
	title := fmt.Sprintf("Bump lib%d from 1.2.0 to %s", i, to)
	return w.open(githubtest.PR{
		Author: "dependabot[bot]", Title: title, Body: strings.Replace(title, "Bump", "Bumps", 1) + ".", Message: title,
		Files: githubtest.Files{fmt.Sprintf("p%d/requirements.txt", i): fmt.Sprintf("lib%d==%s\n", i, to)},
	})
}

// change opens a stranger's pull request.
func (w *world) change() *githubtest.Pull {
	w.pulls++
	return w.open(githubtest.PR{Title: "Add a file", Files: githubtest.Files{fmt.Sprintf("file%d", w.pulls): "text\n"}})
}

// run runs the gate, which must not fail.
func (w *world) run(pull *githubtest.Pull) gate.Result {
	w.t.Helper()
	result := w.gate().Run(context.Background(), pull.Ref(), "")
	if result.Err != nil {
		w.t.Fatalf("run: %v", result.Err)
	}
	return result
}

// settle runs the gate, and expects these kinds of action and none from a second run.
func (w *world) settle(pull *githubtest.Pull, kinds string) gate.Result {
	w.t.Helper()
	result := w.run(pull)
	if got := kindsOf(result); got != kinds {
		w.t.Errorf("the actions are %q, want %q: %+v\n%+v", got, kinds, result.Actions, result.Decision.Findings)
	}
	w.ClearLog()
	w.run(pull)
	if writes := slices.DeleteFunc(w.Writes(), func(r githubtest.Request) bool { return r.Status >= 400 }); len(writes) > 0 {
		w.t.Errorf("a second run wrote %v", writes)
	}
	return result
}

func kindsOf(result gate.Result) string {
	var kinds []string
	for _, action := range result.Actions {
		kinds = append(kinds, action.Kind+map[bool]string{true: "!"}[action.Error != ""])
	}
	return strings.Join(kinds, " ")
}

func (w *world) sweep(budget int) []gate.Result {
	w.t.Helper()
	w.ClearLog()
	results, err := w.gate().Sweep(context.Background(), budget)
	if err != nil {
		w.t.Fatalf("sweep: %v", err)
	}
	return results
}

func (w *world) expectStatus(pull *githubtest.Pull, state, words string) {
	w.t.Helper()
	if status := pull.Status("regate"); status.State != state || !strings.Contains(status.Description, words) {
		w.t.Errorf("the status is %s %q, want %s with %q", status.State, status.Description, state, words)
	}
}

func ownComments(pull *githubtest.Pull) []githubtest.Comment {
	return slices.DeleteFunc(pull.State().Comments, func(c githubtest.Comment) bool { return !strings.HasSuffix(c.Author, "[bot]") })
}

// expectComment expects one comment with the words, or none if there are no words.
func (w *world) expectComment(pull *githubtest.Pull, words string) {
	w.t.Helper()
	if comments := ownComments(pull); len(comments) != min(len(words), 1) || (words != "" && !strings.Contains(comments[0].Body, words)) {
		w.t.Errorf("want %q in the comments %+v", words, comments)
	}
}

func (w *world) history(pull *githubtest.Pull) []audit.Step {
	w.t.Helper()
	steps, err := w.gate().store.History(context.Background(), "acme/app", pull.Number())
	if err != nil {
		w.t.Fatalf("history: %v", err)
	}
	return steps
}

func (w *world) tip() github.Commit {
	return w.repo.Log("main")[0]
}

func rule(body string) githubtest.Files {
	return githubtest.Files{".github/regate/rule.rego": "package regate.rules.team.mine\n\n" + body + "\n"}
}
