//go:build !noserver

package server

import (
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
)

const actionWorkflow = "name: regate\non: pull_request_target\njobs:\n  regate:\n    steps:\n      - uses: regate-dev/regate@v1\n"

func commit(repo *githubtest.Repo, name, text string) {
	repo.Commit("main", githubtest.Commit{Files: githubtest.Files{name: text}})
}

func TestTheOrganisationsPolicyBindsAndNames(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		const shared = holds + "locked: [reviews.required]\nrepositories: ['service-*', '!service-old']\n"
		org := w.repo("policy", shared+"reviews: {required: 2}\n")
		commit(org, ".github/regate/org.rego", "package regate.rules.org.drafts\n\nhold contains \"a draft\" if input.pr.draft\n")
		service := w.repo("service-a", "")
		named, excluded := open(service), open(w.repo("service-old", ""))
		loose, extending := open(w.repo("loose", "reviews: {required: 0}\n")), open(w.repo("extending", "extends: acme/policy@main\n"))
		w.options.OrgPolicies = []policy.Organization{must(policy.ParseOrganization("acme/policy"))}
		w.start()
		w.shows(named, "pending", "2 approvals")
		w.shows(extending, "pending", "2 approvals")
		w.shows(excluded, "", "")
		w.shows(loose, "failure", "locked")

		named.Approve("reviewer")
		w.shows(named, "pending", "2 approvals")
		commit(org, settingsFile, shared+"reviews: {required: 1}\n")
		w.shows(named, "success", "")

		commit(org, settingsFile, "reviews: [")
		if w.shows(named, "failure", "broken_policy"); !strings.Contains(w.problems(), "acme/policy@HEAD does not load") {
			t.Errorf("problems: %s", w.problems())
		}
		commit(org, settingsFile, shared)
		w.shows(named, "success", "")

		commit(service, ".github/workflows/regate.yml", actionWorkflow)
		w.shows(named, "pending", "stands back")
	})
}

func TestAPolicyIsDroppedOnlyOnPurpose(t *testing.T) {
	w := onSQLite(t)
	w.repo("policy", holds+"reviews: {required: 2}\nrepositories: [named]\n")
	pr, named := open(w.repo("app", merges)), open(w.repo("named", ""))
	pr.Approve("reviewer")
	named.Approve("reviewer")
	named.Approve("maintainer")
	w.options.OrgPolicies = []policy.Organization{must(policy.ParseOrganization("acme/policy"))}
	w.start()
	w.shows(pr, "pending", "2 approvals")
	w.shows(named, "success", "")
	w.stop()

	w.options.OrgPolicies = nil
	err := must(New(w.options)).Serve(t.Context(), must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")))
	if err == nil || !strings.Contains(err.Error(), "--drop-org-policy acme") {
		t.Fatalf("a start without the policy: %v", err)
	}
	w.options.DroppedPolicies = []string{"ACME"}
	w.start()
	if w.shows(named, "pending", "no longer gates"); !pr.Merged() {
		t.Error("the policy still binds")
	}
}

func TestATokenReachesOnlyTheSharedRepositories(t *testing.T) {
	w := onSQLite(t)
	shared := w.repo("shared", holds+"reviews: {required: 3}\n")
	w.repo("secret", holds+"reviews: {required: 4}\n")
	allowed, denied := open(w.repo("one", "extends: acme/shared@main\n")), open(w.repo("two", "extends: acme/secret@main\n"))
	w.options.Shared = []pull.Repo{shared.Name()}
	w.start()
	w.shows(allowed, "pending", "3 approvals")
	w.shows(denied, "failure", "broken_policy")
	commit(shared, settingsFile, holds+"reviews: {required: 5}\n")
	w.shows(allowed, "pending", "5 approvals")
}

func TestItStandsBackFromTheActionAndFromRepositoriesWithoutSettings(t *testing.T) {
	w := onSQLite(t)
	repo := w.repo("app", merges)
	commit(repo, ".github/workflows/regate.yml", actionWorkflow)
	pr := open(repo)
	w.start()
	if w.shows(pr, "", ""); !strings.Contains(w.problems(), "regate.yml still runs the Action") {
		t.Errorf("problems: %s", w.problems())
	}
	commit(repo, ".github/workflows/regate.yml", githubtest.Deleted)
	w.shows(pr, "pending", "approval")

	commit(repo, settingsFile, githubtest.Deleted)
	w.app.Webhooks() // the push's webhook is late
	w.github.ClearLog()
	pr.Approve("reviewer")
	if w.settle(); len(w.writes()) > 0 {
		t.Errorf("without settings: %v", w.writes())
	}
}

func TestARepositoryIsFollowedThroughItsLife(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		repo := w.repo("app", holds)
		first := open(repo)
		w.start()
		w.shows(first, "pending", "approval")
		for name, toggle := range map[string]func(off bool){
			"suspended": w.org.Suspend,
			"archived":  func(off bool) { w.org.Archive(repo, off) },
			"removed": func(off bool) {
				if off {
					w.org.Remove(repo)
				} else {
					w.org.Add(repo)
				}
			},
		} {
			toggle(true)
			w.settle()
			pr := open(repo)
			if w.settle(); pr.Status(own.Status).State != "" {
				t.Errorf("a status while it is %s", name)
			}
			toggle(false)
			w.shows(pr, "pending", "approval")
		}
		oldest := w.history(first)[0].ID
		w.org.Rename(repo, "renamed")
		w.settle()
		other := w.app.Install("other")
		w.org.Transfer(repo, other)
		w.settle()
		first.Approve("reviewer")
		w.shows(first, "success", "")
		if steps := w.history(first); !slices.ContainsFunc(steps, func(s audit.Step) bool { return s.ID == oldest }) {
			t.Errorf("the first record is not among the %d under the new name", len(steps))
		}
		w.verify(audit.Trust{})
		other.Uninstall()
		w.settle()
		if h := must(w.server.Health(t.Context())); len(h.Installations) != 1 || len(h.Problems) > 0 || w.count("server_heads") > 0 {
			t.Errorf("after uninstalling: %+v", h)
		}
	})
}

