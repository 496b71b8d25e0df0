package workspace

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/text"
)

// manifest lists an export's files, so that the next can remove just those.
const manifest = ".regate-export"

// conftest lets Conftest report the decision; without it, Conftest would pass every input.
const conftest = `package main

deny contains sprintf("%s: %s", [finding.rule, finding.message]) if {
	some finding in data.regate.decision.findings
	finding.effect in {"hold", "close"}
}
`

// Export writes a policy into a folder for stock OPA, with its tests and the
// Inputs of their snapshots, and returns how many files that took. The folder
// must be new, empty or an earlier export.
func Export(source engine.Source, snapshots map[string]*inputs.Snapshot, folder string) (int, error) {
	policy, err := engine.Load(source)
	if err != nil {
		return 0, err
	}
	bundle := policy.Bundle()
	var settings bytes.Buffer
	if err := json.Indent(&settings, bundle.Config, "", "  "); err != nil {
		return 0, err
	}
	files := map[string]string{"config/data.json": settings.String() + "\n", "schemas/input.json": string(inputs.Schema()), "conftest/main.rego": conftest}
	for _, file := range bundle.Builtin {
		files[file.Name] = file.Text
	}
	if len(snapshots) > 0 {
		if files["snapshots/data.json"], err = builtInputs(snapshots, policy.InputOptions()); err != nil {
			return 0, err
		}
	}
	// Unlike the bundle, the source has the tests too.
	for _, file := range source.Policies {
		name := path.Join("local", path.Base(file.Name))
		for n := 2; files[name] != ""; n++ {
			name = path.Join("local", fmt.Sprint(n), path.Base(file.Name))
		}
		files[name] = string(text.Decode([]byte(file.Text)))
	}
	if err := clearExport(folder); err != nil {
		return 0, err
	}
	names := slices.Sorted(maps.Keys(files))
	if err := Write(filepath.Join(folder, manifest), strings.Join(names, "\n")+"\n"); err != nil {
		return 0, err
	}
	for _, name := range names {
		if err := Write(filepath.Join(folder, name), files[name]); err != nil {
			return 0, err
		}
	}
	return len(names), nil
}

// builtInputs returns the document that tests find at data.snapshots.
func builtInputs(snapshots map[string]*inputs.Snapshot, options inputs.Options) (string, error) {
	built := map[string]*inputs.Input{}
	for name, snapshot := range snapshots {
		built[name] = inputs.Build(snapshot, options)
	}
	data, err := json.MarshalIndent(built, "", "  ")
	return string(data) + "\n", err
}

func clearExport(folder string) error {
	listed, err := os.ReadFile(filepath.Join(folder, manifest))
	if entries, _ := os.ReadDir(folder); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s has other files in it; export to a new or empty folder", folder)
	}
	for _, name := range strings.Split(string(listed), "\n") {
		if filepath.IsLocal(name) {
			if err := os.Remove(filepath.Join(folder, name)); err != nil && !os.IsNotExist(err) {
				return err
			}
		}
	}
	return nil
}

// Write writes a file, and the folders above it.
func Write(name, content string) error {
	err := os.MkdirAll(filepath.Dir(name), 0o755)
	if err == nil {
		err = os.WriteFile(name, []byte(content), 0o644)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", name, cause(err))
	}
	return nil
}
