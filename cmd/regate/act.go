package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/gate"
	"github.com/regate-dev/regate/internal/proposal"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
)

// acting is what run and sweep share.
type acting struct {
	*app
	job                actions.Job
	store              string
	dryRun, failOnHold bool
	budget             int
}

func (a *app) actingFlags(cmd *cobra.Command) *acting {
	c := &acting{app: a, job: actions.Job{Getenv: os.Getenv}}
	cmd.Flags().StringVar(&c.store, "audit", "", "the `STORE` for the records, or off (default the repository's branch regate/audit)")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "print the writes instead of making them")
	cmd.Flags().BoolVar(&c.failOnHold, "fail-on-hold", false, "exit with 3 for a hold and 4 for a close")
	cmd.Flags().IntVar(&c.budget, "budget", 400, "the most requests that a sweep makes")
	a.policyFlags(cmd)
	a.formatFlag(cmd, "text", "json", "markdown")
	return c
}

// gate returns the gate, and its store or nil.
func (c *acting) gate(ctx context.Context, repo pull.Repo) (g gate.Gate, store *audit.Store, err error) {
	client, err := c.client(ctx)
	if err != nil {
		return g, nil, err
	}
	g = gate.Gate{Sources: c.sources(client), DryRun: c.dryRun}
	g.CheckRunID = c.job.CheckRunID()
	g.RunID, g.RunURL = c.job.Run()
	if store, g.Fault = c.storeToWrite(ctx, cmp.Or(c.store, "github:"+repo.String())); store != nil {
		g.Store = store
	}
	return g, store, nil
}

// publish sets the exit code, and hands the results to the Actions job after the start of its summary.
func (c *acting) publish(ctx context.Context, g gate.Gate, store *audit.Store, results []gate.Result, readOnly bool, summary string) error {
	outcomes := gate.Outcomes(results, c.dryRun)
	for _, result := range results {
		switch {
		case readOnly && errors.Is(result.Err, pull.ErrRefused):
			g.Log.Warnf("this event's token is read-only, so the status is left to a run from the default branch: %v", result.Err)
		case result.Err != nil:
			c.fail(result.Err)
		}
		if c.failOnHold {
			c.raiseExitCode(result.Verdict())
		}
	}
	for _, outcome := range outcomes {
		if outcome.Decision != nil || outcome.Error != "" || outcome.Bypass != "" {
			summary += "\n" + outcome.Markdown()
		}
	}
	// The runner reads commands from both streams, and standard output may be JSON.
	if err := c.job.Publish(c.stderr, summary, outcomes); err != nil || !c.job.Active() {
		return err
	}
	return c.job.Summary(proposal.Summary(ctx, g.Client.ReadConfig, store, results))
}

func (c *acting) printOutcomes(outcomes []report.Outcome) error {
	if c.format == "json" {
		return printJSONLines(c.stdout, outcomes)
	}
	for _, outcome := range outcomes {
		if c.format == "markdown" {
			fmt.Fprintln(c.stdout, outcome.Markdown())
		} else {
			report.NewText(c.stdout).Outcome(outcome)
		}
	}
	return nil
}
