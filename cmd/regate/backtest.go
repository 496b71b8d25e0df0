package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
)

func (a *app) backtestCommand() *cobra.Command {
	var bounds audit.Bounds
	cmd := &cobra.Command{
		Use:   "backtest STORE",
		Short: "List the past verdicts that other settings or policies would change",
		Long: "Decide the recorded snapshots with the local settings and policies, and list\n" +
			"each whose verdict or auto-merge would change, with the rules that change it.\n" +
			"The exit code is 0 whatever changes.\n\n" + storeHelp,
		Example: "  regate backtest github:acme/widgets --policy new-rules --config new.yml",
		Args:    arguments(1, 1),
		RunE: a.withStore(func(ctx context.Context, store *audit.Store, _ []string) error {
			if bounds.Decisions < 0 {
				return usageError{errors.New("--last must be 0 or more")}
			}
			policy, err := a.localEngine(ctx)
			if err != nil {
				return err
			}
			result, err := store.Backtest(ctx, policy, bounds, report.Progress(a.progress(), "tried"))
			if err != nil {
				return err
			}
			for _, failure := range result.Failures {
				a.fail(failure)
			}
			return errors.Join(a.printBacktest(result), result.Damage)
		}),
	}
	a.policyFlags(cmd)
	a.orgPolicyFlag(cmd)
	cmd.Flags().Func("repo", "try only the decisions of `OWNER/REPO`", func(name string) error {
		repo, err := pull.ParseRepo(name)
		bounds.Repository = repo.String()
		return err
	})
	cmd.Flags().IntVar(&bounds.Decisions, "last", 0, "try only the newest `N` decisions")
	a.formatFlag(cmd, "text", "json", "markdown")
	return cmd
}

func (a *app) printBacktest(result audit.Backtest) error {
	if a.format == "markdown" {
		_, err := fmt.Fprint(a.stdout, view.BacktestMarkdown(result))
		return err
	}
	var changes []view.Change
	for _, change := range result.Changes {
		changes = append(changes, view.Backtested(change))
	}
	return errors.Join(a.printChanges(changes), a.printSummary(view.BacktestSummary(result)))
}
