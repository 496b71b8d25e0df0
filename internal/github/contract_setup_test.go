package github_test

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/githubtest"
	"github.com/regate-dev/regate/internal/pull"
)

// The variables that point the contract at a repository. docs/testing.md describes them.
const (
	contractRepo  = "REGATE_CONTRACT_REPO"
	contractToken = "REGATE_CONTRACT_TOKEN"
	limitedToken  = "REGATE_CONTRACT_LIMITED_TOKEN"
	classicToken  = "REGATE_CONTRACT_CLASSIC_TOKEN"
	appToken      = "REGATE_CONTRACT_APP_TOKEN"
	teamMember    = "REGATE_CONTRACT_MEMBER"
	teamName      = "REGATE_CONTRACT_TEAM"
)

// TestContract checks the facts against the stand-in or, if contractRepo is set,
// against that repository. Nothing else differs between the two.
func TestContract(t *testing.T) {
	getenv, options := os.Getenv, github.Options{APIURL: os.Getenv("GITHUB_API_URL"), MaxWait: github.DefaultMaxWait}
	if getenv(contractRepo) == "" {
		t.Parallel()
		getenv, options = standIn(t)
	}
	repo, err := pull.ParseRepo(getenv(contractRepo))
	if err != nil || getenv(contractToken) == "" {
		t.Fatalf("set %s to a scratch repository, as OWNER/REPO, and %s to a token of its administrator", contractRepo, contractToken)
	}
	options.Pacer = github.NewPacer()
	run := time.Now().UnixNano()
	for i, fact := range contract {
		t.Run(fact.name, func(t *testing.T) {
			for _, name := range fact.needs {
				if getenv(name) == "" {
					t.Skipf("it needs %s", name)
				}
			}
			s := &site{t: t, ctx: t.Context(), getenv: getenv, options: options, repo: repo, prefix: fmt.Sprintf("contract-%d-%d/", run, i)}
			s.start()
			fact.check(s)
		})
	}
}

func standIn(t *testing.T) (getenv func(string) string, options github.Options) {
	srv := githubtest.New(t)
	srv.Repo("acme/scratch", nil)
	srv.Team("acme/staff", "acme/reviewers")
	srv.Team("acme/reviewers", "reviewer")
	env := map[string]string{
		contractRepo: "acme/scratch", contractToken: srv.UserToken("maintainer", "read:org"),
		limitedToken: srv.ActionsToken("actions: read", "checks: read", "contents: write", "issues: read", "pull-requests: write", "statuses: write"),
		classicToken: srv.UserToken("maintainer"), appToken: srv.AppToken("scanner", "checks: write"), teamMember: "reviewer", teamName: "acme/staff",
	}
	return func(name string) string { return env[name] }, srv.Options("")
}

// site is the repository as one fact uses it, through the API alone. The fact
// has a base branch of its own, and its branches are deleted afterwards.
type site struct {
	t       *testing.T
	ctx     context.Context
	getenv  func(string) string
	options github.Options
	repo    pull.Repo
	prefix  string

	client              *github.Client
	defaultBranch, base string
	names               int
}

func (s *site) start() {
	s.client = s.as(contractToken)
	setup, err := s.client.ReadSetup(s.ctx, s.repo)
	ok(s.t, err)
	s.defaultBranch = setup.DefaultBranch
	s.base = s.branch(setup.Config.Commit)
	s.commit(s.base, files{"shared.txt": "base\n"})
}

// as returns a client with the token in a variable.
func (s *site) as(variable string) *github.Client {
	options := s.options
	options.Token = s.getenv(variable)
	client, err := github.New(options)
	ok(s.t, err)
	return client
}

// api is for the requests that regate itself never makes.
func (s *site) api(variable string) *gh.Client {
	api := gh.NewClient(nil).WithAuthToken(s.getenv(variable))
	var err error
	api.BaseURL, err = url.Parse(strings.TrimRight(cmp.Or(s.options.APIURL, "https://api.github.com"), "/") + "/")
	ok(s.t, err)
	return api
}

// name returns a new name for a branch, which is deleted when the fact is done.
func (s *site) name() string {
	s.names++
	name := fmt.Sprint(s.prefix, s.names)
	s.t.Cleanup(func() { ok(s.t, s.client.DeleteBranch(context.WithoutCancel(s.ctx), s.repo, name)) })
	return name
}

