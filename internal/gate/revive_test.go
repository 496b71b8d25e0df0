package gate_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/depsdev/depsdevtest"
	"github.com/regate-dev/regate/internal/githubtest"
)

func TestDependabotsUpdateWaitsForAReleaseAndMerges(t *testing.T) {
	t.Parallel()
	w := newWait(t, dependabotLogin, "merge: {auto: approved}")
	w.store = "github:acme/app"
	head := w.closed().pull.Head()
	w.expectComment(w.pull, "regate will bring this update back")
	w.idles()

	w.fix.Merge("maintainer")
	w.plugin.Release(githubtest.Release{Tag: "v3.1.0-rc.1", Prerelease: true})
	w.idles()

	w.plugin.Release(githubtest.Release{Tag: "v3.1.0"})
	w.sweeps()
	w.expect(w.pull, "open")
	w.expectStatus(w.pull, "pending", "deps.breaking")
	w.expectComment(w.pull, "is released in v3.1.0. Dependabot takes no commands from an App")
	if w.repo.Tip(w.pull.Branch()) != head {
		t.Error("the branch is not restored")
	}

	w.pull.Approve("reviewer")
	w.run(w.pull)
	w.expect(w.pull, "merged")
	w.expectTrail(w.pull, "open close: label close | closed hold: restore-branch reopen | open hold: unlabel | open merge: merge")
}

func TestRenovatesUpdateIsRecreatedParkedAndMerges(t *testing.T) {
	t.Parallel()
	w := newWait(t, renovateLogin, "merge: {auto: approved}")
	w.store = "github:acme/app"
	again := w.parked()
	w.expectComment(again, "parked, since")
	w.Advance(72 * time.Hour)
	w.idles()

	w.fix.Merge("maintainer")
	w.sweeps()
	w.expect(again, "open", "stop-updating")

	w.plugin.Release(githubtest.Release{Tag: "v3.1.0"})
	w.sweeps()
	w.expect(again, "open", "rebase")
	w.expectComment(again, "is released in v3.1.0. The label `rebase`")
	w.expect(w.pull, "closed", "regate/blocked")
	w.expectComment(w.pull, "#2 has taken its place")

	again.ForcePush(githubtest.Commit{Files: githubtest.Files{"p0/requirements.txt": "lib0==2.1.0\n"}})
	again.Unlabel(renovateLogin, "rebase")
	w.pass(again)
	again.Approve("reviewer")
	w.run(again)
	w.expect(again, "merged")
	w.sweeps()
	w.expect(w.pull, "closed")
	w.expectComment(w.pull, "#2 has brought the same update")
	w.expectTrail(w.pull, "open close: label close | closed hold: unlabel")
	w.expectTrail(again, "open hold: label | open hold: unlabel ask-rebase | open merge: merge")
}

func TestWhatBringsAClosedUpdateBack(t *testing.T) {
	t.Parallel()
	for words, change := range map[string]func(*wait){
		"is released in v3.1.0":           func(w *wait) { w.release() },
		"no longer blocks it":             func(w *wait) { w.pull.Comment("reviewer", "/regate unblock") },
		"was closed without being merged": func(w *wait) { w.fix.Close("maintainer") },
		"is released in v3.1.0. The": func(w *wait) {
			w.release().pull.EditComment(ownComments(w.pull)[0].ID, "maintainer", "<!-- regate -->\nSoon.")
		},
		"The wait is over": func(w *wait) {
			// A patch of the old line is not the update.
			w.release().repo.Commit("main", githubtest.Commit{Files: githubtest.Files{"p0/requirements.txt": "lib0==1.2.1\n"}})
		},
		"The wait is": func(w *wait) {
			w.release().raise("2.1.0", "p0").Close("stale[bot]")
			w.repo.SetBranch(w.pull.Branch(), "")
		},
		"wait is over": func(w *wait) { w.release().raise("2.1.0", "p0").Close(w.bot); w.repo.SetBranch(w.pull.Branch(), "") },
	} {
		w := newWait(t, renovateLogin, "").closed()
		change(w)
		w.run(w.pull)
		labels := []string{"rebase"}
		if w.fix.State().State == "closed" {
			labels = append(labels, "regate/held")
		}
		w.expect(w.pull, "open", labels...)
		w.expectComment(w.pull, words)
		w.sweeps()
		w.expect(w.pull, "open", labels...)
	}
}

