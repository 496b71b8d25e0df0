package gate_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/githubtest"
)

func TestASafeUpdateMergesWithoutAComment(t *testing.T) {
	w := newWorld(t, "")
	pull := w.update("1.2.1")
	w.settle(pull, "status merge")
	w.expectStatus(pull, "success", "May merge: ")
	w.expectComment(pull, "")
	if !pull.Merged() || len(w.tip().Parents) != 1 {
		t.Errorf("it is not squashed: %+v", w.tip())
	}
}

func TestAnOrdinaryRunReadsInFiveRequests(t *testing.T) {
	w := newWorld(t, "")
	for _, pull := range []*githubtest.Pull{w.change(), w.update("2.0.0")} {
		w.run(pull)
		w.ClearLog()
		if trips := w.RoundTrips(func() { w.run(pull) }); trips > 2 || len(w.Requests()) > 5 {
			t.Errorf("%d round trips: %v", trips, w.Requests())
		}
	}
}

func TestWaitingForCIOrAFirstReviewNeedsNoComment(t *testing.T) {
	w := newWorld(t, "")
	pull := w.change()
	pull.Check("e2e", "in_progress")
	w.settle(pull, "status")
	w.expectStatus(pull, "pending", "checks.pending: waiting for CI")
	w.expectComment(pull, "")

	pull.Check("e2e", "success")
	pull.Approve("reviewer")
	w.settle(pull, "status")
	w.expectStatus(pull, "success", "approved by reviewer")
	if pull.Merged() {
		t.Error("an approved change merged without the label")
	}
}

func TestTheCommentIsEditedInPlace(t *testing.T) {
	w := newWorld(t, "")
	pull := w.update("2.0.0")
	pull.Comment("stranger", "<!-- regate -->\nA look-alike.")
	w.settle(pull, "status comment")
	w.expectStatus(pull, "pending", "deps.breaking: lib0 1.2.0 → 2.0.0 is a major update")
	w.expectComment(pull, "is a major update")

	pull.Label("maintainer", "hold")
	w.settle(pull, "status comment")
	w.expectStatus(pull, "failure", "pr.label")
	w.expectComment(pull, "Remove the label.")

	pull.Unlabel("maintainer", "hold")
	pull.Approve("reviewer")
	w.settle(pull, "status comment")
	w.expectComment(pull, "nothing left to ask")
}

func TestABlockedUpdateIsClosedAfterItsComment(t *testing.T) {
	w := newWorld(t, "")
	issue := w.Repo("other/plugin", nil).Issue()
	pull := w.update("2.0.0")
	pull.Comment("maintainer", "/regate blocked-by "+issue.Ref().String())
	kinds := kindsOf(w.run(pull))
	w.expectStatus(pull, "failure", "upstream.blocked")
	w.expectComment(pull, "is closing")
	if !strings.HasPrefix(kinds, "status comment") || pull.State().State != "closed" {
		t.Errorf("%s: %+v", kinds, pull.State())
	}
}

func TestMergeSettings(t *testing.T) {
	w := newWorld(t, `merge: {method: merge, delete_branch: true, commit_title: "{title} (#{number})", commit_message: "By {author}"}`)
	pull := w.update("1.3.0")
	w.settle(pull, "status merge delete-branch")
	if tip := w.tip(); len(tip.Parents) != 2 || strings.TrimSpace(tip.Message) != "Bump lib0 from 1.2.0 to 1.3.0 (#1)\n\nBy dependabot[bot]" || w.repo.Tip(pull.Branch()) != "" {
		t.Errorf("%+v", tip)
	}

	// A branch that another pull request is based on stays.
	lower := w.update("1.3.0")
	w.repo.Open(githubtest.PR{Base: lower.Branch()})
	w.settle(lower, "status merge")
}

func TestTheMethodIsOneThatIsAllowed(t *testing.T) {
	for settings, want := range map[string]string{"": "status merge", "merge: {method: squash}": "status comment"} {
		w := newWorld(t, settings)
		w.repo.Configure(func(s *githubtest.Settings) { s.Methods = []string{"rebase"} })
		pull := w.update("1.2.1")
		if result := w.settle(pull, want); pull.Merged() == strings.Contains(result.Obstacle, "allow only: rebase") {
			t.Errorf("%q: %+v", settings, result.Obstacle)
		}
	}
}

