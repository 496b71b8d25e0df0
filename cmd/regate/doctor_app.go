package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/regate-dev/regate/internal/doctor"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
)

// examineApp checks the App of the environment, and then the repository if one is named.
func (c *serving) examineApp(ctx context.Context, args []string) (_ []doctor.Finding, err error) {
	var served doctor.Served
	if served.OrgPolicies, served.Shared, err = c.sharedPolicies(); err == nil && len(args) > 0 {
		served.Repo, err = pull.ParseRepo(args[0])
	}
	if err != nil {
		return nil, usageError{err}
	}
	app := doctor.App{URL: strings.TrimSpace(os.Getenv("REGATE_URL"))}
	id, key, _, err := appSecrets()
	if err != nil {
		return nil, err
	}
	options := github.Options{APIURL: os.Getenv("GITHUB_API_URL"), GraphQLURL: os.Getenv("GITHUB_GRAPHQL_URL"), MaxWait: github.DefaultMaxWait}
	if app.App, err = github.NewApp(options, id, key); err != nil {
		return nil, err
	}
	app.ID = id
	findings, err := doctor.ExamineApp(ctx, app)
	if err != nil || len(args) == 0 {
		return findings, err
	}
	more, err := doctor.ExamineServed(ctx, app, options, c.sources(nil), served)
	if err != nil {
		// What is wrong with the App is often why.
		c.fail(fmt.Errorf("check %s: %w", served.Repo, err))
	}
	return append(findings, more...), nil
}
