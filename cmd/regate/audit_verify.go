package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/report"
)

func (a *app) auditVerifyCommand() *cobra.Command {
	var keys []string
	var trust audit.Trust
	cmd := &cobra.Command{
		Use:   "verify STORE",
		Short: "Check that no record was changed, moved or removed",
		Long: "Check every byte of every file, and the chain of records. With --key, each\n" +
			"record must be signed by that key. The exit code is 1 for any problem.\n\n" + storeHelp,
		Example: "  regate audit verify github:acme/widgets --key regate-audit.pub",
		Args:    arguments(1, 1),
		RunE: a.withStore(func(ctx context.Context, store *audit.Store, _ []string) error {
			if trust.UnsignedUntil != "" && len(keys) == 0 {
				return usageError{errors.New("--unsigned-until needs --key")}
			}
			for _, name := range keys {
				key, err := audit.ReadPublicKey(name)
				if err != nil {
					return err
				}
				trust.Keys = append(trust.Keys, key)
			}
			return a.verify(ctx, store, trust)
		}),
	}
	cmd.Flags().StringArrayVar(&keys, "key", nil, "a public key, or its `FILE`; repeatable, for keys that were replaced")
	cmd.Flags().Func("contains", "a `RECORD` noted earlier, which must still be there; repeatable", func(s string) error {
		id, err := audit.ParseWholeID(s)
		trust.Contains = append(trust.Contains, id)
		return err
	})
	cmd.Flags().Func("unsigned-until", "the last `RECORD` from before signing began", func(s string) (err error) {
		trust.UnsignedUntil, err = audit.ParseWholeID(s)
		return err
	})
	a.formatFlag(cmd, "text", "json")
	return cmd
}

func (a *app) verify(ctx context.Context, store *audit.Store, trust audit.Trust) error {
	archive, err := store.Archive(ctx)
	if err != nil {
		return err
	}
	defer archive.Close()
	archive.Progress = report.Progress(a.stderr, "verified")
	result, err := archive.Verify(ctx, trust)
	if err != nil {
		return err
	}
	if a.format == "json" {
		err = report.JSONLine(a.stdout, result)
	} else {
		view.Verification(a.stdout, result, len(trust.Keys) > 0)
	}
	if len(result.Problems) > 0 {
		return fmt.Errorf("%s does not verify: %s", store, view.Count(len(result.Problems), "problem"))
	}
	return err
}

func (a *app) auditReplayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay STORE",
		Short: "Decide each record again, with its own policy",
		Long:  "Decide each stored Input again with the Rego and the settings stored with it,\nand list what differs. The exit code is 1 for any difference.\n\n" + storeHelp,
		Args:  arguments(1, 1),
		RunE: a.withStore(func(ctx context.Context, store *audit.Store, _ []string) error {
			archive, err := store.Archive(ctx)
			if err != nil {
				return err
			}
			defer archive.Close()
			archive.Progress = report.Progress(a.stderr, "replayed")
			var changes []view.Change
			total, err := archive.Replay(ctx, func(r audit.Replayed) { changes = append(changes, view.Replayed(r)) })
			if len(changes) > 0 {
				err = errors.Join(err, fmt.Errorf("%d of %s did not replay", len(changes), view.Count(total, "decision")))
			}
			if err = errors.Join(err, a.printChanges(changes)); err != nil {
				return err
			}
			return a.conclude(fmt.Sprintf("ok: %s replayed as recorded", view.Count(total, "decision")))
		}),
	}
	a.formatFlag(cmd, "text", "json")
	return cmd
}
