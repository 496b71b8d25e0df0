package gate_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
)

// actionStory sets up a pull request for which a rule asks for one action.
type actionStory struct {
	rule    string
	prepare func(*world, *githubtest.Pull)
	// kind is the action, and shows describes what it changes.
	kind  string
	shows func(*world, *githubtest.Pull) any
	want  string
}

var actionStories = map[string]actionStory{
	"method": {
		rule: `allow contains {"message": "fine", "auto": true, "method": "merge"}`, kind: "merge",
		prepare: func(_ *world, p *githubtest.Pull) { p.Approve("reviewer") },
		shows:   func(w *world, _ *githubtest.Pull) any { return len(w.tip().Parents) }, want: "2",
	},
	"reviewers": {
		rule: `warn contains {"message": "ask", "reviewers": ["reviewer", "acme/web"]}`, kind: "request-review",
		shows: func(_ *world, p *githubtest.Pull) any { return slices.Sorted(slices.Values(p.State().Requested)) }, want: "[acme/web reviewer]",
	},
	"assignees": {
		rule: `warn contains {"message": "assign", "assignees": ["maintainer"]}`, kind: "assign",
		shows: func(_ *world, p *githubtest.Pull) any { return p.State().Assignees }, want: "[maintainer]",
	},
	"remove_labels": {
		rule: `warn contains {"message": "seen", "remove_labels": ["triage"]}`, kind: "unlabel",
		prepare: func(_ *world, p *githubtest.Pull) { p.Label("maintainer", "Triage"); p.Label("maintainer", "bug") },
		shows:   func(_ *world, p *githubtest.Pull) any { return p.State().Labels }, want: "[bug]",
	},
	"temporary_labels": {
		rule: `warn contains {"message": "early", "temporary_labels": ["early"]} if input.pr.draft`, kind: "unlabel",
		prepare: func(w *world, p *githubtest.Pull) {
			p.SetDraft(true)
			if w.run(p); len(p.State().Labels) != 1 {
				w.t.Errorf("the label is not set: %+v", p.State())
			}
			p.SetDraft(false)
		},
		shows: func(_ *world, p *githubtest.Pull) any { return p.State().Labels }, want: "[]",
	},
	"comment": {
		rule: `warn contains {"message": "new", "quiet": true, "comment": "Thanks, @someone!\n/regate retry"}`, kind: "comment",
		shows: func(_ *world, p *githubtest.Pull) (bodies any) {
			var thanks []string
			for _, comment := range p.State().Comments {
				if _, text, ok := strings.Cut(comment.Body, "Thanks"); ok {
					thanks = append(thanks, text)
				}
			}
			return thanks
		}, want: "[, @&#8203;someone!\n/regate retry]",
	},
	"dismiss_reviews": {
		rule: `warn contains {"message": "stale", "dismiss_reviews": ["approved"]}`, kind: "dismiss",
		prepare: func(w *world, p *githubtest.Pull) { p.Approve("reviewer"); p.Push(adding("more")); w.pass(p) },
		shows:   func(_ *world, p *githubtest.Pull) any { return p.State().Reviews[0].State }, want: "DISMISSED",
	},
	"update_branch": {
		rule: `warn contains {"message": "behind", "update_branch": true}`, kind: "update-branch",
		prepare: func(w *world, _ *githubtest.Pull) { w.repo.Commit("main", adding("new")) },
		shows:   func(w *world, p *githubtest.Pull) any { return len(w.repo.Log(p.Head())[0].Parents) }, want: "2",
	},
}

func (s actionStory) setUp(t *testing.T) (*world, *githubtest.Pull) {
	w := newWorld(t, "", rule(s.rule))
	w.NoLag()
	w.Team("acme/web", "reviewer")
	w.token, w.store = w.AppToken("gate"), t.TempDir()
	pull := w.change()
	if s.prepare != nil {
		s.prepare(w, pull)
	}
	w.ClearLog()
	return w, pull
}

func (s actionStory) expectDone(w *world, pull *githubtest.Pull, when string) {
	w.t.Helper()
	if got := fmt.Sprint(s.shows(w, pull)); got != s.want {
		w.t.Errorf("%s GitHub shows %q, want %q", when, got, s.want)
	}
}

