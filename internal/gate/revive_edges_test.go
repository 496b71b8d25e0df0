package gate_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/githubtest"
)

func TestAWaiverIsNotUndoneByARebase(t *testing.T) {
	w := newWait(t, renovateLogin, "").closed()
	w.pull.Comment("reviewer", "/regate waive upstream.blocked we forked it")
	w.sweeps()
	w.expect(w.pull, "open")
}

func TestAWidenedRangeIsClosedOnlyOnce(t *testing.T) {
	w := newWait(t, renovateLogin, "upstream: {blocked: [{match: wide, by: 'example/plugin#1'}]}", githubtest.Files{"requirements.txt": "wide>=4,<5\n"})
	pr := githubtest.PR{
		Author: w.bot, Title: "Update python packages (major)", Branch: "renovate/major-wide", Files: githubtest.Files{"requirements.txt": "wide>=4,<6\n"},
		Body: "This PR contains the following updates:\n\n| Package | Update | Change |\n|---|---|---|\n| wide | major | `>=4,<5` → `>=4,<6` |\n",
	}
	w.pull = w.open(pr)
	again := w.closed().open(pr)
	w.run(again)
	w.expect(again, "open", "stop-updating")
}

func TestAGroupComesBackForTheMemberThatHasNotLanded(t *testing.T) {
	w := newWait(t, dependabotLogin, "")
	w.pull.Close(w.bot)
	w.pull = w.open(githubtest.PR{
		Author: w.bot, Title: "Bump lib0 and lib1",
		Body:  "Bumps lib0 and lib1. These dependencies needed to be updated together.\nUpdates `lib0` from 1.2.0 to 2.0.0\nUpdates `lib1` from 1.2.0 to 2.0.0",
		Files: githubtest.Files{"p0/requirements.txt": "lib0==2.0.0\n", "p1/requirements.txt": "lib1==2.0.0\n"},
	})
	w.pull.Comment("maintainer", "/regate blocked-by example/plugin#1")
	w.closed().raise("2.0.1", "p0").Merge("maintainer")
	w.release().sweeps()
	w.expect(w.pull, "open")
}

func TestAPersonsCloseStandsUnderTheirOwnToken(t *testing.T) {
	w := newWait(t, dependabotLogin, "").closed()
	w.repo.SetBranch(w.pull.Branch(), w.pull.Head())
	w.pull.Reopen("maintainer")
	w.pull.Close("maintainer")
	w.token = w.UserToken("maintainer")
	w.release().sweeps()
	w.expect(w.pull, "closed")
}

func TestATagThatCanNeverComeClosesNothing(t *testing.T) {
	w := newWait(t, dependabotLogin, "")
	w.Repo("example/monorepo", nil).Tag("core@2.0.0", "main")
	w.pull.Comment("maintainer", "/regate unblock\n/regate blocked-by github:example/monorepo>=2")
	w.run(w.pull)
	w.expect(w.pull, "open", "regate/held")
	w.expectComment(w.pull, "could not be looked up")
}

func TestABlockerOutlivesThePullRequestThatTheBotReplaces(t *testing.T) {
	w := newWait(t, dependabotLogin, "")
	w.pull.Close("maintainer")
	held := w.raise("1.3.0", "p0")
	held.Comment("maintainer", "/regate blocked-by example/plugin#1")
	w.run(held)
	w.expect(held, "open", "regate/held")

	held.Close(w.bot)
	next, patch := w.raise("1.3.1", "p0"), w.raise("1.2.1", "p0")
	if result := w.gate().Run(t.Context(), patch.Ref(), ""); len(result.Input.Blockers) > 0 {
		t.Errorf("a patch of the old version inherits %+v", result.Input.Blockers)
	}
	w.sweeps()
	w.expect(next, "open")
	w.expectComment(next, "waits for example/plugin")

	w.release().sweep(400)
	w.sweeps()
	w.expect(held, "closed")
	if input := w.run(next).Input; len(input.Blockers) > 0 {
		t.Errorf("%+v", input.Blockers)
	}
}

func TestAPersonsCloseOfAHeldOneHandsOnNothing(t *testing.T) {
	w := newWait(t, dependabotLogin, "upstream: {close: false}")
	w.run(w.pull)
	w.pull.Close("maintainer")
	w.sweeps()
	w.expect(w.pull, "closed")
}

func TestARevivedUpdateDoesNotMergeOnOldChecks(t *testing.T) {
	w := newWait(t, dependabotLogin, "merge: {auto: approved}")
	w.pull.Approve("reviewer")
	w.closed().release().sweeps()
	w.expect(w.pull, "open")
	w.expectComment(w.pull, "older than the release")
	w.pass(w.pull)
	w.sweeps()
	w.expect(w.pull, "merged")
}

func TestACommandOnAClosedOneIsAnswered(t *testing.T) {
	w := newWait(t, dependabotLogin, "").closed()
	if body := ownComments(w.pull)[0].Body; strings.Contains(body, "deps.breaking") {
		t.Errorf("an approval will not bring it back: %s", body)
	}
	w.pull.Comment("maintainer", "/regate blocked-by plugin")
	w.settle(w.pull, "comment")
	w.expectComment(w.pull, "cannot be followed")
	w.expect(w.pull, "closed", "regate/blocked")
}

