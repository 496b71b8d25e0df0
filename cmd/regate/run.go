package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/wait"
	"github.com/regate-dev/regate/internal/workspace"
)

func (a *app) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [OWNER/REPO#N]",
		Short: "Decide a pull request, record that, and act on it",
		Long: `Gather, decide, record and act: post the status, keep the comment, and merge or
close. With no argument, the Actions event says which pull requests; a schedule
sweeps them all. The exit code is 0 whatever the verdict.`,
		Example: "  regate run acme/widgets#7 --dry-run",
		Args:    arguments(0, 1),
	}
	c := a.actingFlags(cmd)
	a.reportFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		repo, event, err := c.event(ctx, args)
		if err != nil {
			return err
		}
		if event.Sweep {
			return c.sweep(ctx, repo)
		}
		g, store, err := c.gate(ctx, repo)
		if err != nil {
			return err
		}
		request := gate.Request{Repo: repo, Event: event}
		if g.Fault == nil {
			request.Reports, g.Fault = workspace.ReadReports(c.reports)
		}
		response, err := wait.Handle(ctx, g, request)
		results := response.Results
		if err == nil && len(results) == 0 {
			g.Log.Info("this event is about no open pull request")
		}
		return errors.Join(err, c.printOutcomes(gate.Outcomes(results, c.dryRun)), c.publish(ctx, g, store, results, event.ReadOnly, ""))
	}
	return cmd
}

// event returns the Actions event or, with an argument, an event about that pull request.
func (c *acting) event(ctx context.Context, args []string) (pull.Repo, actions.Event, error) {
	if len(args) == 0 {
		event, err := c.job.Event()
		if errors.Is(err, actions.ErrNoEvent) {
			err = usageError{err}
		}
		if err != nil {
			return pull.Repo{}, event, err
		}
		repo, err := c.repository(ctx, nil)
		return repo, event, err
	}
	if _, _, err := pull.ParseRef(args[0]); err != nil {
		return pull.Repo{}, actions.Event{}, usageError{err}
	}
	client, err := c.client(ctx)
	if err != nil {
		return pull.Repo{}, actions.Event{}, err
	}
	ref, err := client.ParsePull(args[0])
	return ref.Repo, actions.Event{Numbers: []int{ref.Number}}, err
}
