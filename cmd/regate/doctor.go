package main

import (
	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [OWNER/REPO]",
		Short: "Find what would leave pull requests stuck",
		Long: `Check the default branch's workflows, settings and branch rules, and say what to
change. It only reads, and says what this token cannot show; an administrator's
shows most. The exit code is 1 if anything must be fixed.`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			client, repo, err := a.clientFor(ctx, args)
			if err != nil {
				return err
			}
			findings, err := doctor.Examine(ctx, a.sources(client).NewSession(), repo)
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
			return table(a, rows, findings)
		},
	}
	a.formatFlag(cmd, "text", "json", "markdown")
	return cmd
}
