package main

import (
	"context"
	"errors"
	"os"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/workspace"
)

// pacer is nil, which keeps writes a second apart. Tests set one that does not wait.
var pacer *github.Pacer

// client returns the one client of this process, made from the environment.
func (a *app) client(ctx context.Context) (*github.Client, error) {
	a.connect.Do(func() {
		var options github.Options
		if options, a.connectErr = github.FromEnvironment(ctx, os.Getenv); a.connectErr == nil {
			options.Pacer = pacer
			a.github, a.connectErr = github.New(options)
		}
	})
	return a.github, a.connectErr
}

// repository returns the argument, else the repository of the Actions job, else that of the git remote.
func (a *app) repository(ctx context.Context, args []string) (pull.Repo, error) {
	name := os.Getenv("GITHUB_REPOSITORY")
	if len(args) > 0 {
		name = args[0]
	}
	if name == "" {
		name = workspace.Origin(ctx)
	}
	if name == "" {
		return pull.Repo{}, usageError{errors.New("there is no git remote to take the repository from; name it as OWNER/REPO")}
	}
	repo, err := pull.ParseRepo(name)
	if err != nil {
		return repo, usageError{err}
	}
	return repo, nil
}

// clientFor finds the repository first, so that a usage error comes before a missing token.
func (a *app) clientFor(ctx context.Context, args []string) (*github.Client, pull.Repo, error) {
	repo, err := a.repository(ctx, args)
	if err != nil {
		return nil, repo, err
	}
	client, err := a.client(ctx)
	return client, repo, err
}

func (a *app) sources(client *github.Client) gather.Sources {
	sources := gather.Sources{Client: client, Log: a.log(), Policies: policy.NewCache(), Override: a.paths}
	if a.orgPolicy.Rev != "" {
		sources.Over = func(ctx context.Context, own engine.Source) (engine.Source, error) {
			return a.orgPolicy.Bind(ctx, a.readConfig, own)
		}
	}
	return sources
}
