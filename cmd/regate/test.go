package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/report"
)

func (a *app) testCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Check your settings and policies, and run their tests",
		Long: `Compile the policies in DIR strictly and against the schemas, then run the tests
in its *_test.rego files, with coverage. A snapshot saved in DIR as NAME.json is
there for tests as data.snapshots.NAME.`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.paths.Policies = append(a.paths.Policies, args...)
			source, err := a.localSource(cmd.Context())
			if err != nil {
				return err
			}
			snapshots, err := a.paths.Snapshots()
			if err != nil {
				return err
			}
			result, err := engine.Test(cmd.Context(), source, snapshots)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(result.Tests, func(t engine.TestResult) bool { return t.Outcome == "fail" }) {
				a.exit = exitError
			}
			if a.format == "json" {
				return report.JSONLine(a.stdout, result)
			}
			a.printText(func(t report.Text) { t.Tests(result) })
			return nil
		},
	}
	a.policyFlags(cmd)
	a.formatFlag(cmd, "text", "json", "markdown")
	return cmd
}