func TestWhatLeavesItWaiting(t *testing.T) {
	t.Parallel()
	for _, change := range []func(*wait){
		func(w *wait) { w.pull.Comment("stranger", "/regate unblock") },
		func(w *wait) { w.release().plugin.Configure(func(s *githubtest.Settings) { s.Hidden = true }) },
		func(w *wait) {
			w.release().pull.Comment("maintainer", "Blocked by "+w.plugin.Open(githubtest.PR{}).Ref().String())
		},
		func(w *wait) { w.Fail(githubtest.Fault{Field: "comments", Times: githubtest.Always}) },
		func(w *wait) { w.release().Fail(githubtest.Fault{Match: "query Later", Times: githubtest.Always}) },
	} {
		w := newWait(t, dependabotLogin, "").closed()
		change(w)
		w.ClearLog()
		w.gate().Run(t.Context(), w.pull.Ref(), "")
		_, _ = w.gate().Sweep(t.Context(), 400) // some of the faults fail it
		if w.expect(w.pull, "closed", "regate/blocked"); len(w.Writes()) > 0 {
			t.Errorf("it wrote %v", w.Writes())
		}
	}
}

func TestWhatIsLeftClosedForGood(t *testing.T) {
	t.Parallel()
	onMain := func(w *wait, files githubtest.Files) { w.repo.Commit("main", githubtest.Commit{Files: files}) }
	for words, change := range map[string]func(*wait){
		"regate will bring": func(w *wait) {
			w.repo.SetBranch(w.pull.Branch(), w.pull.Head())
			w.pull.Reopen("maintainer")
			w.pull.Close("maintainer")
		},
		"told Dependabot to ignore": func(w *wait) { w.pull.Comment("maintainer", "@dependabot ignore this major version") },
		"was turned down in #2": func(w *wait) {
			again := w.raise("2.1.0", "p0")
			again.Comment("maintainer", "@dependabot ignore this major version")
			again.Close(w.bot)
		},
		"turned down in #2":        func(w *wait) { w.raise("2.1.0", "p0").Close("maintainer") },
		"#2 has brought":           func(w *wait) { w.raise("3.0.0", "p0").Merge("maintainer") },
		"base no longer needs":     func(w *wait) { onMain(w, githubtest.Files{"p0/requirements.txt": "lib0==2.0.1\n"}) },
		"base no longer needs the": func(w *wait) { onMain(w, githubtest.Files{"p0/requirements.txt": "other==1.0.0\n"}) },
		"another rule closes it":   func(w *wait) { onMain(w, rule(`close contains "never"`)) },
	} {
		w := newWait(t, dependabotLogin, "").closed()
		change(w)
		w.release().sweeps()
		w.expect(w.pull, "closed")
		w.expectComment(w.pull, words)
	}
}

func TestAUsersCloseRuleIsNotRevived(t *testing.T) {
	w := newWait(t, dependabotLogin, "upstream: {close: false}", rule(`close contains "never"`))
	w.run(w.pull)
	w.repo.Commit("main", githubtest.Commit{Files: rule(`warn contains "maybe"`)})
	w.release().idles()
	w.expect(w.pull, "closed")
}

func TestAPersonsReopeningIsRespected(t *testing.T) {
	t.Parallel()
	w := newWait(t, renovateLogin, "").closed()
	w.repo.SetBranch(w.pull.Branch(), w.pull.Head())
	w.pull.Reopen("maintainer")
	w.sweeps()
	w.expect(w.pull, "open", "regate/held")

	// A rebase would discard this commit.
	w.pull.Push(githubtest.Commit{Author: "maintainer", Files: githubtest.Files{"shim.py": "\n"}})
	w.sweeps()
	w.release().sweeps()
	w.expect(w.pull, "open")
	w.expectComment(w.pull, "is released in v3.1.0")
}

func TestAnotherFoldersUpdateDoesNotSupersede(t *testing.T) {
	w := newWait(t, dependabotLogin, "", githubtest.Files{"tools/requirements.txt": "lib0==1.2.0\n"}).closed()
	other := w.raise("2.0.0", "tools")
	w.sweeps()
	w.expect(other, "open", "stop-updating")
	w.release().sweep(400)
	w.expect(other, "open")
	w.expect(w.pull, "open")
}

func TestUnblockingTheClosedOneUnparksItsSuccessor(t *testing.T) {
	w := newWait(t, renovateLogin, "")
	again := w.parked()
	w.pull.Comment("maintainer", "/regate unblock")
	w.run(w.pull)
	w.expectComment(w.pull, "#2 has taken its place")
	w.sweeps()
	w.expect(again, "open", "rebase")
}

func TestARefusedReopeningGetsTheUpdateRaisedAfresh(t *testing.T) {
	for bot, words := range map[string]string{renovateLogin: "regate has renamed it", dependabotLogin: "To have it back, put its branch"} {
		w := newWait(t, bot, "").closed()
		before := ownComments(w.pull)[0].ID
		rewritten := w.repo.Commit(w.pull.Branch(), githubtest.Commit{})
		w.release().sweeps()
		w.expect(w.pull, "closed")
		w.expectComment(w.pull, words)
		w.expectComment(w.pull, "force-pushed or recreated")
		renamed := strings.HasSuffix(w.pull.State().Title, " - unblocked")
		if renamed != (bot == renovateLogin) || ownComments(w.pull)[0].ID == before || w.repo.Tip(w.pull.Branch()) != rewritten {
			t.Errorf("%s: %+v", bot, w.pull.State())
		}
	}
}

