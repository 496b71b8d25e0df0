package doctor

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/workflow"
)

// recentPulls is how many recent pull requests show what CI reports.
const recentPulls = 10

// facts are all that the checks look at.
type facts struct {
	*github.Setup
	repo     pull.Repo
	settings *config.Settings
	// brokenPolicy is why the repository's settings or policies do not load.
	brokenPolicy error
	// groups are the teams and organisations that the policy names.
	groups       []string
	unreadGroups []inputs.Unknown

	workflows       []workflow.Workflow
	brokenWorkflows []error
	// gate is nil if no workflow runs regate.
	gate *gate
	// app is set for the checks of the App, and served for those of a repository that it gates.
	app    *appFacts
	served *servedFacts
	// dependabot is the text of Dependabot's settings.
	dependabot string

	rules, auditRules optional[github.BranchRules]
	// queueRules are those of the queue's own branches, if it is on.
	queueRules      map[string]optional[github.BranchRules]
	recent          optional[[]github.RecentPull]
	disabled        optional[map[string]string]
	actionsSettings optional[github.ActionsSettings]
}

// optional is a fact that the token may not reach.
type optional[T any] struct {
	value T
	err   error
}

func newOptional[T any](value T, err error) optional[T] { return optional[T]{value, err} }

func readFacts(ctx context.Context, session *gather.Session, repo pull.Repo) (*facts, error) {
	client := session.Client
	setup, err := client.ReadSetup(ctx, repo)
	if err != nil {
		return nil, err
	}
	policy, err := session.Policy(ctx, setup.Config)
	if err != nil {
		return nil, err
	}
	f := &facts{Setup: setup, repo: repo, settings: policy.Settings, brokenPolicy: policy.Broken}
	if err := f.readFiles(ctx, client); err != nil {
		return nil, err
	}
	if err := f.readGroups(ctx, client, policy.Engine.InputOptions().Groups); err != nil {
		return nil, err
	}
	f.rules = newOptional(client.ReadBranchRules(ctx, repo, setup, setup.DefaultBranch))
	f.auditRules = newOptional(client.ReadBranchRules(ctx, repo, setup, audit.Branch))
	f.queueRules = f.readQueueRules(ctx, client)
	f.recent = newOptional(client.RecentPulls(ctx, repo, setup.DefaultBranch, recentPulls))
	f.disabled = newOptional(client.DisabledWorkflows(ctx, repo))
	f.actionsSettings = newOptional(client.ReadActionsSettings(ctx, repo))
	// An outage says nothing of the token, and must not pass as a healthy set-up.
	for _, err := range []error{f.rules.err, f.auditRules.err, f.recent.err, f.disabled.err, f.actionsSettings.err} {
		if err != nil && !errors.Is(err, pull.ErrRefused) {
			return nil, err
		}
	}
	return f, nil
}

func (f *facts) readFiles(ctx context.Context, client *github.Client) error {
	names, err := client.ListDir(ctx, f.repo, f.Config.Commit, workflow.Dir)
	if err != nil {
		return err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !workflow.IsFile(name) })
	for i, name := range names {
		names[i] = path.Join(workflow.Dir, name)
	}
	const yml, yaml = ".github/dependabot.yml", ".github/dependabot.yaml"
	files, err := client.ReadFiles(ctx, f.repo, f.Config.Commit, append(names, yml, yaml)...)
	f.dependabot = cmp.Or(string(files[yml]), string(files[yaml]))
	delete(files, yml)
	delete(files, yaml)
	f.workflows, f.brokenWorkflows = workflow.Parse(files)
	f.gate = findGate(f.workflows)
	return err
}

// ciWorkflows returns the workflows, other than the gate, that can check a pull request.
func (f *facts) ciWorkflows() []workflow.Workflow {
	return subset.Without(f.workflows, func(w workflow.Workflow) bool {
		return !w.IsCI(f.DefaultBranch) || f.isDisabled(w) || f.gate != nil && w.Path == f.gate.Path
	})
}

func (f *facts) isDisabled(w workflow.Workflow) bool { return f.disabled.value[w.Path] != "" }

func (f *facts) hasQueue() bool { return slices.Contains(f.rules.value.Types, "merge_queue") }

func (f *facts) merges() bool { return f.settings.Merge.Auto != "off" }
