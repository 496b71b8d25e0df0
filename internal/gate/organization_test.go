package gate_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/longtest"
)

const numbers = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

// vouchedFor opens a stranger's change to the end of a list, which is approved and
// labelled automerge. Then the base gets a line at the list's start.
func vouchedFor(t *testing.T, settings string) (*world, *githubtest.Pull) {
	t.Parallel()
	w := newWorld(t, settings, githubtest.Files{"list": numbers})
	pull := w.open(githubtest.PR{Files: githubtest.Files{"list": numbers + "ten\n"}})
	pull.Approve("reviewer")
	pull.Label("maintainer", "automerge")
	w.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{"list": "0\n" + numbers}})
	return w, pull
}

func holdsOf(decision engine.Decision) (holds string) {
	for _, finding := range decision.Findings {
		if finding.Blocks() {
			holds += finding.Rule + ": " + finding.Message + "\n"
		}
	}
	return holds
}

// expectHold runs the gate, and expects a hold with the words.
func (w *world) expectHold(pull *githubtest.Pull, words string) {
	w.t.Helper()
	if holds := holdsOf(w.run(pull).Decision); !strings.Contains(holds, words) || pull.Merged() {
		w.t.Errorf("want %q among the holds:\n%s", words, holds)
	}
}

func (w *world) expectMerge(pull *githubtest.Pull) {
	w.t.Helper()
	if result := w.run(pull); !pull.Merged() {
		w.t.Errorf("it is not merged: %+v", result.Decision.Findings)
	}
}

func TestUpdatingTheBranchKeepsTheApprovalThatLedToIt(t *testing.T) {
	w, pull := vouchedFor(t, "merge: {update_branch: true}")
	w.token = w.AppToken("gate")
	w.repo.Protect("main", githubtest.Rules{RequiredChecks: []string{"regate"}, UpToDate: true})
	approved := pull.Head()
	if w.run(pull); pull.Head() == approved {
		t.Fatal("the branch is not updated")
	}
	w.pass(pull)
	w.expectMerge(pull)
}

func TestWhatSurvivesAnUpdate(t *testing.T) {
	const stale = "the approval by reviewer is of an earlier change"
	for name, c := range map[string]struct {
		settings string
		update   func(*githubtest.Pull)
		hold     string
	}{
		"the approver's merge":  {"", func(p *githubtest.Pull) { p.UpdateBranch("reviewer") }, ""},
		"the author's rebase":   {"", func(p *githubtest.Pull) { p.Rebase("contributor") }, ""},
		"the approver's rebase": {"", func(p *githubtest.Pull) { p.Rebase("reviewer") }, ""},
		"with the setting off":  {"reviews: {keep_on_same_diff: false}", func(p *githubtest.Pull) { p.UpdateBranch("maintainer") }, stale},
		"a rebase with an edit": {"", func(p *githubtest.Pull) {
			p.ForcePush(githubtest.Commit{Files: githubtest.Files{"list": "0\n" + numbers + "eleven\n"}})
		}, stale},
		"a push, then a merge": {"", func(p *githubtest.Pull) {
			p.Push(githubtest.Commit{Files: githubtest.Files{"more": "text\n"}})
			p.UpdateBranch("maintainer")
		}, stale},
	} {
		t.Run(name, func(t *testing.T) {
			w, pull := vouchedFor(t, c.settings)
			c.update(pull)
			if w.pass(pull); c.hold == "" {
				w.expectMerge(pull)
				return
			}
			w.expectHold(pull, c.hold)
			// The label has expired too.
			pull.Approve("reviewer")
			if decision := w.run(pull).Decision; decision.Verdict != engine.VerdictMerge || pull.Merged() {
				t.Errorf("%+v", decision)
			}
		})
	}
}

func TestAWaiverDoesNotSurviveAnUpdate(t *testing.T) {
	w, pull := vouchedFor(t, "merge: {auto: \"off\"}\nchecks: {required: [audit]}")
	pull.Comment("maintainer", "/regate waive checks.pending the auditor is away")
	if decision := w.run(pull).Decision; decision.Verdict != engine.VerdictMerge {
		t.Fatalf("%+v", decision)
	}
	pull.UpdateBranch("maintainer")
	w.pass(pull)
	w.expectHold(pull, "checks.pending")
}

func TestWhoeverResolvesAConflictHasWorkedOnIt(t *testing.T) {
	w, pull := vouchedFor(t, "")
	w.repo.Commit("main", githubtest.Commit{Files: githubtest.Files{"list": numbers + "10\n"}})
	pull.ResolveConflict("maintainer", githubtest.Files{"list": numbers + "10 (ten)\n"})
	w.pass(pull)
	pull.Approve("maintainer")
	w.expectHold(pull, "the approval by maintainer does not count, as they worked on it; the approval by reviewer is of an earlier change")
}

func TestAnApproverWhoIsAskedAgainHasNotApproved(t *testing.T) {
	w, pull := vouchedFor(t, "")
	pull.RequestReview("reviewer")
	w.expectHold(pull, "they have been asked to review again")
	pull.Approve("reviewer")
	w.expectMerge(pull)
}

