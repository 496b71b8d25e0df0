package gate_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/depsdev/depsdevtest"
	"github.com/regate-dev/regate/internal/githubtest"
)

// These tests have one read fail, and check that neither a sweep's stamp nor an empty list hides that.

func TestASweepLooksAgainAfterABlockersLookUpFailed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	plugin := w.Repo("example/plugin", nil)
	fix := plugin.Open(githubtest.PR{})
	pull := w.change()
	pull.Approve("reviewer")
	pull.Comment("maintainer", "/regate blocked-by example/plugin#1")
	fix.Merge("maintainer")
	plugin.Release(githubtest.Release{Tag: "v1.0.0"})
	// The look-up gives up after three attempts, and the one for the stamp then works.
	w.Fail(githubtest.Fault{Match: "query Upstream", Times: 3})
	w.run(pull)
	w.sweep(400)
	w.expectStatus(pull, "success", "")
}

func TestASweepLooksAgainAtAReleaseThatOnlyTheDiffNames(t *testing.T) {
	t.Parallel()
	for _, outage := range [][]int{{503, 503, 503}, {404}} {
		index := depsdevtest.New(t)
		w := newWorld(t, fmt.Sprintf("deps: {min_age: 72h, releases_url: %q}", index.URL))
		index.Publish("pypi", "lib0", depsdevtest.Version{Version: "1.2.1", Published: w.Now().Add(-1000 * time.Hour)})
		pull := w.open(githubtest.PR{
			Author: dependabotLogin, Title: "Update the requirements", Files: githubtest.Files{"p0/requirements.txt": "lib0==1.2.1\n"},
		})
		index.Fail(outage...)
		w.run(pull)
		w.expectStatus(pull, "pending", "deps.age")
		w.sweep(400)
		if status := pull.Status("regate"); strings.Contains(status.Description, "deps.age") {
			t.Errorf("after the answers %v and a sweep, the status is still %q", outage, status.Description)
		}
	}
}

func TestASweepLooksAgainAtTheMembersOfOwningTeams(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "", githubtest.Files{"CODEOWNERS": "* @acme/docs\r\n!bad not-an-owner\r\nfile1 @acme/Core @acme/gone # both\r\n"},
		rule(`hold contains "no owner has approved" if { some file in input.files; not "reviewer" in file.owner_logins }`))
	w.token = w.AppToken("gate")
	w.Team("acme/core", "reviewer")
	pull := w.change()
	pull.Approve("reviewer")
	w.Fail(githubtest.Fault{Match: "query Teams", Times: githubtest.Always})
	w.run(pull)
	w.expectStatus(pull, "failure", "no owner has approved")
	w.Heal()
	w.sweep(400)
	w.expectStatus(pull, "success", "")
}

func TestOnlyFiftyOwningTeamsAreRead(t *testing.T) {
	t.Parallel()
	var teams []string
	for i := range 51 {
		teams = append(teams, fmt.Sprint("acme/team", i))
	}
	w := newWorld(t, "", githubtest.Files{"CODEOWNERS": "* @" + strings.Join(teams, " @")},
		rule(`hold contains sprintf("%d of %d teams", [count(input.groups), count(file.owners)]) if some file in input.files`))
	w.token = w.AppToken("gate")
	for _, team := range teams {
		w.Team(team, "reviewer")
	}
	pull := w.change()
	pull.Approve("reviewer")
	w.run(pull)
	w.expectStatus(pull, "failure", "50 of 51 teams")
}

func TestAnEarlierCloseWhoseLabelsAreUnreadStillBlocks(t *testing.T) {
	t.Parallel()
	w := newWait(t, renovateLogin, "deps: {auto_merge: [major]}")
	w.token = w.UserToken("maintainer")
	again := w.closed().raise("2.1.0", "p0")
	w.Fail(githubtest.Fault{Match: "query Pulls", Field: "labels", Times: githubtest.Always})
	w.run(again)
	w.expect(again, "open")
	w.expectStatus(again, "failure", "pr.incomplete")
}

func TestNothingIsReopenedWhileTheBasesChangesAreUnread(t *testing.T) {
	t.Parallel()
	w := newWait(t, dependabotLogin, "").closed().release()
	w.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{"p0/requirements.txt": "lib0==2.0.0\n"}})
	w.Fail(githubtest.Fault{Match: "/compare/", Times: githubtest.Always})
	w.sweep(400)
	w.expect(w.pull, "closed", "regate/blocked")
	w.Heal()
	w.sweeps()
	w.expect(w.pull, "closed")
	w.expectComment(w.pull, "its base no longer needs the update")
}

func TestATokenThatExpiresWhileALargeFileIsReadFailsTheRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	pull := w.open(githubtest.PR{Author: dependabotLogin, Files: githubtest.Files{"big.lock": strings.Repeat("line\n", 4000)}})
	w.Fail(githubtest.Fault{Match: "query Files", Status: 401})
	w.gate().Run(t.Context(), pull.Ref(), "")
	w.expectStatus(pull, "error", "read the large files")
}
