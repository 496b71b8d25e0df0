package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/subset"
)

// This file checks a repository as the server sees it.

// Served is a repository, and what the server is told that bears on it.
type Served struct {
	Repo        pull.Repo
	OrgPolicies []policy.Organization
	Shared      []pull.Repo
}

// servedFacts are set in place of a workflow's when the server is the gate.
type servedFacts struct {
	appID int64
	// action is a workflow that still runs regate.
	action string
	// named says that the organisation's policy names the repository.
	named bool
}

var servedChecks = []namedCheck{
	{name: "gated", run: (*exam).gated},
	{name: "settings", run: (*exam).policy},
	{name: "status", run: (*exam).status},
	{name: "source", run: (*exam).statusSource},
	{name: "checks", run: (*exam).requiredChecks},
	{name: "reviews", run: (*exam).reviews},
	{name: "members", run: (*exam).members},
	{name: "merging", run: (*exam).merging},
	{name: "queue", run: (*exam).queue},
}

// ExamineServed checks a repository with a token as narrow as the server's. Of sources, the client is replaced.
func ExamineServed(ctx context.Context, app App, options github.Options, sources gather.Sources, s Served) ([]Finding, error) {
	var org policy.Organization
	for _, o := range s.OrgPolicies {
		if strings.EqualFold(o.Repo.Owner, s.Repo.Owner) {
			org = o
		}
	}
	client, err := servedClient(ctx, app, options, s.Repo, append(slices.Clone(s.Shared), org.Repo))
	if err != nil {
		return nil, err
	} else if client == nil {
		return []Finding{{
			Check: "gated", Level: Fail, Message: fmt.Sprintf("no active installation of the App reaches %s", s.Repo),
			Remedy: "Add it to the App's repositories, under GitHub Apps in the settings of " + s.Repo.Owner + ".",
		}}, nil
	}
	files, orgErr := org.Read(ctx, client.ReadConfig)
	sources.Client = client
	if org.Rev != "" && !org.IsOwnPolicyOf(s.Repo) {
		sources.Over = func(_ context.Context, own engine.Source) (engine.Source, error) {
			return org.Beneath(files, own), orgErr
		}
	}
	f, err := readFacts(ctx, sources.NewSession(), s.Repo)
	if err != nil {
		return nil, err
	}
	enabled := subset.Without(f.workflows, f.isDisabled)
	f.served, f.gate = &servedFacts{appID: app.ID, action: GateWorkflow(enabled)}, &gate{isServer: true}
	f.served.named, _ = policy.Names(files, s.Repo) // the check of the settings reports a broken policy
	return f.runAll(servedChecks), nil
}

// servedClient returns a client for the repository and the shared ones, or nil if the App does not reach it.
func servedClient(ctx context.Context, app App, options github.Options, repo pull.Repo, shared []pull.Repo) (*github.Client, error) {
	installations, err := app.Installations(ctx)
	i := slices.IndexFunc(installations, func(i github.Installation) bool { return strings.EqualFold(i.Account, repo.Owner) && !i.Suspended })
	if err != nil || i < 0 {
		return nil, err
	}
	connect := func(repositories []int64) (_ *github.Client, err error) {
		if options.Token, _, err = app.Token(ctx, installations[i].ID, repositories); err != nil {
			return nil, err
		}
		return github.New(options)
	}
	lister, err := connect(nil)
	if err != nil {
		return nil, err
	}
	installed, err := lister.InstalledRepositories(ctx)
	if err != nil {
		return nil, err
	}
	var ids []int64
	reached := false
	for _, r := range installed {
		is := func(other pull.Repo) bool { return strings.EqualFold(other.String(), r.Repo.String()) }
		if is(repo) || slices.ContainsFunc(shared, is) {
			ids, reached = append(ids, r.ID), reached || is(repo)
		}
	}
	if !reached {
		return nil, nil
	}
	return connect(ids)
}

func (e *exam) gated() string {
	switch {
	case e.Archived:
		e.note(Fail, "Unarchive it.", "%s is archived, so nothing can be written to it", e.repo)
	case e.served.action != "":
		e.note(Warn, "To move to the server, delete or disable that workflow.", "%s still runs regate, so the server stands back", e.served.action)
	case len(e.Config.Settings) == 0 && !e.served.named:
		e.note(Fail, "Add .github/regate.yml, or name it under repositories in the organisation's policy and give --org-policy.",
			"the server does not gate %s, so its pull requests get no status", e.repo)
	}
	return fmt.Sprintf("the server gates %s", e.repo)
}

// statusSource checks that the branch rules take regate's status from the App, and from nobody else.
func (e *exam) statusSource() string {
	if !e.statusRequired() || e.served.action != "" {
		return ""
	}
	const remedy = "Set its source to the App, under " + rulesPage + "."
	pinned := false
	for name, app := range e.rules.value.Apps {
		if !own.Check(name) {
			continue
		}
		pinned = true
		if app != e.served.appID {
			e.note(Fail, remedy, "the status %s is accepted only from the App %d, and the server is the App %d", name, app, e.served.appID)
		}
	}
	if !pinned {
		e.note(Warn, remedy, "the status %s is accepted from anybody, so any writer can post it", own.Status)
	}
	return "only the App's status counts"
}
