// Package importer turns the configuration of another merge tool into regate's
// settings, Rego and tests. It has a package for each tool, and nothing needs it
// at run time. Start at [Import].
package importer

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
	"github.com/regate-dev/regate/internal/importer/mergify"
	"github.com/regate-dev/regate/internal/importer/policybot"
)

// Options say where a file belongs.
type Options struct {
	// Repository is OWNER/REPO, or empty if it is not known.
	Repository string
	// Root is the folder of the repository's clone.
	Root string
	// Fetch reads the first of some paths that another repository has, at a ref or
	// else on its default branch. Without it, a pointer to another file is not followed.
	Fetch func(ctx context.Context, repository, ref string, paths []string) (path string, data []byte, err error)
}

// Result is a translation, and what the user should know about it.
type Result struct {
	// Tool is Mergify or policy-bot, and Source the file that was translated.
	Tool   string `json:"tool"`
	Source string `json:"source"`
	// Written has the paths of the files, once [Result.Write] has run.
	Written []string `json:"written"`
	// Left is what was not translated, Notes what has only a near equivalent, and
	// Warnings what the old file allowed, probably by accident.
	Left     []draft.Remark   `json:"left"`
	Notes    []draft.Remark   `json:"notes"`
	Warnings []draft.Remark   `json:"warnings"`
	Stricter []draft.Stricter `json:"stricter"`
	// Untested counts the tests for which no pull request could be made up.
	Untested int `json:"untested"`
	// Steps are what remains for the user to do, in order.
	Steps []string `json:"steps"`

	files      []engine.File
	repository string
}

// Find returns the other tools' files in the repository at root, as paths from there.
func Find(root string) (found []string) {
	for _, path := range slices.Concat(mergify.Paths, policybot.Paths) {
		if info, err := fs.Stat(os.DirFS(root), path); err == nil && !info.IsDir() {
			found = append(found, path)
		}
	}
	return found
}

// Import translates a Mergify or policy-bot file, which it recognises by its content.
func Import(ctx context.Context, name string, data []byte, opts Options) (*Result, error) {
	if filepath.Ext(name) == ".toml" {
		return nil, unknownTool(name)
	}
	root, err := document.Parse(name, data)
	if err != nil {
		return nil, err
	}
	var d *draft.Draft
	result := &Result{Source: name, repository: opts.Repository}
	switch {
	case policybot.Recognises(root):
		result.Tool = "policy-bot"
		d, err = importPolicyBot(ctx, root, opts)
	case mergify.Recognises(root):
		result.Tool = "Mergify"
		d, err = importMergify(ctx, root, opts)
	default:
		err = unknownTool(name)
	}
	if err != nil {
		return nil, err
	}
	if result.files, result.Untested, err = d.Files(ctx, origin(opts.Root, name)); err != nil {
		return nil, fmt.Errorf("the translation of %s does not load: %w", name, err)
	}
	result.Left, result.Notes, result.Warnings = byLine(d.Left), byLine(d.Notes), byLine(d.Warnings)
	result.Stricter, result.Steps = d.Stricter, d.Steps
	return result, nil
}

// origin names a file in the settings: by its path in the repository, or by its base name if it lies outside.
func origin(root, name string) string {
	absRoot, _ := filepath.Abs(root) // after an error, Rel fails too
	absName, _ := filepath.Abs(name)
	if path, err := filepath.Rel(absRoot, absName); err == nil && filepath.IsLocal(path) {
		return filepath.ToSlash(path)
	}
	return filepath.Base(name)
}

func unknownTool(name string) error {
	return fmt.Errorf("%s is neither Mergify's nor policy-bot's: it has no pull_request_rules, queue_rules, merge_protections or policy. For Kodiak and bulldozer, see \"Coming from another tool\" in the manual", name)
}

func byLine(remarks []draft.Remark) []draft.Remark {
	sorted := append([]draft.Remark{}, remarks...)
	slices.SortStableFunc(sorted, func(x, y draft.Remark) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.What, y.What))
	})
	return sorted
}

func importPolicyBot(ctx context.Context, root *document.Node, opts Options) (*draft.Draft, error) {
	at, repository, path, ref := policybot.Remote(root)
	if err := root.Err(); err != nil {
		return nil, err
	}
	if at != nil {
		remote, err := follow(ctx, opts, repository, ref, []string{path})
		if err != nil {
			return nil, pointerError(at, path+" of "+strings.TrimSuffix(repository+"@"+ref, "@"), err)
		}
		root = remote
		if root.Has("remote") || !policybot.Recognises(root) {
			return nil, fmt.Errorf("%s has no policy of its own, and policy-bot follows only one remote", root.File)
		}
	}
	d := policybot.Translate(root)
	return d, root.Err()
}

func importMergify(ctx context.Context, root *document.Node, opts Options) (*draft.Draft, error) {
	owner, _, _ := strings.Cut(opts.Repository, "/")
	var extended *document.Node
	if at := root.Get("extends"); at.IsSet() {
		repository := at.Text()
		err := errNoOwner
		if owner != "" && !strings.Contains(repository, "/") {
			repository = owner + "/" + repository
		}
		if strings.Contains(repository, "/") {
			extended, err = follow(ctx, opts, repository, "", mergify.Paths)
		}
		if err != nil && (!mergify.HasRules(root) || opts.Fetch != nil && owner != "") {
			return nil, pointerError(at, "the Mergify file (.mergify.yml, .mergify/config.yml or .github/mergify.yml) of the repository "+repository, err)
		}
	}
	d := mergify.Translate(root, extended, owner)
	if extended != nil && extended.Err() != nil {
		return nil, extended.Err()
	}
	return d, root.Err()
}
