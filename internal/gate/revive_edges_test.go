package gate_test

import (
	"strings"
	"testing"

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