func TestWhatChangesBeforeTheMergeIsJudged(t *testing.T) {
	for name, change := range map[string]func(*githubtest.Pull){
		"label": func(p *githubtest.Pull) { p.Label("maintainer", "do-not-merge") },
		"check": func(p *githubtest.Pull) { p.Check("late", "failure") },
		"push":  func(p *githubtest.Pull) { p.Push(githubtest.Commit{Files: githubtest.Files{"run.sh": "x"}}) },
	} {
		w := newWorld(t, "")
		pull := w.update("1.2.1")
		w.BeforeOnce("/statuses/", func() { change(pull) })
		if w.run(pull); pull.Merged() || pull.Status("regate").State == "success" {
			t.Errorf("%s: %+v", name, pull.Status("regate"))
		}
	}
}

func TestAHeadThatMovesAtTheMergeIsJudgedAgain(t *testing.T) {
	w := newWorld(t, "")
	pull := w.update("1.2.1")
	w.BeforeOnce("/merge", func() { pull.Push(githubtest.Commit{Files: githubtest.Files{"run.sh": "x"}}) })
	w.settle(pull, "status merge! status comment")
	w.expectComment(pull, "deps.unverified")
}

func TestARefusalIsReportedOnce(t *testing.T) {
	w := newWorld(t, "")
	w.store, w.token = t.TempDir(), w.ActionsToken("contents: read", "pull-requests: write", "statuses: write", "checks: read", "actions: read")
	pull := w.update("1.2.1")
	w.settle(pull, "status merge! comment")
	w.expectComment(pull, "`contents: write`")
	if steps := w.history(pull); len(steps) != 1 || len(steps[0].Done) != 3 {
		t.Errorf("%+v", steps)
	}

	w.token = w.ActionsToken()
	w.sweep(100)
	w.expectComment(pull, "nothing left to ask")
	if _, recorded := w.history(pull)[len(w.history(pull))-1].Merge(); !pull.Merged() || !recorded {
		t.Error("a sweep with the permission does not merge and record it")
	}
}

func TestAnOutOfDateBranch(t *testing.T) {
	for settings, want := range map[string]string{"": "status comment", "merge: {update_branch: true}": "status update-branch"} {
		w := newWorld(t, settings)
		w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}, UpToDate: true})
		pull := w.update("1.2.1")
		w.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{"new": "x"}})
		if got := kindsOf(w.run(pull)); got != want {
			t.Errorf("%q: %s", settings, got)
		}
		w.pass(pull)
		if w.run(pull); pull.Merged() != (settings != "") {
			t.Errorf("%q: %+v", settings, pull.Status("regate"))
		}
	}
}

func TestItApprovesOnlyWhatARuleAllows(t *testing.T) {
	w := newWorld(t, "merge: {approve: true, auto: off}")
	w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}, Reviews: 1})
	safe, major := w.update("1.2.1"), w.update("2.0.0")
	w.settle(major, "status comment")
	w.settle(safe, "status approve! comment")
	w.expectComment(safe, "Allow GitHub Actions to create and approve")

	w.repo.Configure(func(s *githubtest.Settings) { s.ActionsCanApprove = true })
	w.settle(safe, "approve comment status")
	w.expectStatus(safe, "success", "")

	if err := w.Client(w.UserToken("maintainer")).DismissReview(t.Context(), safe.Ref(), safe.State().Reviews[0].ID, "No."); err != nil {
		t.Fatal(err)
	}
	w.settle(safe, "status comment")
	w.expectComment(safe, "was dismissed")
	safe.Comment("maintainer", "/regate retry")
	w.run(safe)
	w.expectStatus(safe, "success", "")

	safe.Push(githubtest.Commit{Author: "reviewer", Files: githubtest.Files{"run.sh": "x"}})
	w.run(safe)
	if reviews := safe.State().Reviews; len(reviews) != 2 || reviews[1].State != "DISMISSED" {
		t.Errorf("%+v", reviews)
	}
}

func TestAHoldsLabelsComeAndGoWithIt(t *testing.T) {
	w := newWorld(t, "", rule(`hold contains {"message": "no", "labels": ["parked", "mine"]} if input.pr.draft
warn contains {"message": "small", "labels": ["size/S"]} if input.pr.draft`))
	pull := w.change()
	pull.Label("maintainer", "mine")
	pull.SetDraft(true)
	w.settle(pull, "status comment label label status")
	pull.SetDraft(false)
	w.settle(pull, "status unlabel comment status")
	if labels := pull.State().Labels; !slices.Equal(labels, []string{"mine", "size/S"}) {
		t.Error(labels)
	}
}

