package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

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
				a.log().Info("no decision matches")
			}
			entries := view.Entries(steps)
			if a.format == "csv" {
				return errors.Join(err, view.CSV(a.stdout, entries))
			}
			return errors.Join(err, printTable(a, view.Rows(entries), entries))
		}),
	}
	decisionFilters(cmd, &filter)
	a.formatFlag(cmd, "text", "json", "csv", "markdown")
	return cmd
}

func (a *app) auditReportCommand() *cobra.Command {
	var filter audit.Filter
	var flags *filters
	cmd := &cobra.Command{
		Use:     "report STORE",
		Short:   "Print the decisions as one HTML page",
		Long:    "Print one HTML page, which needs no other file and makes no request.\n\n" + storeHelp,
		Example: "  regate audit report github:acme/widgets --since 2026-01 > report.html",
		Args:    arguments(1, 1),
		RunE: a.withStore(func(ctx context.Context, store *audit.Store, _ []string) error {
			steps, err := store.Select(ctx, filter, report.Progress(a.progress(), "read"))
			var notes []string
			if errors.Is(err, audit.ErrDamaged) {
				notes = append(notes, "This report is incomplete: "+err.Error())
			} else if err != nil {
				return err
			}
			if len(flags.given) > 0 {
				notes = append(notes, "This report has only the decisions that match "+strings.Join(flags.given, " ")+", and so have its totals.")
			}
			return errors.Join(err, page.Write(a.stdout, steps, notes...))
		}),
	}
	flags = decisionFilters(cmd, &filter)
	return cmd
}
