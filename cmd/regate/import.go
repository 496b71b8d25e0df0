package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regate-dev/regate/internal/importer"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/workspace"
)

func (a *app) importCommand() *cobra.Command {
	var out, repository string
	cmd := &cobra.Command{
		Use:   "import [FILE]",
		Short: "Translate a Mergify or policy-bot file into settings, rules and tests",
		Long: `Translate a Mergify or policy-bot file into regate.yml and a folder regate/ of
rules and tests. Without FILE it takes the current repository's. It overwrites
nothing, and lists what it could not translate and what now differs.

With a token, it reads the file that extends or remote points to.`,
		Example: "  regate import\n  regate import .mergify.yml --out /tmp/draft",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, err := fileToImport(args)
			if err != nil {
				return err
			}
			data, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			opts := importer.Options{Root: workspace.Root()}
			if repo, err := a.repository(cmd.Context(), strings.Fields(repository)); err == nil {
				opts.Repository = repo.String()
			} else if repository != "" {
				return err
			}
			if client, err := a.client(cmd.Context()); err == nil {
				opts.Fetch = importer.FromGitHub(client)
			}
			result, err := importer.Import(cmd.Context(), name, data, opts)
			if err != nil {
				return err
			}
			if out == "" {
				out = filepath.Join(workspace.Root(), ".github")
			}
			if err := result.Write(out); err != nil {
				return err
			}
			if a.format == "json" {
				return report.JSONLine(a.stdout, result)
			}
			result.Print(a.stdout)
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `DIR` to write into (default .github)")
	cmd.Flags().StringVar(&repository, "repo", "", "the `OWNER/REPO` that the file belongs to (default the git remote's)")
	_ = cmd.MarkFlagDirname("out")
	a.formatFlag(cmd, "text", "json")
	return cmd
}

// fileToImport returns the argument, or else the repository's one file of another tool.
func fileToImport(args []string) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	switch found := importer.Find(workspace.Root()); len(found) {
	case 0:
		return "", usageError{errors.New("this repository has no Mergify or policy-bot file in the usual places; name the file")}
	case 1:
		return filepath.Join(workspace.Root(), found[0]), nil
	default:
		return "", usageError{fmt.Errorf("this repository has %s; name the one to import", strings.Join(found, " and "))}
	}
}
