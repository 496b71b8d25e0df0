package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/revive"
)

func (a *app) blockedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "blocked [OWNER/REPO]",
		Short: "List the pull requests that wait for upstream",
		Long: `List each pull request that a blocker holds, or for which regate has parked or
closed it, with how far that blocker has come. It writes nothing.`,
		Args: arguments(0, 1),
	}
	a.policyFlags(cmd)
	a.formatFlag(cmd, "text", "json", "markdown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		client, repo, err := a.clientFor(ctx, args)
		if err != nil {
			return err
		}
		waits, err := revive.Blocked(ctx, a.sources(client).NewSession(), repo)
		if len(waits) > 0 {
			return errors.Join(err, printTable(a, revive.WaitRows(waits), waits))
		}
		if err == nil {
			a.log().Infof("no pull request of %s waits for upstream", repo)
		}
		return err
	}
	return cmd
}
