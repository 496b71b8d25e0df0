package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/version"
	"github.com/regate-dev/regate/internal/workspace"
)

const (
	exitOK    = 0
	exitError = 1
	exitUsage = 2
	exitHold  = 3
	exitClose = 4
)

// app holds the streams, the shared flags and the exit code so far.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	paths     workspace.Paths
	orgPolicy policy.Organization
	reports   []string
	format    string

	logLevel, logFormat string

	connect    sync.Once
	github     *github.Client
	connectErr error

	// stores are closed when the command ends.
	stores []*audit.Store

	exit int
}

// usageError is a mistake on the command line that only the command itself can see.
type usageError struct{ error }

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	// Whatever fails before a command starts is a mistake on the command line.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(readEnvironment(cmd.Flags()), cmd.ValidateRequiredFlags())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	for _, store := range a.stores {
		err = errors.Join(err, store.Close())
	}
	if _, usage := errors.AsType[usageError](err); usage || (err != nil && !started) {
		a.fail(err)
		if a.logFormat != "json" {
			fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		}
		return exitUsage
	}
	if err != nil {
		a.fail(err)
	}
	return a.exit
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "regate",
		Short: "A policy-as-code merge gate for GitHub",
		Long: `regate decides whether a pull request may merge, is held or is closed.

Every flag can also be set in the environment: --dry-run as REGATE_DRY_RUN.
Exit codes: 0 merge or success, 1 error, 2 usage, 3 hold, 4 close.`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	a.logFlags(root)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.AddCommand(
		a.appCommand(),
		a.auditCommand(),
		a.backtestCommand(),
		a.blockedCommand(),
		a.doctorCommand(),
		a.evalCommand(),
		a.explainCommand(),
		a.exportCommand(),
		a.importCommand(),
		a.initCommand(),
		a.inputCommand(),
		a.queueCommand(),
		a.rulesCommand(),
		a.runCommand(),
		a.serveCommand(),
		a.snapshotCommand(),
		a.sweepCommand(),
		a.testCommand(),
		a.trialCommand(),
		a.versionCommand(),
	)
	return root
}

// fail reports an error. An error wins over every verdict.
func (a *app) fail(err error) {
	a.log().Error(err)
	a.exit = exitError
}

// raiseExitCode makes the exit code that of a verdict, unless it is higher or an error's.
func (a *app) raiseExitCode(verdict engine.Verdict) {
	switch {
	case a.exit == exitError:
	case verdict == engine.VerdictClose:
		a.exit = exitClose
	case verdict == engine.VerdictHold:
		a.exit = max(a.exit, exitHold)
	}
}
