// Package setup writes the files that put regate to work in a repository. It
// works offline and overwrites nothing. Start at [Init].
package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/importer"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/workflow"
)

// Presets are the kinds of repository that there are settings for. The first is the default.
var Presets = []string{"team", "solo", "flux", "prow", "regulated"}

// Placeholder stands for the action until the user names it. A default of a
// repository that is not theirs would hand it write access.
const Placeholder = "OWNER/regate@REF"

// releasedAction is set by the linker to the OWNER/REPO@TAG that released this binary.
var releasedAction string

// Options say what to write.
type Options struct {
	// Preset is one of Presets.
	Preset string
	// Action is what the workflow uses: OWNER/REPO@REF, or ./PATH for a copy in the repository.
	Action string
}

var actionName = regexp.MustCompile(`^(?:[A-Za-z0-9][\w-]*(?:/[\w.-]+)+@[\w.+/-]+|\./[\w./-]*)$`)

// Validate finds a mistake in the options.
func (o Options) Validate() error {
	if o.Action != "" && !actionName.MatchString(o.Action) {
		return fmt.Errorf("%q is not an action; write %s, where REF is a release's tag or a commit", o.Action, Placeholder)
	}
	return nil
}

// Result says what Init found and did.
type Result struct {
	// CI names the workflows that check pull requests, and Bots the dependency bots in use.
	CI, Bots []string
	Files    []File
	// Warnings say where the settings and a bot's own disagree, and which option had no effect.
	Warnings []string
	// Steps are what remains for the user to do, in order.
	Steps []string
}

// File is a file that Init wrote, or that it kept in place of its own.
type File struct {
	Path string
	Kept bool
}

// Init writes the workflows, the settings and a sample rule into the repository
// at root. After an error, the Result has the files written so far.
func Init(ctx context.Context, root string, opts Options) (Result, error) {
	askedAction := opts.Action
	opts.Action = cmp.Or(opts.Action, releasedAction, Placeholder)
	found, err := survey(ctx, root)
	if err != nil {
		return Result{}, err
	}
	if len(existing(root, ".github/regate/rules/imported")) == 0 {
		found.importable = importer.Find(root)
	}
	p := templateData{
		Options: opts, Branch: found.branch, Cron: "17 * * * *", Local: strings.HasPrefix(opts.Action, "./"),
		CI: found.ci(), Bots: found.bots, WakeTypes: workflow.WakeTypes, Permissions: workflow.GatePermissions,
	}
	if opts.Preset == "solo" {
		p.Cron = "17 */4 * * *"
	}
	if len(p.Bots) == 0 {
		p.Bots = config.Strings(config.Defaults().Deps.Bots)
	}
	// No preset turns the queue on, so only settings that are kept can. An error in them is reported below.
	kept, _ := readSettings(root)
	p.Queue = kept.Queue.Enabled
	result := Result{CI: p.CI, Bots: found.bots}
	if result.Files, err = writeFiles(root, p, found); err != nil {
		return result, err
	}
	settings, err := readSettings(root)
	if err != nil {
		result.Warnings = []string{fmt.Sprintf("the settings do not load: %v", err)}
	} else {
		result.Warnings = renovateWarnings(root, settings)
	}
	gate := result.Files[0]
	result.Warnings = append(result.Warnings, actionWarnings(askedAction, found, gate)...)
	result.Steps = slices.Concat(gateSteps(p, found, gate), botSteps(found, settings), steps(p, found, result.Files))
	return result, nil
}

const gatePath = workflow.Dir + "/regate.yml"

// writeFiles writes each file for whose purpose the repository has none yet. The first is the gate.
func writeFiles(root string, p templateData, found repository) (files []File, err error) {
	var rules []string
	if entries, _ := os.ReadDir(filepath.Join(root, ".github/regate")); len(entries) > 0 {
		rules = []string{".github/regate/"}
	}
	for _, file := range []struct {
		template, path string
		// instead are what the user has for the same purpose.
		instead []string
	}{
		{"regate.yml", gatePath, found.named(own.GateWorkflow)},
		{"regate-wake.yml", workflow.Dir + "/regate-wake.yml", found.named(own.WakeWorkflow)},
		{"settings.yml", ".github/regate.yml", existing(root, ".github/regate.yaml")},
		{"no_wip_label.rego", ".github/regate/no_wip_label.rego", rules},
		{"no_wip_label_test.rego", ".github/regate/no_wip_label_test.rego", rules},
	} {
		done := File{Path: file.path, Kept: true}
		if len(file.instead) > 0 {
			done.Path = file.instead[0]
		} else if done.Kept, err = create(filepath.Join(root, file.path), file.template, p); err != nil {
			return files, fmt.Errorf("write %s: %w", file.path, err)
		}
		files = slices.Compact(append(files, done))
	}
	return files, nil
}

// readSettings lays the repository's file over the defaults. What that extends cannot be read offline.
func readSettings(root string) (*config.Settings, error) {
	settings := config.Defaults()
	for _, name := range existing(root, ".github/regate.yml", ".github/regate.yaml") {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err == nil {
			err = settings.Apply(name, data)
		}
		if err != nil {
			return settings, err
		}
	}
	return settings, nil
}
