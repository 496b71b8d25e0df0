package setup

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"

	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/newfile"
	"github.com/regate-dev/regate/internal/workflow"
)

//go:embed templates
var templates embed.FS

// templateData is what the templates see.
type templateData struct {
	Options
	Branch, Cron        string
	Local               bool
	CI, Bots, WakeTypes []string
	Permissions         []workflow.Need
	// Queue is set if the settings turn on regate's merge queue, which needs an App's token.
	Queue bool
}

// Schema returns where an editor finds the schema of the settings, if that is known.
func (p templateData) Schema() string {
	if p.Local {
		return path.Join("..", p.Action, config.EditorSchemaPath)
	}
	if p.Action == Placeholder {
		return ""
	}
	name, ref, _ := strings.Cut(p.Action, "@")
	parts := strings.Split(name, "/")
	return "https://raw.githubusercontent.com/" + path.Join(append(slices.Insert(parts, 2, ref), config.EditorSchemaPath)...)
}

// create writes a new file from a template, or reports that the name is taken.
func create(name, templateName string, p templateData) (taken bool, err error) {
	var content bytes.Buffer
	all := template.Must(template.New("").Delims("<%", "%>").
		Funcs(template.FuncMap{"join": strings.Join, "pattern": Pattern}).ParseFS(templates, "templates/*"))
	if err := cmp.Or(all.ExecuteTemplate(&content, templateName, p), os.MkdirAll(filepath.Dir(name), 0o755)); err != nil {
		return false, err
	}
	err = newfile.Write(name, content.Bytes(), 0o644)
	if errors.Is(err, fs.ErrExist) {
		return true, nil
	}
	return false, err
}

// Pattern returns the item of a workflow's filter that matches only name, as YAML.
func Pattern(name string) string {
	data, _ := yaml.Marshal(workflow.Escape(name)) // a string always marshals
	if line := strings.TrimSuffix(string(data), "\n"); !strings.Contains(line, "\n") {
		return line
	}
	return fmt.Sprintf("%q", workflow.Escape(name))
}
