//go:build !noserver

package server

import (
	"slices"
	"strings"
	"testing"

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
