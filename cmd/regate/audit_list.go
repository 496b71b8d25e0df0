package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
		Short:   "List the decisions, in the order recorded",
		Long:    "List the decisions that match every filter, in the order recorded.\n\n" + storeHelp,
		Example: "  regate audit list github:acme/widgets --verdict merge --since 2026-03 --format csv",
		Args:    arguments(1, 1),
		RunE: a.withStore(func(ctx context.Context, store *audit.Store, _ []string) error {
			steps, err := store.Select(ctx, filter, nil)
			if err != nil && len(steps) == 0 {
				return err
			}
			if len(steps) == 0 && a.format == "text" {
				fmt.Fprintln(a.stderr, "regate: no decision matches")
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
	var given *[]string
	cmd := &cobra.Command{
		Use:     "report STORE",
		Short:   "Print the decisions as one HTML page",
		Long:    "Print one HTML page, which needs no other file and makes no request.\n\n" + storeHelp,
		Example: "  regate audit report github:acme/widgets --since 2026-01 > report.html",
		Args:    arguments(1, 1),
		RunE: a.withStore(func(ctx context.Context, store *audit.Store, _ []string) error {
			steps, err := store.Select(ctx, filter, report.Progress(a.stderr, "read"))
			var notes []string
			if errors.Is(err, audit.ErrDamaged) {
				notes = append(notes, "This report is incomplete: "+err.Error())
			} else if err != nil {
				return err
			}
			if len(*given) > 0 {
				notes = append(notes, "This report has only the decisions that match "+strings.Join(*given, " ")+", and so have its totals.")
			}
			return errors.Join(err, page.Write(a.stdout, steps, notes...))
		}),
	}
	given = filterFlags(cmd, &filter)
	return cmd
}

// filterFlags returns the filters as they will have been given.
func filterFlags(cmd *cobra.Command, f *audit.Filter) *[]string {
	var given []string
	flag := func(name, usage string, set func(string) error) {
		cmd.Flags().Func(name, usage, func(s string) error {
			if slices.Contains(given, "--"+name) {
				return errors.New("a filter takes one value")
			}
			given = append(given, "--"+name, s)
			if err := set(s); err != nil || f.Before.IsZero() || f.Since.Before(f.Before) {
				return err
			}
			return errors.New("--since is later than --until")
		})
	}
	flag("pr", "only this pull request: `N`, OWNER/REPO#N or its URL", f.SetPull)
	flag("commit", "only this head or merge `COMMIT`", func(s string) (err error) {
		f.Commit, err = audit.ParseID(s)
		return err
	})
	flag("verdict", "only this `VERDICT`: merge, hold, close", func(s string) error {
		if f.Verdict = engine.Verdict(s); f.Verdict != engine.VerdictMerge && f.Verdict != engine.VerdictHold && f.Verdict != engine.VerdictClose {
			return errors.New("use one of merge, hold, close")
		}
		return nil
	})
	flag("rule", "only those with a finding of this `RULE` or group", func(s string) error {
		f.Rule = strings.TrimSuffix(s, ".*")
		return nil
	})
	flag("author", "only pull requests that this `LOGIN` opened", func(s string) error {
		f.Author = s
		return nil
	})
	flag("since", "only from this `DATE` on: 2026-03-10, 2026-03 or an RFC 3339 time", func(s string) (err error) {
		f.Since, _, err = audit.ParsePeriod(s)
		return err
	})
	flag("until", "only up to the end of this `DATE`", func(s string) (err error) {
		_, f.Before, err = audit.ParsePeriod(s)
		return err
	})
	return &given
}