func TestAUsersTokenCommandsDependabot(t *testing.T) {
	w := newWait(t, dependabotLogin, "")
	w.token = w.UserToken("reviewer")
	w.closed().release().sweeps()
	commands := slices.DeleteFunc(w.pull.State().Comments, func(c githubtest.Comment) bool { return !strings.Contains(c.Body, "@dependabot") })
	if w.expect(w.pull, "open"); len(commands) != 1 || commands[0].Body != "@dependabot rebase" {
		t.Errorf("%+v", commands)
	}
}

func TestAReleaseOfThePackageItselfMustBeAdopted(t *testing.T) {
	index := depsdevtest.New(t)
	index.Publish("pypi", "lib0", depsdevtest.Version{Version: "2.0.0"})
	w := newWait(t, renovateLogin, "deps: {releases_url: "+index.URL+"}")
	w.pull.Comment("maintainer", "/regate unblock\n/regate blocked-by pypi:lib0>=2.0.1")
	w.closed().idles()
	index.Publish("pypi", "lib0", depsdevtest.Version{Version: "2.0.1"})
	w.sweeps()
	w.expect(w.pull, "open", "rebase", "regate/held")
	w.expectComment(w.pull, "Update lib0 to 2.0.1 or later")
}

func TestATagClearsABlockerOnceItIsStable(t *testing.T) {
	w := newWait(t, dependabotLogin, "upstream: {blocked: [{match: lib0, by: 'github:example/plugin>=3.1'}]}")
	w.pull.Comment("maintainer", "/regate unblock example/plugin#1")
	w.closed().plugin.Release(githubtest.Release{Tag: "v3.2.0", Prerelease: true})
	w.plugin.Tag("v4.0.0-beta.1", "main")
	w.plugin.Tag("tools/v5.0.0", "main")
	w.idles()
	w.plugin.Tag("v3.10.0", "main")
	w.plugin.Tag("v3.9.0", "main")
	w.sweeps()
	w.expectComment(w.pull, "is released in v3.9.0")
}

func TestABlockerInTheSameRepositoryNeedsNoRelease(t *testing.T) {
	w := newWorld(t, "")
	first, second := w.change(), w.update("1.2.1")
	second.Comment("maintainer", "/regate blocked-by #1")
	w.run(second)
	w.expectStatus(second, "pending", "upstream.blocked")
	first.Merge("maintainer")
	w.Fail(githubtest.Fault{Match: "query Versions", Times: githubtest.Always})
	if w.run(second); !second.Merged() {
		t.Errorf("%+v", second.Status("regate"))
	}
}

// The bot announces a patch, and only the diff shows the major step that comes with it.
func TestAnUpdateSeenOnlyInTheDiffIsParkedAndUnparked(t *testing.T) {
	w := newWait(t, dependabotLogin, "").closed()
	again := w.open(githubtest.PR{
		Author: w.bot, Title: "Bump lib1 from 1.2.0 to 1.2.1", Body: "Bumps lib1 from 1.2.0 to 1.2.1.",
		Files: githubtest.Files{"p0/requirements.txt": "lib0==2.0.0\n", "p1/requirements.txt": "lib1==1.2.1\n"},
	})
	w.sweeps()
	w.expect(again, "open", "stop-updating")
	w.release().sweep(400)
	w.expect(again, "open")
}

func TestAUsersRuleCanCloseForABlocker(t *testing.T) {
	w := newWait(t, dependabotLogin, "rules: {disable: [upstream.blocked]}", rule(`close contains {"message": "later", "blocker": b.target} if {
	some b in input.blockers
	b.state == "open"
}`)).closed()
	w.idles()
	w.fix.Merge("maintainer")
	w.sweeps()
	w.expect(w.pull, "open")
}

func TestAnUpdateParkedForChurnStaysParked(t *testing.T) {
	w := newWait(t, renovateLogin, "")
	w.pull.Comment("maintainer", "/regate unblock")
	for range 20 {
		w.pull.ForcePush(githubtest.Commit{Files: githubtest.Files{"p0/requirements.txt": "lib0==2.0.0\n"}})
	}
	w.pull.Check("test", "failure")
	w.Advance(time.Hour)
	w.sweeps()
	w.Advance(72 * time.Hour)
	w.idles()
	w.expect(w.pull, "open", "stop-updating")

	w.pull.Unlabel("maintainer", "stop-updating")
	w.sweeps()
	w.expect(w.pull, "open")
}

func TestACleanReportFileIsNotBlamedForABlocker(t *testing.T) {
	w := newWait(t, dependabotLogin, "")
	g := w.gate()
	g.Reports = []inputs.RawReport{{Name: "lint.sarif", Content: `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": []}]}`}}
	g.Run(t.Context(), w.pull.Ref(), "")
	w.release().sweeps()
	w.pull.Approve("reviewer")
	w.run(w.pull)
	w.expectStatus(w.pull, "success", "")
}
