package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/coverage"
	"github.com/regate-dev/regate/internal/database"
	"github.com/regate-dev/regate/internal/report"
)

const bundleHelp = "\nA BUNDLE is a file that `regate audit coverage --bundle` wrote."

func (a *app) auditVerifyCommand() *cobra.Command {
	var keys []string
	var trust audit.Trust
	cmd := &cobra.Command{
		Use:   "verify STORE|BUNDLE",
		Short: "Check that no record was changed, moved or removed",
		Long: "Check every byte of every file, and the chain of records. With --key, each\n" +
			"record must be signed by that key. The exit code is 1 for any problem.\n\n" + storeHelp + bundleHelp,
		Example: "  regate audit verify github:acme/widgets --key regate-audit.pub",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(trust.UnsignedUntil) > 0 && len(keys) == 0 {
				return usageError{errors.New("--unsigned-until needs --key")}
			}
			for _, name := range keys {
				key, err := audit.ReadPublicKey(name)
				if err != nil {
					return err
				}
				trust.Keys = append(trust.Keys, key)
			}
			if coverage.IsBundle(args[0]) {
				return a.verifyBundle(cmd.Context(), args[0], trust)
			}
			return a.verifyStore(cmd.Context(), args[0], trust)
		},
	}
	cmd.Flags().StringArrayVar(&keys, "key", nil, "a public key, or its `FILE`; repeatable, for keys that were replaced")
	addRecords := func(to *[]string) func(string) error {
		return func(s string) error {
			ids, err := audit.ReadWholeIDs(s)
			*to = append(*to, ids...)
			return err
		}
	}
	cmd.Flags().Func("contains", "a `RECORD` noted earlier, which must still be there, or a file with verify's output; repeatable", addRecords(&trust.Contains))
	cmd.Flags().Func("unsigned-until", "the last `RECORD` from before signing began, or a file with verify's output from then; repeatable", addRecords(&trust.UnsignedUntil))
	a.formatFlag(cmd, "text", "json")
	return cmd
}

// openArchive reads a whole store.
func (a *app) openArchive(ctx context.Context, name string) (*audit.Archive, error) {
	store, err := a.openStore(ctx, name, audit.Options{})
	if err != nil {
		return nil, err
	}
	return store.Archive(ctx)
}

func (a *app) verifyStore(ctx context.Context, name string, trust audit.Trust) error {
	archive, err := a.openArchive(ctx, name)
	if err != nil {
		return err
	}
	defer archive.Close()
	archive.Progress = report.Progress(a.progress(), "verified")
	result, err := archive.Verify(ctx, trust)
	if err != nil {
		return err
	}
	if a.format == "json" {
		err = report.JSONLine(a.stdout, result)
	} else {
		view.Verification(a.stdout, result, len(trust.Keys) > 0)
	}
	return errors.Join(err, verificationError(database.Redact(name), result))
}

func (a *app) verifyBundle(ctx context.Context, name string, trust audit.Trust) error {
	bundle, err := coverage.OpenBundle(name)
	if err != nil {
		return err
	}
	defer bundle.Close()
	result, err := bundle.Verify(ctx, trust)
	if err != nil {
		return err
	}
	if a.format == "json" {
		err = report.JSONLine(a.stdout, result)
	} else {
		view.BundleVerification(a.stdout, result, len(trust.Keys) > 0)
	}
	return errors.Join(err, verificationError(name, result.Verification))
}

func verificationError(name string, result audit.Verification) error {
	if len(result.Problems) == 0 {
		return nil
	}
	return fmt.Errorf("%s does not verify: %s", name, view.Count(len(result.Problems), "problem"))
}

func (a *app) auditReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay STORE|BUNDLE",
		Short: "Decide each record again, with its own policy",
		Long:  "Decide each stored Input again with the Rego and the settings stored with it,\nand list what differs. The exit code is 1 for any difference.\n\n" + storeHelp + bundleHelp,
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if coverage.IsBundle(args[0]) {
				bundle, err := coverage.OpenBundle(args[0])
				if err != nil {
					return err
				}
				defer bundle.Close()
				return a.replay(cmd.Context(), bundle.Archives...)
			}
			archive, err := a.openArchive(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			defer archive.Close()
			return a.replay(cmd.Context(), archive)
		},
	}
	a.formatFlag(cmd, "text", "json")
	return cmd
}

func (a *app) replay(ctx context.Context, archives ...*audit.Archive) (err error) {
	var changes []view.Change
	total := 0
	for _, archive := range archives {
		archive.Progress = report.Progress(a.progress(), "replayed")
		count, replayErr := archive.Replay(ctx, func(r audit.Replayed) { changes = append(changes, view.Replayed(r)) })
		total, err = total+count, errors.Join(err, replayErr)
	}
	if len(changes) > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %s did not replay", len(changes), view.Count(total, "decision")))
	}
	if err = errors.Join(err, a.printChanges(changes)); err != nil {
		return err
	}
	return a.printSummary(fmt.Sprintf("ok: %s replayed as recorded", view.Count(total, "decision")))
}
