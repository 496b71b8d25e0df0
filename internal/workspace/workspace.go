// Package workspace reads what regate needs from the local disk: settings,
// policies, snapshots and report files. It also writes `regate export`'s folder.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/limit"
)

// Paths are the settings file and the policy folders that the user named.
// Each that is empty is looked for in .github of the current repository.
type Paths struct {
	Config   string
	Policies []string
}

// Root returns the top of the git repository around the current folder,
// relative to it. Outside a repository it is the current folder.
func Root() string {
	dir, err := os.Getwd()
	for up := "."; err == nil; up, dir = filepath.Join(up, ".."), filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return up
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return "."
}

// defaultFolder has the policies. With .yml or .yaml, its name is that of the settings.
func defaultFolder() string { return filepath.Join(Root(), ".github", "regate") }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Found names the settings file and the policy folder that the current repository has.
func Found() (found Paths, err error) {
	source, err := found.Source()
	if len(source.Settings) > 0 {
		found.Config = source.Settings[0].Name
	}
	if len(source.Policies) > 0 {
		found.Policies = []string{defaultFolder()}
	}
	return found, err
}

// Names lists the paths that are set.
func (p Paths) Names() []string {
	if p.Config == "" {
		return p.Policies
	}
	return append([]string{p.Config}, p.Policies...)
}

// Source reads the settings and the policies.
func (p Paths) Source() (source engine.Source, err error) {
	if source.Settings, err = p.ReadSettings(); err == nil {
		source.Policies, err = p.ReadPolicies()
	}
	return source, err
}

// ReadSettings returns the settings file, if there is one.
func (p Paths) ReadSettings() ([]engine.File, error) {
	names := []string{p.Config}
	if p.Config == "" {
		base := defaultFolder()
		names = slices.DeleteFunc([]string{base + ".yml", base + ".yaml"}, func(name string) bool { return !exists(name) })
	}
	if len(names) > 1 {
		return nil, fmt.Errorf("%s and %s both exist; keep one", names[0], names[1])
	}
	return readAll(names, limit.Settings)
}

// ReadPolicies returns the Rego files of the policy folders.
func (p Paths) ReadPolicies() ([]engine.File, error) {
	names, err := p.find(".rego")
	if err != nil {
		return nil, err
	}
	// A folder that was named and adds nothing is most likely the wrong one.
	if len(names) == 0 && len(p.Policies) > 0 {
		return nil, fmt.Errorf("%s has no .rego file; name the folder that holds your rules", strings.Join(p.Policies, ", "))
	}
	return readAll(names, limit.Policy)
}

// Snapshots reads the JSON files in the policy folders, for tests. Each is
// known by its name without .json.
func (p Paths) Snapshots() (map[string]*inputs.Snapshot, error) {
	names, err := p.find(".json")
	if err != nil {
		return nil, err
	}
	snapshots := map[string]*inputs.Snapshot{}
	for _, name := range names {
		key := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
		if snapshots[key] != nil {
			return nil, fmt.Errorf("%s: another snapshot is also named %s; rename one", name, key)
		}
		if snapshots[key], err = ReadSnapshot(name); err != nil {
			return nil, err
		}
	}
	return snapshots, nil
}

// find returns the files in the policy folders that have an extension, sorted. It passes over hidden ones.
func (p Paths) find(extension string) (names []string, err error) {
	folders := p.Policies
	if found := defaultFolder(); len(folders) == 0 && exists(found) {
		folders = []string{found}
	}
	for _, folder := range folders {
		root := folder
		if isFolder(folder) {
			root += string(filepath.Separator) // so that a link to a folder is followed
		}
		err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			hidden := err == nil && name != root && strings.HasPrefix(entry.Name(), ".")
			switch {
			case hidden && entry.IsDir():
				return filepath.SkipDir
			case err == nil && !hidden && entry.Type() == fs.ModeSymlink && isFolder(name):
				return fmt.Errorf("%s links to a folder, which GitHub would not follow", name)
			case err == nil && !hidden && !entry.IsDir() && strings.EqualFold(filepath.Ext(name), extension):
				names = append(names, filepath.Clean(name))
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w; name the folder that holds your rules", folder, cause(err))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// cause drops the operation and the path, which the caller words better.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
