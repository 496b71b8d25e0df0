package main

import (
	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/setup"
	"github.com/regate-dev/regate/internal/workspace"
)

func (a *app) initCommand() *cobra.Command {
	var opts setup.Options
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write the workflows, the settings and a sample rule",
		Long: `Write regate's two workflows, its settings and a sample rule with a test into
the current repository, and print the steps that remain. It works offline, and
keeps every file that exists.

Presets:
  team       one approval; safe updates merge themselves
  solo       no approval, except for risky changes
  flux       team, for a GitOps repository; digest updates merge too
  prow       the labels lgtm and approved are the approval, and Tide merges
  regulated  a second person approves every change, and nobody waives that`,
		Example: "  regate init --preset solo --action " + setup.Placeholder,
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := opts.Validate(); err != nil {
				return usageError{err}
			}
			result, err := setup.Init(cmd.Context(), workspace.Root(), opts)
			result.Print(a.stdout)
			return err
		},
	}
	choiceFlag(cmd, &opts.Preset, "preset", "the kind of repository", setup.Presets...)
	cmd.Flags().StringVar(&opts.Action, "action", "", "where the workflow takes regate from: `OWNER/regate@REF`, or ./PATH in this repository")
	return cmd
}
