package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/page"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/report"
)

func (a *app) auditListCommand() *cobra.Command {
	var filter audit.Filter
	cmd := &cobra.Command{
		Use:     "list STORE",
		Short:   "List the decisions, oldest first",
		Long:    "List the decisions that match every filter, oldest first.\n\n" + storeHelp,
		Example: "  regate audit list github:acme/widgets --verdict merge --since 2026-03 --format csv",
		Args:    arguments(1, 1),
		RunE: a.withStore(func(ctx context.Context, store *audit.Store, _ []string) error {
			steps, err := store.Select(ctx, filter, nil)
			if err != nil && len(steps) == 0 {
				return err
			}
			entries := view.Entries(steps)
			if a.format == "csv" {
				return errors.Join(err, view.CSV(a.stdout, entries))
			}
			return errors.Join(err, table(a, view.Rows(entries), entries))
		}),
	}
	filterFlags(cmd, &filter)
	a.formatFlag(cmd, "text", "json", "csv", "markdown")
	return cmd
}

func (a *app) auditReportCommand() *cobra.Command {
	var filter audit.Filter
	cmd := &cobra.Command{
		Use:     "report STORE",
		Short:   "Print the decisions as one HTML page",
		Long:    "Print one HTML page, which needs no other file and makes no request.\n\n" + storeHelp,
		Example: "  regate audit report github:acme/widgets --since 2026-01 > report.html",
		Args:    arguments(1, 1),
		RunE: a.withStore(func(ctx context.Context, store *audit.Store, _ []string) error {
			// A page would not show that a damaged record was left out.
			steps, err := store.Select(ctx, filter, report.Progress(a.stderr, "read"))
			if err != nil {
				return err
			}
			return page.Write(a.stdout, steps)
		}),
	}
	filterFlags(cmd, &filter)
	return cmd
}

func filterFlags(cmd *cobra.Command, f *audit.Filter) {
	flags := cmd.Flags()
	flags.Func("pr", "only this pull request: `N`, OWNER/REPO#N or its URL", f.SetPull)
	flags.Func("commit", "only this head or merge `COMMIT`", func(s string) (err error) {
		f.Commit, err = audit.ParseID(s)
		return err
	})
	flags.Func("verdict", "only this `VERDICT`: merge, hold, close", func(s string) error {
		if f.Verdict = engine.Verdict(s); f.Verdict != engine.VerdictMerge && f.Verdict != engine.VerdictHold && f.Verdict != engine.VerdictClose {
			return errors.New("use one of merge, hold, close")
		}
		return nil
	})
	flags.StringVar(&f.Rule, "rule", "", "only those with a finding of this `RULE` or group")
	flags.StringVar(&f.Author, "author", "", "only pull requests that this `LOGIN` opened")
	flags.Func("since", "only from this `DATE` on: 2026-03-10, 2026-03 or an RFC 3339 time", func(s string) (err error) {
		f.Since, _, err = audit.ParsePeriod(s)
		return err
	})
	flags.Func("until", "only up to the end of this `DATE`", func(s string) (err error) {
		_, f.Before, err = audit.ParsePeriod(s)
		return err
	})
}