func TestACutOffListOfTagsClosesNothing(t *testing.T) {
	t.Parallel()
	w := newWait(t, dependabotLogin, "")
	w.plugin.Tag("v3.1.0", "main")
	for i := range 520 {
		w.plugin.Tag(fmt.Sprint("nightly-", i), "main")
	}
	w.pull.Comment("maintainer", "/regate unblock\n/regate blocked-by github:example/plugin>=3.1")
	if w.run(w.pull); w.pull.State().State != "open" {
		t.Errorf("it is closed: %+v", ownComments(w.pull))
	}
}

func TestABrokenPolicyEndsNoWait(t *testing.T) {
	t.Parallel()
	const blocked = "upstream: {blocked: [{match: lib0, by: 'github:example/plugin>=4'}]}\n"
	for name, files := range map[string]githubtest.Files{
		"a typo in the settings": {".github/regate.yml": blocked + "reviws: {}"},
		"a rule that fails":      rule(`hold contains "never" if time.parse_rfc3339_ns(input.pr.title)`),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWait(t, renovateLogin, blocked)
			w.pull.Comment("maintainer", "/regate unblock example/plugin#1")
			again := w.parked()
			w.repo.Commit("main", githubtest.Commit{Files: files})
			w.run(w.pull)
			w.sweep(400)
			w.expect(w.pull, "closed", "regate/blocked")
			w.expect(again, "open", "stop-updating")
			if comments := fmt.Sprint(ownComments(w.pull), ownComments(again)); strings.Contains(comments, "The wait is over") {
				t.Error(comments)
			}
		})
	}
}

func TestAGateThatIsUsedTwiceSeesARelease(t *testing.T) {
	w := newWait(t, dependabotLogin, "")
	g := w.gate()
	other := w.change()
	other.Comment("maintainer", "/regate blocked-by example/plugin#1")
	g.Run(t.Context(), other.Ref(), "")
	w.expectStatus(other, "pending", "upstream.blocked")
	w.release()
	if result := g.Run(t.Context(), w.pull.Ref(), ""); result.Err != nil || w.pull.State().State != "open" {
		t.Errorf("%v %+v", result.Err, result.Decision)
	}
}

func TestAnUpdateWhoseBranchCannotBeRestoredStaysRemembered(t *testing.T) {
	t.Parallel()
	for name, remedy := range map[string]func(*wait){
		"a person restores it":       func(w *wait) { w.repo.SetBranch(w.pull.Branch(), w.pull.Head()) },
		"regate gets an App's token": func(w *wait) { w.token = w.AppToken("gate") },
	} {
		t.Run(name, func(t *testing.T) {
			const workflow = ".github/workflows/ci.yml"
			w := newWait(t, renovateLogin, "", githubtest.Files{workflow: "on: push\n"})
			w.store = t.TempDir()
			before := ownComments(w.closed().pull)[0].ID
			w.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{workflow: "on: pull_request\n"}})
			w.release().sweep(400)
			w.expect(w.pull, "closed", "regate/blocked")
			w.expectComment(w.pull, "Press **Restore branch**")
			w.expectComment(w.pull, "`workflows: write`")
			told, trail := ownComments(w.pull)[0], w.trail(w.pull)

			w.Advance(24 * time.Hour)
			w.sweep(400)
			if now := ownComments(w.pull); told.ID == before || len(now) != 1 || now[0].ID != told.ID || now[0].Body != told.Body {
				t.Errorf("it is not said aloud just once: %+v", now)
			}
			w.expectTrail(w.pull, trail)

			remedy(w)
			w.sweep(400)
			w.expect(w.pull, "open", "rebase")
		})
	}
}

func TestWhatMustNotMakeRegateForgetTheRelease(t *testing.T) {
	t.Parallel()
	for name, disturb := range map[string]func(*wait, *githubtest.Pull){
		"a failed look-up": func(w *wait, pull *githubtest.Pull) {
			w.plugin.Configure(func(s *githubtest.Settings) { s.Hidden = true })
			w.run(pull)
			w.plugin.Configure(func(s *githubtest.Settings) { s.Hidden = false })
		},
		"an edit of its comment": func(_ *wait, pull *githubtest.Pull) {
			pull.EditComment(ownComments(pull)[0].ID, "maintainer", "<!-- regate -->\nSoon.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWait(t, dependabotLogin, "merge: {auto: approved}")
			again := w.parked()
			again.Approve("reviewer")
			w.Advance(time.Hour)
			w.release().run(again)
			disturb(w, again)
			w.run(again)
			w.expectStatus(again, "success", "older than the release")
		})
	}
}

func TestAReopeningThatLacksAPermissionIsTriedAgain(t *testing.T) {
	w := newWait(t, dependabotLogin, "").closed().release()
	w.Fail(githubtest.Fault{Match: "PATCH /repos/acme/app/pulls/", Times: githubtest.Always, Status: http.StatusForbidden, Message: "Resource not accessible by integration"})
	w.sweep(400)
	w.expectComment(w.pull, "`pull-requests: write`")
	w.Heal()
	w.sweep(400)
	w.expect(w.pull, "open")
}
