package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
)

func (a *app) auditImportCommand() *cobra.Command {
	var repository string
	cmd := &cobra.Command{
		Use:   "import STORE DATABASE",
		Short: "Copy all records of a store into a database",
		Long: "Verify a store, and copy its records byte for byte, so that their ids and\n" +
			"signatures hold in the database. Importing again adds only what is new.\n\n" + storeHelp,
		Example: "  regate audit import github:acme/widgets sqlite:regate.db\n  regate audit import sqlite:regate.db postgres://regate@db.example.com/regate",
		Args:    arguments(2, 2),
		RunE: a.withStore(func(ctx context.Context, source *audit.Store, rest []string) error {
			if !database.IsName(rest[0]) {
				return usageError{fmt.Errorf("%s is not a database; name one as sqlite:PATH or postgres://…", database.Redact(rest[0]))}
			}
			target, err := a.openStore(ctx, rest[0], audit.Options{})
			if err != nil {
				return err
			}
			result, err := target.Import(ctx, source, repository, report.Progress(a.progress(), "verified"))
			if err != nil {
				return err
			}
			if a.format == "json" {
				return report.JSONLine(a.stdout, result)
			}
			_, err = fmt.Fprintf(a.stdout, "ok: %s has all of %s: %s, %d of them new\n",
				report.Plain(target.String()), report.Plain(source.String()), view.Count(result.Records, "record"), result.Added)
			return err
		}),
	}
	cmd.Flags().Func("repo", "file all records under `OWNER/REPO`, also those from before it was renamed", func(s string) error {
		repo, err := pull.ParseRepo(s)
		repository = repo.String()
		return err
	})
	a.formatFlag(cmd, "text", "json")
	return cmd
}
