package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/workspace"
)

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write the policy in force, for stock OPA and editors",
		Long:  "Write the Rego in force with your tests, the effective settings as\nconfig/data.json, the Inputs of your tests' snapshots as snapshots/data.json, and\nthe Input's schema as schemas/input.json. DIR must be new, empty or an earlier export.",
		Example: `  regate export out
  opa test out
  regate input pr.json | opa eval --stdin-input --data out data.regate.decision
  regate input pr.json | conftest test --policy out --data out --parser json -`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := a.localSource(cmd.Context())
			if err != nil {
				return err
			}
			snapshots, err := a.paths.Snapshots()
			if err != nil {
				return err
			}
			written, err := workspace.Export(source, snapshots, args[0])
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(a.stdout, "wrote %d files to %s\n", written, args[0])
			return err
		},
	}
	a.policyFlags(cmd)
	return cmd
}
