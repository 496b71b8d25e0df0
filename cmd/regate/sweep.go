package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/wait"
)

func (a *app) sweepCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sweep [OWNER/REPO]",
		Short: "Run on every open pull request that has changed",
		Long: `Catch up on missed events and on rules that depend on the time. Pull requests
for which nothing has changed are read in bulk and left alone.`,
		Args: arguments(0, 1),
	}
	c := a.actingFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		repo, err := a.repository(cmd.Context(), args)
		if err != nil {
			return err
		}
		return c.sweep(cmd.Context(), repo)
	}
	return cmd
}

func (c *acting) sweep(ctx context.Context, repo pull.Repo) error {
	if c.budget < gate.MinBudget {
		return usageError{fmt.Errorf("--budget is too small to judge one pull request; give at least %d", gate.MinBudget)}
	}
	g, store, err := c.gate(ctx, repo)
	if err != nil {
		return err
	}
	response, err := wait.Handle(ctx, g, gate.Request{Repo: repo, Event: actions.Event{Sweep: true}, Budget: c.budget, Progress: c.progress()})
	results := response.Results
	if err != nil && len(results) == 0 {
		return err
	}
	outcomes := gate.Outcomes(results, c.dryRun)
	rows, usage := report.OutcomeRows(outcomes), g.Client.Usage()
	totals := fmt.Sprintf("pull requests: %d, requests: %d, writes: %d", len(results), usage.Requests, usage.Writes)
	err = errors.Join(err, printTable(c.app, rows, outcomes), c.publish(ctx, g, store, results, false, report.MarkdownTable(rows)+"\n"+totals+"\n"))
	g.Log.Info(totals)
	return err
}