func TestAPolicyWhoseOwnerIsNotInstalledHolds(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.repo("policy", holds+"repositories: [service]\n")
		named, withSettings := open(w.repo("service", "")), open(w.repo("app", holds))
		named.Approve("reviewer")
		withSettings.Approve("reviewer")
		w.options.OrgPolicies = []policy.Organization{must(policy.ParseOrganization("acme/policy"))}
		w.start()
		w.shows(named, "success", "")

		w.org.RenameAccount("apex")
		// A stranger takes the old name.
		w.github.Repo("acme/policy", githubtest.Files{settingsFile: merges})
		w.shows(named, "failure", "broken_policy")
		w.shows(withSettings, "failure", "broken_policy")
		const advice = "the App is not installed on acme; correct the flag"
		if comments := withSettings.State().Comments; !strings.Contains(w.problems(), advice) || len(comments) != 1 || !strings.Contains(comments[0].Body, advice) {
			t.Errorf("problems: %s\ncomments: %v", w.problems(), comments)
		}

		w.stop()
		w.options.OrgPolicies = []policy.Organization{must(policy.ParseOrganization("apex/policy"))}
		w.start()
		w.shows(named, "success", "")
		if w.shows(withSettings, "success", ""); w.problems() != "" {
			t.Errorf("problems: %s", w.problems())
		}
	})
}

func TestRecordsStayWithTheirRepositoryWhenNamesPassOn(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		one, two := w.repo("one", holds), w.repo("two", holds)
		inOne, inTwo := one.Open(githubtest.PR{Title: "In one"}), two.Open(githubtest.PR{Title: "In two"})
		titles := func(name string) (all []string) {
			for _, step := range must(w.server.Records().History(t.Context(), name, 1)) {
				all = append(all, step.Pull.Title)
			}
			return slices.Compact(all)
		}
		expect := func(name, title string) {
			t.Helper()
			if got := titles(name); !slices.Equal(got, []string{title}) {
				t.Errorf("%s has the records of %q, want %q", name, got, title)
			}
		}
		w.start()
		w.settle()

		w.stop()
		w.org.Rename(one, "spare")
		w.org.Rename(two, "one")
		w.org.Rename(one, "two")
		w.app.Webhooks()
		w.start()
		w.settle()
		expect("acme/two", "In one")
		expect("acme/one", "In two")
		inOne.Check("test", "failure")
		w.shows(inOne, "failure", "test")

		former := formerName(must(w.server.holderOf(t.Context(), "acme/one")))
		w.org.Remove(two)
		w.org.Rename(two, "elsewhere")
		w.app.Webhooks()
		newcomer := w.repo("one", holds).Open(githubtest.PR{Title: "New"})
		w.shows(newcomer, "pending", "")
		expect("acme/one", "New")
		expect(former, "In two")

		w.org.Add(two)
		inTwo.Check("test", "failure")
		w.shows(inTwo, "failure", "test")
		expect("acme/elsewhere", "In two")
		w.verify(audit.Trust{})
	})
}

