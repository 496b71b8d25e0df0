package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/appsetup"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/report"
)

func (a *app) appCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "app",
		Short: "Set up the server's GitHub App",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.appCreateCommand())
	return cmd
}

func (a *app) appCreateCommand() *cobra.Command {
	var flow appsetup.Flow
	cmd := &cobra.Command{
		Use:   "create",
		Short: "Create the GitHub App that regate serve runs as",
		Long: "Print an address to open in a browser, where you confirm the App on GitHub, and\n" +
			"save its secrets in a folder that only you can read. It needs no token. For\n" +
			"GitHub Enterprise, set GITHUB_API_URL.",
		Example: "  regate app create --org acme --url https://regate.example.com",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flow.Complete(); err != nil {
				return usageError{err}
			}
			flow.GitHub = github.Options{APIURL: os.Getenv("GITHUB_API_URL")}
			flow.Started = func(address string) {
				fmt.Fprintf(a.stdout, "Open this address in a browser that is signed in to GitHub:\n  %s\n", address)
			}
			flow.Failed = func(err error) { a.log().Warnf("%v; reload the page to try again", err) }
			created, err := flow.Run(cmd.Context())
			if err != nil {
				return err
			}
			// A shell looks for a file with no slash in its name on PATH.
			folder, _ := filepath.Abs(flow.Folder)
			_, err = fmt.Fprintf(a.stdout, `
Created %s, and saved its secrets in %s.

Install it:
  %s
Start the server, and check the set-up:
  set -a; . %s; REGATE_APP_KEY=$(cat %s); set +a
  regate serve
  regate doctor --app
`, report.Plain(created.Slug), flow.Folder, report.Plain(created.InstallURL),
				appsetup.ShellWord(filepath.Join(folder, appsetup.VariablesFile)), appsetup.ShellWord(filepath.Join(folder, appsetup.KeyFile)))
			return err
		},
	}
	cmd.Flags().StringVar(&flow.URL, "url", "", "the server's public `ADDRESS`, which GitHub sends events to")
	cmd.Flags().StringVar(&flow.Organization, "org", "", "the `ORGANISATION` that owns the App (default your own account)")
	cmd.Flags().StringVar(&flow.Name, "name", "", "the App's `NAME` (default regate-ORGANISATION)")
	cmd.Flags().BoolVar(&flow.Public, "public", false, "let any account install the App, as several organisations need")
	cmd.Flags().StringVar(&flow.Folder, "out", "regate-app", "a new or empty `DIR` for the secrets")
	cmd.Flags().StringVar(&flow.Listen, "page", "127.0.0.1:0", "the loopback `HOST:PORT` of the page to open; port 0 is any free one")
	_ = cmd.MarkFlagDirname("out")
	return cmd
}
