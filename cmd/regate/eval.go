package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/report"
)

const targetHelp = "A TARGET is a snapshot file, - for standard input, OWNER/REPO#N or a pull request's URL."

func (a *app) evalCommand() *cobra.Command {
	var storeName string
	cmd := &cobra.Command{
		Use:   "eval TARGET...",
		Short: "Decide pull requests, without writing to GitHub",
		Long: "Decide each target, and print the verdict with its reasons.\n\n" + targetHelp +
			"\nThe exit code is 0 for merge, 3 for hold and 4 for close. With several targets\nan error wins, and else the highest.",
		Example: "  regate eval acme/widgets#7\n  regate eval pr.json --report 'build/*.sarif' --format json",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, targets []string) error {
			store, err := a.storeToWrite(cmd.Context(), storeName)
			if err != nil {
				return err
			}
			printed := false
			return a.eachTarget(cmd.Context(), targets, func(s *gather.Case) (func() error, error) {
				err := s.Decide(cmd.Context())
				decision := s.Decision
				return func() error {
					a.raiseExitCode(decision.Verdict)
					if store != nil {
						entry := audit.Entry{Snapshot: s.Snapshot, Input: s.Input, Engine: s.Engine, Decision: decision}
						if _, _, err := store.Record(cmd.Context(), entry); err != nil {
							a.fail(err)
						}
					}
					if printed && a.format != "json" {
						fmt.Fprintln(a.stdout)
					}
					printed = true
					return a.printDecision(decision, s.Input.PR.Title)
				}, err
			})
		},
	}
	a.policyFlags(cmd)
	a.orgPolicyFlag(cmd)
	a.reportFlag(cmd)
	cmd.Flags().StringVar(&storeName, "audit", audit.Off, "record the decisions in this `STORE`: "+audit.Forms)
	a.formatFlag(cmd, "text", "json", "markdown")
	return cmd
}

func (a *app) printDecision(decision engine.Decision, title string) (err error) {
	switch a.format {
	case "json":
		err = report.JSONLine(a.stdout, decision)
	case "markdown":
		_, err = fmt.Fprint(a.stdout, report.Markdown(decision, title))
	default:
		report.NewText(a.stdout).Decision(decision, title)
	}
	return err
}
