package main

import (
	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
)

func (a *app) snapshotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "snapshot OWNER/REPO#N",
		Short:   "Print a pull request's raw facts, for tests and bug reports",
		Example: "  regate snapshot acme/widgets#7 > pr.json",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, _, err := pull.ParseRef(args[0]); err != nil {
				return usageError{err}
			}
			subject, err := a.opener(cmd.Context()).openRemote(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return report.JSONFile(a.stdout, subject.Snapshot)
		},
	}
	a.policyFlags(cmd)
	a.orgPolicyFlag(cmd)
	a.reportFlag(cmd)
	return cmd
}