func TestWhoeverSetAnAgentToWorkCannotApprove(t *testing.T) {
	w := newWorld(t, "merge: {auto: approved}")
	w.repo.SetRole("admin", "admin")
	w.Account("maintainer", "m@example.com")
	pull := w.open(githubtest.PR{Author: "coder[bot]", Message: "Fix\n\nCo-authored-by: A Maintainer <m@example.com>"})
	pull.Assign("coder[bot]", "admin")
	pull.Unassign("admin", "admin")
	pull.Approve("maintainer")
	pull.Approve("admin")
	w.expectHold(pull, "the approval by admin does not count, as they set the coding agent to work; the approval by maintainer does not count, as they set")
	pull.Approve("reviewer")
	w.expectMerge(pull)
}

func TestATeamsApprovalBindsSafeUpdatesToo(t *testing.T) {
	w := newWorld(t, "reviews: {rules: [{paths: [/p0], from: [acme/payments]}]}")
	w.Team("acme/payments", "acme/billing")
	w.Team("acme/billing", "reviewer")
	pull := w.update("1.2.1")
	pull.Approve("maintainer")
	w.expectHold(pull, "read the members of acme/payments")
	w.expectComment(pull, "members: read")

	w.token = w.AppToken("gate")
	w.expectHold(pull, "the change to p0/requirements.txt needs 1 approval from acme/payments and has 0")
	pull.Approve("reviewer")
	w.expectMerge(pull)
}

func TestAnOrdinaryPullRequestCostsNoMore(t *testing.T) {
	w := newWorld(t, "", rule(`hold contains "behind" if input.pr.behind_by > 100`))
	pull := w.change()
	pull.Approve("reviewer")
	pull.Push(githubtest.Commit{Files: githubtest.Files{"fix": "text\n"}, Message: "Fix\n\nCo-authored-by: A Reviewer <r@example.com>"})
	pull.Label("maintainer", "automerge")
	w.pass(pull)
	w.run(pull)
	for _, request := range w.Requests() {
		if slices.ContainsFunc([]string{"Teams", "CoAuthors", "/activity", "/actions/runs"}, func(name string) bool { return strings.Contains(request.Name, name) }) {
			t.Errorf("it asked for %s", request)
		}
	}
}

// lockedStory has a repository that tries to get round the two approvals from a
// team which its shared policy locks, and a pull request with only one.
func lockedStory(t githubtest.TB, settings string, files ...githubtest.Files) (*world, *githubtest.Pull) {
	w := newWorld(t, "extends: acme/policy@main\n"+settings, files...)
	w.token = w.AppToken("gate")
	w.repo.SetRole("admin", "admin")
	w.Team("acme/leads", "reviewer", "admin")
	w.Repo("acme/policy", githubtest.Files{
		".github/regate.yml": "reviews: {required: 2}\nmerge: {auto: approved}\nlocked: [reviews.required, org.leads]",
		".github/regate/leads.rego": `package regate.rules.org.leads

import data.regate.lib

hold contains "two leads must approve" if not lib.approved_by(["acme/leads"], 2)
`,
	})
	pull := w.change()
	pull.Approve("reviewer")
	return w, pull
}

func TestALockedPolicyCannotBeDropped(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		settings, hold string
		files          githubtest.Files
	}{
		"a setting": {"reviews: {required: 0}", ".github/regate.yml:2: reviews.required is locked at 2", nil},
		"a rule":    {"rules: {warn: [org.leads]}", ".github/regate.yml:2: the rule org.leads is locked", nil},
		"an allow":  {"", ".github/regate/rule.rego:3: this allow would pass", rule(`allow contains "always"`)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, pull := lockedStory(t, c.settings, c.files)
			w.expectHold(pull, c.hold)
			w.expectComment(pull, "locks")

			// Waiving the attempt leaves what is locked in force.
			pull.Comment("maintainer", "/regate waive pr.broken_policy it is urgent")
			w.expectHold(pull, "org.leads: two leads must approve\nreviews.required: it needs 2 approvals and has 1")
			pull.Approve("admin")
			w.run(pull)
			w.expectStatus(pull, "success", "")
		})
	}
}

func TestARepositoryCanTightenALockedPolicy(t *testing.T) {
	w, pull := lockedStory(t, "reviews: {required: 3}")
	pull.Approve("admin")
	w.expectHold(pull, "it needs 3 approvals and has 2")
	pull.Approve("maintainer")
	w.expectMerge(pull)
}

func TestNoFaultGetsRoundALock(t *testing.T) {
	t.Parallel()
	story := func(t *testing.T) (*world, *githubtest.Pull) {
		w, pull := lockedStory(t, "reviews: {required: 0}\nrules: {disable: [org.leads]}")
		pull.Comment("maintainer", "/regate waive pr.broken_policy it is urgent")
		w.ClearLog()
		return w, pull
	}
	w, pull := story(t)
	w.run(pull)
	var names []string
	for _, request := range w.Requests() {
		names = append(names, request.Name)
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for _, i := range longtest.Sample(t, len(names), 2) {
		name := names[i]
		for _, status := range []int{http.StatusBadGateway, http.StatusNotFound} {
			t.Run(name+" "+http.StatusText(status), func(t *testing.T) {
				t.Parallel()
				w, pull := story(t)
				w.Fail(githubtest.Fault{Match: name, Status: status, Times: githubtest.Always})
				w.gate().Run(t.Context(), pull.Ref(), "")
				if pull.Merged() || pull.Status("regate").State == "success" {
					t.Errorf("it passes: %+v", pull.Status("regate"))
				}
				w.Heal()
				w.expectHold(pull, "org.leads: two leads must approve")
			})
		}
	}
}