func TestADisabledActionGivesWayAtTheNextSweep(t *testing.T) {
	w := onSQLite(t)
	repo := w.repo("app", holds)
	commit(repo, ".github/workflows/regate.yml", actionWorkflow)
	pr := open(repo)
	w.start()
	w.shows(pr, "", "")
	repo.Configure(func(s *githubtest.Settings) {
		s.Actions.Disabled = map[string]string{".github/workflows/regate.yml": "disabled_manually"}
	})
	w.sweepAfter(2 * time.Hour)
	if w.shows(pr, "pending", "approval"); w.problems() != "" {
		t.Errorf("problems: %s", w.problems())
	}
}

func TestLeavingATeamTakesAnApprovalAway(t *testing.T) {
	w := onSQLite(t)
	w.github.Team("acme/web", "reviewer")
	pr := open(w.repo("app", holds+"reviews: {rules: [{paths: ['*'], from: [acme/web]}]}\n"))
	other := open(w.repo("other", holds))
	pr.Approve("reviewer")
	w.start()
	w.shows(pr, "success", "")

	w.github.ClearLog()
	w.github.Team("acme/web", "maintainer")
	w.org.Emit("membership", "removed", nil, "maintainer", map[string]any{"scope": "team"})
	w.shows(pr, "pending", "acme/web")
	if slices.ContainsFunc(w.github.Requests(), func(r githubtest.Request) bool { return strings.Contains(r.Body, `"`+other.Ref().Repo.Name+`"`) }) {
		t.Error("it swept a repository whose policy names no team")
	}
}

func TestBadNewsArrivesWhileTheSurveyFails(t *testing.T) {
	w := onSQLite(t)
	repo := w.repo("app", holds)
	pr := open(repo)
	pr.Approve("reviewer")
	w.start()
	w.shows(pr, "success", "")
	w.github.Fail(githubtest.Fault{Match: "Paths", Times: githubtest.Always})
	commit(repo, ".github/workflows/ci.yml", "name: ci\non: push\n")
	w.deliver()
	pr.Check("test", "failure")
	w.until("the bad news", func() bool { return pr.Status(own.Status).State == "failure" })
}

func TestAPushToTheBaseJudgesOnlyWhatItCanChange(t *testing.T) {
	w := onSQLite(t)
	w.github.Team("acme/web", "maintainer")
	repo := w.repo("app", holds+"reviews: {rules: [{paths: ['*'], from: [acme/web]}]}\n")
	commit(repo, ".github/regate/update.rego", `package regate.rules.team.update

warn contains {"message": "kept up to date", "update_branch": true} if input.pr.title == "Follow"
`)
	waiting, following := open(repo), repo.Open(githubtest.PR{Title: "Follow"})
	waiting.Approve("reviewer")
	w.start()
	w.settle()

	w.github.ClearLog()
	head := following.Head()
	commit(repo, "news", "text\n")
	if w.settle(); len(w.requests("..."+waiting.Head())) > 0 || following.Head() == head {
		t.Errorf("requests: %v", w.github.Requests())
	}

	// The push has not put off the routine sweep, which finds what no event told.
	w.github.Team("acme/web", "reviewer")
	w.github.Advance(59 * time.Minute)
	commit(repo, "news", "more text\n")
	w.shows(waiting, "pending", "")
	w.sweepAfter(2 * time.Minute)
	w.shows(waiting, "success", "")
}