func TestEachActionIsShownMadeOnceAndRecorded(t *testing.T) {
	t.Parallel()
	for name, story := range actionStories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, pull := story.setUp(t)
			g := w.gate()
			g.DryRun = true
			if _, listed := g.Run(t.Context(), pull.Ref(), "").Did(story.kind); !listed || len(w.Writes()) > 0 {
				t.Errorf("a dry run lists it: %t, and writes %v", listed, w.Writes())
			}

			w.run(pull)
			story.expectDone(w, pull, "after a run")
			recorded := false
			for _, step := range w.history(pull) {
				for _, done := range step.Done {
					recorded = recorded || done.Kind == story.kind && done.Error == ""
				}
			}
			if _, again := w.run(pull).Did(story.kind); again || !recorded {
				t.Errorf("made again: %t, recorded: %t", again, recorded)
			}
		})
	}
}

func TestEachActionSurvivesAFaultAtEveryRequest(t *testing.T) {
	t.Parallel()
	for name, story := range actionStories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, pull := story.setUp(t)
			w.run(pull)
			// Requests are told apart by their names, since parallel ones arrive in any order.
			requests := slices.SortedStableFunc(slices.Values(w.Requests()), func(a, b githubtest.Request) int { return strings.Compare(a.Name, b.Name) })
			for _, at := range longtest.Sample(t, len(requests), 2) {
				request := requests[at]
				sameName := func(r githubtest.Request) bool { return r.Name == request.Name }
				// A write's answer is lost after it took effect. A read is refused, as a retry would hide an outage.
				fault := githubtest.Fault{When: sameName, Skip: at - slices.IndexFunc(requests, sameName), After: request.Write}
				if !request.Write {
					fault.Status = http.StatusNotFound
				}
				w, pull := story.setUp(t)
				w.Fail(fault)
				w.gate().Run(t.Context(), pull.Ref(), "")
				w.Heal()
				w.sweep(400)
				story.expectDone(w, pull, fmt.Sprintf("after a fault at %s", request))
			}
		})
	}
}

func TestASweepUpdatesABranchWhoseBaseHasMovedOn(t *testing.T) {
	story := actionStories["update_branch"]
	story.prepare = nil
	w, pull := story.setUp(t)
	w.run(pull)
	w.repo.Commit("main", adding("new"))
	w.sweep(400)
	story.expectDone(w, pull, "after a sweep")
}

func TestWhatAPersonUndidIsNotDoneAgain(t *testing.T) {
	w := newWorld(t, "", rule(`warn contains {"message": "ask", "reviewers": ["reviewer"], "assignees": ["maintainer"]}`))
	pull := w.change()
	w.settle(pull, "status request-review assign status")
	pull.RemoveRequest("maintainer", "reviewer")
	pull.Unassign("maintainer", "maintainer")
	if w.sweep(400); len(pull.State().Requested)+len(pull.State().Assignees) > 0 {
		t.Errorf("%+v", pull.State())
	}
}

func TestSomebodyWhoCannotBeAskedIsToldOfAndStopsNoOther(t *testing.T) {
	for key, words := range map[string]string{
		`"reviewers": ["acme/web", "reviewer"]`:   "members: read",
		`"reviewers": ["other/web", "reviewer"]`:  "only a team of acme",
		`"assignees": ["a-stranger", "reviewer"]`: "somebody who has access",
	} {
		w := newWorld(t, "", rule(`warn contains {"message": "ask", `+key+`}`))
		w.Team("acme/web", "reviewer")
		pull := w.change()
		w.run(pull)
		w.expectComment(pull, words)
		if state := pull.State(); !slices.Equal(slices.Concat(state.Requested, state.Assignees), []string{"reviewer"}) {
			t.Errorf("%s: %+v", key, state)
		}
	}
}

func TestTwoMethodsThatDisagreeHold(t *testing.T) {
	w := newWorld(t, "", rule(`warn contains {"message": method, "method": method} if some method in ["merge", "rebase"]`))
	w.expectHold(w.update("1.2.1"), "the rules disagree on how to merge")
}
