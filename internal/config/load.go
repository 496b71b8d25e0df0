package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regate-dev/regate/internal/limit"
	"github.com/regate-dev/regate/internal/text"
	"github.com/regate-dev/regate/policies"
)

// Defaults returns the settings of a repository that has none.
func Defaults() *Settings {
	const name = "config/data.yaml"
	settings := &Settings{places: map[string]string{}}
	data, err := fs.ReadFile(policies.FS(), name)
	if err == nil {
		err = settings.Apply(name, data)
	}
	if err != nil {
		panic(err) // the file is embedded, and tested
	}
	return settings
}

// Apply lays a settings file over s: a section's keys are set one by one, and a
// list replaces the earlier one, except locked. The error names the file, the line and the fix.
func (s *Settings) Apply(name string, data []byte) error {
	if err := limit.Settings.Check(name, int64(len(data))); err != nil {
		return err
	}
	// Text pasted from a web page has no-break spaces, which YAML takes for letters.
	data = bytes.ReplaceAll(text.Decode(data), []byte("\u00a0"), []byte(" "))
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	applied := false
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return syntaxError(name, data, err)
		}
		root := document.Content[0]
		if isNull(root) {
			continue
		}
		if applied {
			return fmt.Errorf("%s:%d: a second YAML document starts here; remove the --- line", name, document.Line)
		}
		applied = true
		r, locked := reader{file: name, places: s.places, open: map[*yaml.Node]bool{}}, s.Locked
		if err := r.read("", root, reflect.ValueOf(s).Elem()); err != nil {
			return err
		}
		s.keepLocks(locked)
	}
}

var (
	yamlError = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	// What people most often get wrong. The parser's own line may be before it.
	mistakes = []struct {
		pattern *regexp.Regexp
		fix     string
	}{
		{regexp.MustCompile(`^[^#]*[\[,]\s*([\w.-]+\[bot\])`), `quote "%s": inside a [list], YAML takes its brackets for another list`},
		{regexp.MustCompile(`^[^#"']*(?:[\[,]|[-:] )\s*([*@>][^\s,\]}]*[^\s,\]}-])`), `quote "%s": YAML gives its first character a meaning`},
		{regexp.MustCompile("^(```)"), `remove the lines that start with %s: they are Markdown's`},
		{regexp.MustCompile(`^ *()\t`), `%sindent with spaces, not tabs`},
	}
)

func syntaxError(name string, data []byte, err error) error {
	line, problem := 1, err.Error()
	if m := yamlError.FindStringSubmatch(problem); m != nil {
		n, _ := strconv.Atoi(m[1])
		line, problem = max(n, 1), m[2]
	}
	lines := strings.Split(string(data), "\n")
	for i := line - 1; i < len(lines); i++ {
		for _, mistake := range mistakes {
			if m := mistake.pattern.FindStringSubmatch(lines[i]); m != nil {
				return fmt.Errorf("%s:%d: "+mistake.fix, name, i+1, text.Line(m[1]))
			}
		}
	}
	return fmt.Errorf("%s:%d: %s; check the indent, brackets and quotes from this line on", name, line, problem)
}
