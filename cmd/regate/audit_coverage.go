package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/page"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
)

func (a *app) auditCoverageCommand() *cobra.Command {
	var auditor coverage.Auditor
	var store, bundle string
	cmd := &cobra.Command{
		Use:   "coverage [OWNER/REPO|OWNER]...",
		Short: "Say of every commit on a branch whether it went through the gate",
		Long: "Give each commit that reached the default branch in a period one class: gated,\n" +
			"waived, overridden, unjudged or direct. OWNER alone stands for all its repositories.\n" +
			"The exit code is 3 if any is of the last three, or the history was rewritten.\n\n" + storeHelp,
		Example: "  regate audit coverage acme/widgets --since 2026-03 --until 2026-03\n  regate audit coverage acme --since 2026-01 --bundle evidence.zip",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			ctx := cmd.Context()
			// SaveBundle refuses it too, but only after all the history has been read.
			if _, err := os.Lstat(bundle); err == nil {
				return fmt.Errorf("%s exists; name a new file for the bundle", bundle)
			}
			if store != "" {
				if auditor.Store, err = a.openStore(ctx, store, audit.Options{}); err != nil {
					return err
				}
			}
			defer auditor.Close()
			if err := a.cover(ctx, &auditor, args); err != nil || len(auditor.Branches) == 0 {
				return err
			}
			if auditor.HasBypass() && a.exit == exitOK {
				a.exit = exitHold
			}
			return errors.Join(a.printCoverage(&auditor), a.saveBundle(&auditor, bundle))
		},
	}
	cmd.Flags().StringVar(&store, "audit", "", "the `STORE` of the records (default: each repository's own branch)")
	cmd.Flags().StringVar(&auditor.Branch, "branch", "", "this `BRANCH` instead of the default one")
	cmd.Flags().StringVar(&bundle, "bundle", "", "also write the rows, their records and policies to a new ZIP `FILE`")
	newFilters(cmd).period(&auditor.Period, "", "what was merged or pushed")
	a.formatFlag(cmd, "text", "json", "csv", "html")
	return cmd
}

func (a *app) cover(ctx context.Context, auditor *coverage.Auditor, args []string) error {
	targets, err := a.coverageTargets(ctx, args)
	if err != nil {
		return err
	}
	if auditor.Client, err = a.client(ctx); err != nil {
		return err
	}
	status := report.NewStatusLine(a.progress())
	auditor.Progress = status.Show
	failures := auditor.Cover(ctx, targets)
	status.Clear()
	for _, failure := range failures {
		a.fail(failure)
	}
	if len(auditor.Branches)+len(failures) == 0 {
		return errors.New("no repository that the token can see has the branch")
	}
	return ctx.Err()
}

func (a *app) coverageTargets(ctx context.Context, args []string) (targets []coverage.Target, err error) {
	if len(args) == 0 {
		repo, err := a.repository(ctx, nil)
		return []coverage.Target{{Repo: repo}}, err
	}
	for _, arg := range args {
		if strings.Contains(arg, "/") {
			repo, err := pull.ParseRepo(arg)
			if err != nil {
				return nil, usageError{err}
			}
			targets = append(targets, coverage.Target{Repo: repo})
			continue
		}
		client, err := a.client(ctx)
		if err != nil {
			return nil, err
		}
		owned, err := client.Repositories(ctx, arg)
		if err != nil {
			return nil, err
		}
		for _, repo := range owned {
			targets = append(targets, coverage.Target{Repo: repo, Optional: true})
		}
	}
	return targets, nil
}

func (a *app) printCoverage(auditor *coverage.Auditor) error {
	switch a.format {
	case "text":
		view.Coverage(a.stdout, &auditor.Report)
		return nil
	case "html":
		return page.WriteCoverage(a.stdout, &auditor.Report, auditor.Steps())
	}
	// JSON and CSV have only a line for each commit, so the rewrites and notes go to the log.
	for _, rewrite := range auditor.Rewrites {
		a.log().Warnf("the history of %s was rewritten: %s", rewrite.Repository, rewrite.What)
	}
	for _, note := range auditor.Notes {
		a.log().Warn(note)
	}
	if a.format == "csv" {
		return view.CoverageCSV(a.stdout, auditor.Rows)
	}
	return printJSONLines(a.stdout, auditor.Rows)
}

func (a *app) saveBundle(auditor *coverage.Auditor, name string) error {
	if name == "" {
		return nil
	}
	sum, err := auditor.SaveBundle(name)
	if err == nil {
		a.log().Infof("wrote %s; keep its SHA-256 apart from it: %s", name, sum)
	}
	return err
}
