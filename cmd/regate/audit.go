package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/actions"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/coverage"
)

const storeHelp = "A STORE is a directory, github:OWNER/REPO for that repository's branch " + audit.Branch + ",\n" +
	"or a database: sqlite:PATH or postgres://USER@HOST/DATABASE."

func (a *app) auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Read, verify and replay the recorded decisions",
		Long:  "Read, verify and replay the recorded decisions.\n\n" + storeHelp,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.auditListCommand(), a.auditShowCommand(), a.auditVerifyCommand(), a.auditReplayCommand(), a.auditReportCommand(),
		a.auditCoverageCommand(), a.auditImportCommand(), a.auditKeygenCommand())
	return cmd
}

// openStore opens a store, with a client from the environment if it needs one.
func (a *app) openStore(ctx context.Context, name string, options audit.Options) (_ *audit.Store, err error) {
	if audit.OnGitHub(name) {
		if options.Client, err = a.client(ctx); err != nil {
			return nil, err
		}
	}
	store, err := audit.Open(name, options)
	if err != nil {
		return nil, usageError{err}
	}
	a.stores = append(a.stores, store)
	return store, nil
}

// storeToWrite opens the store of an --audit flag, which is nil if that is off.
func (a *app) storeToWrite(ctx context.Context, name string) (*audit.Store, error) {
	if name == audit.Off || name == "" {
		return nil, nil
	}
	options, err := audit.FromEnvironment(os.Getenv)
	if err != nil {
		return nil, err
	}
	options.Run.ID, options.Run.URL = actions.Job{Getenv: os.Getenv}.Run()
	return a.openStore(ctx, name, options)
}

// withStore makes the RunE of a command whose first argument is a store to read.
func (a *app) withStore(work func(ctx context.Context, store *audit.Store, rest []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if coverage.IsBundle(args[0]) {
			return usageError{fmt.Errorf("%s is a file, and a store is %s; only `audit verify` and `audit replay` read an evidence bundle", args[0], audit.Forms)}
		}
		store, err := a.openStore(cmd.Context(), args[0], audit.Options{})
		if err != nil {
			return err
		}
		return work(cmd.Context(), store, args[1:])
	}
}

func (a *app) auditKeygenCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "keygen [NAME]",
		Short: "Make a key that signs the records",
		Long:  "Write an Ed25519 key to NAME.key, and its public half to NAME.pub.\nNAME is regate-audit unless given.",
		Args:  arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			name := "regate-audit"
			if len(args) > 0 {
				name = args[0]
			}
			if err := audit.WriteKeys(name); err != nil {
				return err
			}
			_, err := fmt.Fprintf(a.stdout, `Wrote %[1]s.key and %[1]s.pub.

Make the key a secret, and delete its file:
  gh secret set %[2]s < %[1]s.key
Keep the public key, to check the records:
  regate audit verify STORE --key %[1]s.pub
`, name, audit.SigningKeyVariable)
			return err
		},
	}
}