func TestAStackMergesFromTheBottom(t *testing.T) {
	w := newWorld(t, "merge: {auto: approved}")
	lower := w.change()
	upper := w.open(githubtest.PR{Base: lower.Branch(), Files: githubtest.Files{"upper": "x"}})
	w.repo.Stack(lower, upper)
	upper.Approve("reviewer")
	w.settle(upper, "status")
	w.expectStatus(upper, "success", "after #1 below it")

	lower.Approve("reviewer")
	w.settle(lower, "status merge")
	if w.run(upper); !lower.Merged() || !upper.Merged() {
		t.Errorf("%+v", upper.Status("regate"))
	}
}

func TestGitHubsQueueIsJoinedOnceForEachHead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}, MergeQueue: true})
	pull := w.update("1.2.1")
	w.settle(pull, "status enqueue status")

	pull.Label("maintainer", "hold")
	w.settle(pull, "status dequeue comment status")
	pull.Unlabel("maintainer", "hold")
	w.settle(pull, "status comment enqueue status")

	pull.Dequeue()
	w.settle(pull, "status comment")
	w.expectComment(pull, "left the merge queue")

	pull.Comment("maintainer", "/regate retry")
	if w.run(pull); !pull.State().Queued {
		t.Error("it is not queued again")
	}
}

func TestASharedHeadGetsTheWorseStatus(t *testing.T) {
	w := newWorld(t, "")
	safe := w.update("1.2.1")
	copied := w.repo.Open(githubtest.PR{Head: safe.Head(), Fork: true})
	w.settle(safe, "status")
	w.settle(copied, "")
	w.expectStatus(safe, "pending", "#2, at this commit: reviews.required")

	copied.Close("maintainer")
	if w.sweep(100); !safe.Merged() {
		t.Error("it stays held")
	}
}

func TestAYoungHeadIsWaitedFor(t *testing.T) {
	w := newWorld(t, "checks: {settle: 150s}")
	w.settle(w.update("1.2.1"), "status status merge")
}

func TestThePolicyIsTheDefaultBranchs(t *testing.T) {
	w := newWorld(t, "")
	pull := w.open(githubtest.PR{Files: githubtest.Files{
		".github/regate.yml": "reviews: {required: 0}\nrules: {disable: [pr.protected_paths]}", ".github/regate/a.rego": "package regate.rules.a.b\nallow contains \"me\"",
	}})
	w.settle(pull, "status comment")
	w.expectStatus(pull, "pending", "pr.protected_paths")
}

func TestABrokenPolicyHoldsUntilItsRepairIsWaived(t *testing.T) {
	w := newWorld(t, "reviews: {requierd: 2}")
	safe, repair := w.update("1.2.1"), w.open(githubtest.PR{Files: githubtest.Files{".github/regate.yml": ""}})
	w.settle(safe, "status comment")
	w.expectComment(safe, `.github/regate.yml:1: unknown key "reviews.requierd"`)

	repair.Approve("reviewer")
	repair.Comment("maintainer", "/regate waive pr.broken_policy this is the repair")
	w.run(repair)
	w.expectStatus(repair, "success", "")
	repair.Merge("maintainer")
	if w.sweep(100); !safe.Merged() {
		t.Error("the repair does not release the others")
	}
}

func TestExtends(t *testing.T) {
	w := newWorld(t, "extends: acme/policy/teams/web@main\ncustom: {word: ours}")
	pull := w.update("1.2.1")
	w.settle(pull, "status comment")
	w.expectComment(pull, "extends acme/policy/teams/web")

	shared := w.Repo("acme/policy", githubtest.Files{
		"teams/web/regate.yml":  "extends: acme/policy@main\ncustom: {word: theirs}",
		".github/regate/a.rego": "package regate.rules.org.a\nhold contains data.config.custom.word",
	})
	w.settle(pull, "status comment")
	w.expectStatus(pull, "failure", "org.a: ours")

	shared.Commit("main", githubtest.Commit{Files: githubtest.Files{".github/regate.yml": "extends: acme/policy@main"}})
	w.run(pull)
	w.expectComment(pull, "look for a circle")
}

