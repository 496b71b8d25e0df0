package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/report"
)

func (a *app) auditShowCommand() *cobra.Command {
	var save string
	cmd := &cobra.Command{
		Use:   "show STORE PULL|COMMIT|RECORD",
		Short: "Tell one pull request's story",
		Long: "Show each decision on a pull request, and what was done about it. Name it as N,\n" +
			"OWNER/REPO#N or its URL, or by the id of a head, its merge commit or a record.\n\n" + storeHelp,
		Example: "  regate audit show github:acme/widgets 7\n  regate audit show audit/ 1405df6 --snapshot .github/regate/testdata/pr7.json",
		Args:    arguments(2, 2),
		RunE: a.withStore(func(ctx context.Context, store *audit.Store, rest []string) error {
			steps, meant, err := store.Find(ctx, rest[0])
			switch {
			case len(steps) == 0:
				return err
			case save != "":
				return errors.Join(err, a.saveSnapshot(ctx, store, meant.Record, save))
			case a.format == "json":
				return errors.Join(err, printJSONLines(a.stdout, view.Entries(steps)))
			}
			view.Story(a.stdout, steps)
			return err
		}),
	}
	cmd.Flags().StringVar(&save, "snapshot", "", "instead, save the snapshot of that record, or of the merging or last decision, to a new `FILE` or -")
	a.formatFlag(cmd, "text", "json")
	return cmd
}

func (a *app) saveSnapshot(ctx context.Context, store *audit.Store, record audit.Record, name string) error {
	facts, err := store.Facts(ctx, record)
	if err != nil {
		return err
	}
	if name == "-" {
		return report.JSONLine(a.stdout, facts.Snapshot)
	}
	if err := facts.SaveSnapshot(name); err != nil {
		return err
	}
	_, err = fmt.Fprintf(a.stdout, "Saved the snapshot of record %s to %s.\n", audit.ShortID(record.ID), name)
	return err
}
