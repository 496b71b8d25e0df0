package main

import (
	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/report"
)

func (a *app) inputCommand() *cobra.Command {
	var schema bool
	cmd := &cobra.Command{
		Use:     "input TARGET...",
		Short:   "Print the document that policies see as input",
		Long:    "Print each target's Input as one line of JSON.\n\n" + targetHelp,
		Example: "  regate input pr.json | jq .updates\n  regate input --schema",
		RunE: func(cmd *cobra.Command, targets []string) error {
			if schema {
				_, err := a.stdout.Write(inputs.Schema())
				return err
			}
			if err := arguments(1, -1)(cmd, targets); err != nil {
				return usageError{err}
			}
			return a.eachTarget(cmd.Context(), targets, func(s *gather.Case) (func() error, error) {
				return func() error { return report.JSONLine(a.stdout, s.Input) }, nil
			})
		},
	}
	cmd.Flags().BoolVar(&schema, "schema", false, "print the Input's JSON Schema instead")
	a.policyFlags(cmd)
	a.orgPolicyFlag(cmd)
	a.reportFlag(cmd)
	a.formatFlag(cmd, "json")
	return cmd
}