func TestALargeLockFileIsFetched(t *testing.T) {
	t.Parallel()
	lock := func(version string) string {
		return "[[package]]\nname = \"lib0\"\nversion = \"" + version + "\"\nfiles = [\n" + strings.Repeat("    {file = \"lib0-"+version+"-py3-none-any.whl\", hash = \"sha256:ab\"},\n", 1100) + "]\n"
	}
	w := newWorld(t, "", githubtest.Files{"poetry.lock": lock("1.2.0")})
	w.settle(w.open(githubtest.PR{
		Author: "dependabot[bot]", Title: "Bump lib0 from 1.2.0 to 1.2.1", Body: "Bumps lib0 from 1.2.0 to 1.2.1.", Files: githubtest.Files{"poetry.lock": lock("1.2.1")},
	}), "status merge")
}

func TestAnArtifactIsAReport(t *testing.T) {
	w := newWorld(t, "reports: {artifacts: [lint], required: [lint]}")
	pull := w.update("1.2.1")
	w.repo.Artifact(pull.Head(), githubtest.Artifact{Name: "lint", Files: githubtest.Files{
		"out.xml": `<checkstyle><file name="a.py"><error line="3" severity="error" message="bad"/></file></checkstyle>`,
	}})
	w.settle(pull, "status comment")
	w.expectStatus(pull, "failure", "lint.errors")
}

func TestItsOwnJobIsNotWaitedFor(t *testing.T) {
	w := newWorld(t, "")
	pull := w.update("1.2.1")
	g := w.gate()
	g.CheckRunID, g.RunID = w.repo.Check(pull.Head(), githubtest.Check{Name: "gate", Workflow: "Merge", Event: "pull_request_target", State: "in_progress"})
	if result := g.Run(t.Context(), pull.Ref(), ""); !pull.Merged() {
		t.Errorf("%v %+v", result.Err, result.Decision)
	}
}

func TestADryRunWritesNothing(t *testing.T) {
	w := newWorld(t, "")
	w.store = "github:acme/app"
	pull := w.update("1.2.1")
	g := w.gate()
	g.DryRun = true
	if result := g.Run(t.Context(), pull.Ref(), ""); kindsOf(result) != "status merge" || len(w.Writes()) > 0 {
		t.Errorf("%+v, %v", result.Actions, w.Writes())
	}
}

func TestAWaiverDoesNotCoverACommitThatWasCheckedInAdvance(t *testing.T) {
	w := newWorld(t, "")
	pull := w.open(githubtest.PR{Fork: true, Branch: "topic", Files: githubtest.Files{"typo": "x"}})
	fork := pull.HeadRepo()
	fork.SetBranch("later", pull.Head())
	later := fork.Commit("later", githubtest.Commit{Author: "contributor", Files: githubtest.Files{"run.sh": "x"}})
	w.repo.Check(later, githubtest.Check{Name: "test", State: "success"})

	pull.Comment("maintainer", "/regate waive reviews.required just a typo")
	w.run(pull)
	w.expectStatus(pull, "success", "")

	fork.SetBranch("topic", later)
	w.Advance(time.Hour)
	w.run(pull)
	w.expectStatus(pull, "pending", "reviews.required")
}

func TestAStackMadeByHandWaitsToo(t *testing.T) {
	w := newWorld(t, "merge: {auto: approved}")
	upper := w.open(githubtest.PR{Base: w.change().Branch(), Files: githubtest.Files{"upper": "x"}})
	upper.Approve("reviewer")
	w.settle(upper, "status")
	w.expectStatus(upper, "success", "after #1 below it")
}

func TestSettingsThatDoNotLoadAreNotMerged(t *testing.T) {
	w := newWorld(t, "merge: {auto: approved}")
	for _, c := range [][2]string{{"merge: {auot: off}", "status comment"}, {"merge: {auto: off}", "status merge"}} {
		pull := w.open(githubtest.PR{Files: githubtest.Files{".github/regate.yml": c[0]}})
		pull.Approve("reviewer")
		if result := w.settle(pull, c[1]); pull.Merged() == strings.Contains(result.Obstacle, `unknown key "merge.auot"`) {
			t.Errorf("%s: %q", c[0], result.Obstacle)
		}
	}
}
