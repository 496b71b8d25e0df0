package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var isApp bool
	server := &serving{app: a}
	cmd := &cobra.Command{
		Use:   "doctor [OWNER/REPO]",
		Short: "Find what would leave pull requests stuck",
		Long: `Check the default branch's workflows, settings and branch rules, and say what to
change. It only reads, and says what this token cannot show; an administrator's
shows most. The exit code is 1 if anything must be fixed.

With --app, check the App of regate serve, from the same environment: its key,
permissions, events, webhook and installations. If a repository is named, check
that too, as the server sees it.`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			examine := a.examineAction
			if isApp {
				examine = server.examineApp
			}
			findings, err := examine(cmd.Context(), args)
			if err != nil {
				return err
			}
			if doctor.Count(findings, doctor.Fail) > 0 {
				a.exit = exitError
			}
			if a.format == "text" {
				doctor.Print(a.stdout, findings)
				return nil
			}
			rows := [][]string{{"Result", "Check", "Finding", "Remedy"}}
			for _, f := range findings {
				rows = append(rows, []string{string(f.Level), f.Check, f.Message, f.Remedy})
			}
			return printTable(a, rows, findings)
		},
	}
	cmd.Flags().BoolVar(&isApp, "app", false, "check the server's App, and not the Action")
	cmd.Flags().StringArrayVar(&server.orgPolicies, "org-policy", nil, "with --app, the server's `POLICY` for an organisation; repeatable")
	cmd.Flags().StringArrayVar(&server.shared, "shared", nil, "with --app, an `OWNER/REPO` that the server shares; repeatable")
	a.formatFlag(cmd, "text", "json", "markdown")
	return cmd
}

func (a *app) examineAction(ctx context.Context, args []string) ([]doctor.Finding, error) {
	client, repo, err := a.clientFor(ctx, args)
	if err != nil {
		return nil, err
	}
	return doctor.Examine(ctx, a.sources(client).NewSession(), repo)
}
