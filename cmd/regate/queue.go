package main

import (
	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/queue/store"
)

func (a *app) queueCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "queue [OWNER/REPO]",
		Short: "Show the merge queue of each base branch",
		Long: `List the queued pull requests in the order of their turns, and then those that
are out. It writes nothing: run and sweep advance the queue.`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			client, repo, err := a.clientFor(ctx, args)
			if err != nil {
				return err
			}
			stored, err := store.Open(client, repo).Read(ctx)
			if err != nil {
				return err
			}
			if stored.Damage != nil {
				return stored.Damage
			}
			state := stored.State
			var places []queue.Place
			for _, base := range state.Bases() {
				places = append(places, state.Places(base)...)
			}
			if len(places) == 0 {
				a.log().Infof("nothing is queued in %s", repo)
				return nil
			}
			for _, problem := range queue.Problems(places) {
				a.log().Warn(problem)
			}
			return printTable(a, queue.Rows(places), places)
		},
	}
	a.formatFlag(cmd, "text", "json", "markdown")
	return cmd
}
