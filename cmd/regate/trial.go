package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/trial"
	"github.com/regate-dev/regate/internal/workspace"
)

func (a *app) trialCommand() *cobra.Command {
	var last int
	var storeName string
	cmd := &cobra.Command{
		Use:   "trial [OWNER/REPO]",
		Short: "Show what regate would have done with past pull requests",
		Long: `Judge the pull requests that were merged or closed last, as they stood when they
ended. It needs only a token that can read, and no set-up.

The policy is that of --config and --policy; else that in .github, in a clone of
the repository; else that of its default branch; else the default one.
The exit code is 0 whatever the verdicts.`,
		Example: "  regate trial acme/widgets\n  regate trial acme/widgets --last 300 --config new.yml --audit trial-records",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			if last < 1 {
				return usageError{errors.New("--last must be 1 or more")}
			}
			client, repo, err := a.clientFor(ctx, args)
			if err != nil {
				return err
			}
			store, err := a.storeToWrite(ctx, storeName)
			if err != nil {
				return err
			}
			if a.paths.Config == "" && len(a.paths.Policies) == 0 && strings.EqualFold(workspace.Origin(ctx), repo.String()) {
				if a.paths, err = workspace.Found(); err != nil {
					return err
				}
			}
			result, err := trial.Run(ctx, a.sources(client).NewSession(), repo, last, report.Progress(a.progress(), "judged"))
			for _, failure := range result.Failures {
				a.fail(failure)
			}
			if len(result.Results) == 0 && (err != nil || len(result.Failures) > 0) {
				return err
			}
			if store != nil {
				err = errors.Join(err, result.Record(ctx, store))
			}
			if a.format == "json" {
				return errors.Join(err, printJSONLines(a.stdout, result.Results))
			}
			result.WriteText(a.stdout, result.PolicyName(a.paths.Names()), result.Suggest(ctx))
			return err
		},
	}
	a.policyFlags(cmd)
	a.orgPolicyFlag(cmd)
	cmd.Flags().IntVar(&last, "last", 100, "judge the `N` pull requests that ended last")
	cmd.Flags().StringVar(&storeName, "audit", audit.Off, "keep the decisions in this `STORE`, marked as a trial, for backtest")
	a.formatFlag(cmd, "text", "json")
	return cmd
}