func (s *site) branch(sha string) string {
	name := s.name()
	ok(s.t, s.client.CreateBranch(s.ctx, s.repo, name, sha))
	return name
}

func (s *site) tip(branch string) string {
	tip, err := s.client.Tip(s.ctx, s.repo, branch)
	ok(s.t, err)
	return tip
}

func (s *site) commit(branch string, change files) string {
	contents := map[string][]byte{}
	for path, text := range change {
		contents[path] = []byte(text)
	}
	sha, err := s.client.CommitFiles(s.ctx, s.repo, branch, s.tip(branch), "Change files", contents)
	ok(s.t, err)
	return sha
}

// proposal is an open pull request.
type proposal struct {
	ref          pull.Ref
	branch, head string
}

// open opens a pull request into the base. With no files, it adds one of its own.
func (s *site) open(body string, change files) proposal {
	branch := s.branch(s.tip(s.base))
	if change == nil {
		change = files{branch + ".txt": "text\n"}
	}
	head := s.commit(branch, change)
	pr, _, err := s.api(contractToken).PullRequests.Create(s.ctx, s.repo.Owner, s.repo.Name,
		&gh.NewPullRequest{Title: new("A test of regate's contract"), Body: &body, Head: &branch, Base: &s.base})
	ok(s.t, err)
	return proposal{pull.Ref{Repo: s.repo, Number: pr.GetNumber()}, branch, head}
}

func (s *site) openIssue() pull.Ref {
	issue, _, err := s.api(contractToken).Issues.Create(s.ctx, s.repo.Owner, s.repo.Name, &gh.IssueRequest{Title: new("A test of regate's contract")})
	ok(s.t, err)
	return pull.Ref{Repo: s.repo, Number: issue.GetNumber()}
}

// protect puts a ruleset on the base.
func (s *site) protect(rule *gh.RepositoryRule) {
	api := s.api(contractToken)
	// go-github's own method adds a field that GitHub does not describe.
	req, err := api.NewRequest(http.MethodPost, fmt.Sprintf("repos/%s/rulesets", s.repo), map[string]any{
		"name": s.prefix, "target": "branch", "enforcement": "active", "rules": []any{rule},
		"conditions": gh.RulesetConditions{RefName: &gh.RulesetRefConditionParameters{Include: []string{"refs/heads/" + s.base}, Exclude: []string{}}},
	})
	ok(s.t, err)
	var ruleset gh.Ruleset
	_, err = api.Do(s.ctx, req, &ruleset)
	ok(s.t, err)
	s.t.Cleanup(func() {
		_, err := api.Repositories.DeleteRuleset(context.WithoutCancel(s.ctx), s.repo.Owner, s.repo.Name, ruleset.GetID())
		ok(s.t, err)
	})
}

// eventually waits up to a minute for what GitHub does in the background.
func (s *site) eventually(what string, holds func() bool) {
	s.t.Helper()
	for range 30 {
		if holds() {
			return
		}
		ok(s.t, s.client.Sleep(s.ctx, 2*time.Second))
	}
	s.t.Fatalf("not within a minute: %s", what)
}

// gatherWhen returns a pull request, read whole, once its snapshot meets a condition.
func (s *site) gatherWhen(client *github.Client, pull proposal, what string, holds func(inputs.Snapshot) bool) (p *github.Pull) {
	s.t.Helper()
	s.eventually(what, func() bool {
		var err error
		p, err = client.Gather(s.ctx, pull.ref)
		ok(s.t, err)
		return holds(p.Snapshot)
	})
	unknown(s.t, p.Snapshot, "")
	return p
}

// gather waits until GitHub has worked out whether the pull request can merge.
func (s *site) gather(client *github.Client, pull proposal) *github.Pull {
	s.t.Helper()
	return s.gatherWhen(client, pull, "mergeability is known", func(snap inputs.Snapshot) bool { return snap.PullRequest.Mergeable != nil })
}

func (s *site) merge(client *github.Client, pull proposal) (string, error) {
	return client.Merge(s.ctx, pull.ref, github.Merge{SHA: pull.head, Method: "squash"})
}
