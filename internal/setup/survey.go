package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/workflow"
)

// repository is what the local files and git's history tell of a repository.
type repository struct {
	branch string
	bots   []string
	// updaters are the accounts, beside the hosted bots, whose commits are mostly dependency updates.
	updaters  []author
	workflows []workflow.Workflow
	// broken has an error for each workflow that cannot be read.
	broken []error
	// importable has the files of other merge tools that have not been imported.
	importable []string
}

func survey(ctx context.Context, root string) (repository, error) {
	r := repository{branch: defaultBranch(ctx, root)}
	entries, err := os.ReadDir(filepath.Join(root, workflow.Dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return r, fmt.Errorf("read the workflows: %w", err)
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		if name := path.Join(workflow.Dir, entry.Name()); workflow.IsFile(name) && !entry.IsDir() {
			if files[name], err = os.ReadFile(filepath.Join(root, name)); err != nil {
				return r, fmt.Errorf("read the workflows: %w", err)
			}
		}
	}
	r.workflows, r.broken = workflow.Parse(files)
	r.findBots(ctx, root)
	return r, nil
}

// defaultBranch is the remote's if the clone knows it, and otherwise a guess.
func defaultBranch(ctx context.Context, root string) string {
	remote := strings.TrimPrefix(git(ctx, root, "symbolic-ref", "refs/remotes/origin/HEAD"), "refs/remotes/origin/")
	usual := git(ctx, root, "for-each-ref", "--count=1", "--format=%(refname:lstrip=2)", "refs/heads/main", "refs/heads/master")
	return cmp.Or(remote, usual, git(ctx, root, "branch", "--show-current"), "main")
}

// git returns what a command printed, or nothing without git or a repository.
func git(ctx context.Context, root string, args ...string) string {
	out, _ := exec.CommandContext(ctx, "git", append([]string{"-C", root}, args...)...).Output()
	return strings.TrimSpace(string(out))
}

func existing(root string, names ...string) []string {
	return subset.Without(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(root, name))
		return err != nil
	})
}

// ci returns the names of the workflows that check pull requests.
func (r repository) ci() (names []string) {
	for _, w := range r.workflows {
		if w.IsCI(r.branch) && !slices.Contains(names, w.Name) {
			names = append(names, w.Name)
		}
	}
	return names
}

// named returns the paths of the workflows of that name.
func (r repository) named(name string) (paths []string) {
	for _, w := range r.workflows {
		if strings.EqualFold(w.Name, name) {
			paths = append(paths, w.Path)
		}
	}
	return paths
}

// workflowAt returns the workflow at a path, or an empty one if none could be read there.
func (r repository) workflowAt(name string) workflow.Workflow {
	for _, w := range r.workflows {
		if w.Path == name {
			return w
		}
	}
	return workflow.Workflow{}
}

func (r repository) uses(action string) bool {
	return slices.ContainsFunc(r.workflows, func(w workflow.Workflow) bool { return w.Uses(action) })
}
