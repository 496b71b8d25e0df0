package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/regate-dev/regate/internal/importer/draft"
	"github.com/regate-dev/regate/internal/newfile"
)

// importedSettings is the file for the imported settings where the folder has some already.
const importedSettings = "regate.imported.yml"

// Write puts the files into a folder, and completes the steps. It overwrites
// nothing: if a rule's file exists with other content, it writes no file at all.
func (r *Result) Write(dir string) error {
	settings := filepath.Join(dir, draft.SettingsFile)
	missing := map[string]string{}
	r.Written = nil
	for _, file := range r.files {
		path := filepath.Join(dir, filepath.FromSlash(file.Name))
		if theirs := otherSettings(dir, file.Text); file.Name == draft.SettingsFile && theirs != "" {
			settings, path = theirs, filepath.Join(dir, importedSettings)
			r.Steps = append([]string{fmt.Sprintf("Move the keys of %s into %s, which was kept, and delete it. Without them regate may merge more than %s did.", path, theirs, r.Tool)}, r.Steps...)
		}
		switch data, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
			missing[path] = file.Text
		case err != nil:
			return err
		case string(data) != file.Text:
			return conflictError(dir, path)
		}
		r.Written = append(r.Written, path)
	}
	for path, content := range missing {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := newfile.Write(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	rules := filepath.Join(dir, "regate")
	r.Steps = append(r.Steps,
		fmt.Sprintf("Read the rules, and run their tests: regate test %s --config %s", rules, settings),
		fmt.Sprintf("Compare with what really merged: regate trial %s --policy %s --config %s", cmp.Or(r.repository, "OWNER/REPO"), rules, settings))
	return nil
}

// conflictError names all that an earlier import wrote. Removing only the one file
// would keep rules that the source no longer has, or break those that use the file.
func conflictError(dir, path string) error {
	earlier := filepath.Join(dir, importedSettings)
	if path != earlier {
		earlier = filepath.Join(dir, "regate", "imported") + " and " + filepath.Join(dir, "regate", "rules", "imported")
	}
	return fmt.Errorf("%s exists with other content, so nothing was written; give --out another folder, or to replace an earlier import and your changes to it, remove %s", path, earlier)
}

// otherSettings returns the path of settings in a folder that are not these.
func otherSettings(dir, content string) string {
	for _, name := range []string{draft.SettingsFile, "regate.yaml"} {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil && string(data) != content {
			return filepath.Join(dir, name)
		}
	}
	return ""
}
