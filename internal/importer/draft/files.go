package draft

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/format"

	"github.com/regate-dev/regate/engine"
)

// SettingsFile is the name of the settings among the files.
const SettingsFile = "regate.yml"

// Files returns the settings, the Rego and its tests, with names relative to the
// folder that is to hold them. It has loaded them and run the tests. untested
// counts the tests for which no pull request could be made up.
func (d *Draft) Files(ctx context.Context, origin string) (files []engine.File, untested int, err error) {
	source := engine.Source{Settings: []engine.File{{Name: SettingsFile, Text: d.settingsFile(origin)}}}
	var used []string
	for _, p := range d.packages {
		body := slices.Concat(p.rules, p.helpers)
		file, err := d.file(fileName(p.path)+".rego", p.header(), body)
		if err != nil {
			return nil, 0, err
		}
		source.Policies = append(source.Policies, file)
		for _, match := range factName.FindAllStringSubmatch(file.Text, -1) {
			used = append(used, match[1])
		}
	}
	if header, helpers := d.usedFacts(used); len(helpers) > 0 {
		file, err := d.file(fileName("imported.facts")+".rego", header, helpers)
		if err != nil {
			return nil, 0, err
		}
		source.Policies = append(source.Policies, file)
	}
	if len(source.Policies) == 0 {
		// regate test refuses a folder with no Rego, and git keeps no empty folder.
		source.Policies = []engine.File{{Name: fileName("imported") + ".rego", Text: noRules}}
	}
	tests, untested, err := d.testFiles(ctx, source)
	return slices.Concat(source.Settings, source.Policies, tests), untested, err
}

const noRules = `# METADATA
# title: No imported rules
# description: The imported file had only settings, or actions that regate lacks. Delete this when you add a rule.
package imported
`

// fileName gives each package a folder of its name, as Regal wants.
func fileName(pkg string) string {
	folder := "regate/" + strings.ReplaceAll(strings.TrimPrefix(pkg, "regate."), ".", "/")
	return folder + "/" + path.Base(folder)
}

var (
	factName      = regexp.MustCompile(`\bfacts\.(\w+)`)
	definedName   = regexp.MustCompile(`(?m)^(?:default )?(\w+)`)
	commentOrText = regexp.MustCompile(`(?m)^\s*#.*|"[^"]*"|\.\w+`)
	word          = regexp.MustCompile(`\w+`)
)

// usedFacts returns the helpers with these names, and those that they use.
func (d *Draft) usedFacts(used []string) (header string, helpers []string) {
	blocks := strings.Split(strings.TrimSpace(d.facts)+"\n\n"+untranslated, "\n\n")
	// The first two blocks are the package and its imports.
	keep := map[string]bool{}
	for i := 0; i < len(used); i++ {
		for _, block := range blocks[2:] {
			if !keep[block] && definedName.FindStringSubmatch(block)[1] == used[i] {
				keep[block] = true
				used = append(used, word.FindAllString(commentOrText.ReplaceAllString(block, ""), -1)...)
			}
		}
	}
	return blocks[0], slices.DeleteFunc(blocks[2:], func(block string) bool { return !keep[block] })
}

const untranslated = `# Stands for a condition that was not translated. It is never true, and is placed
# so that its rule holds, or does not allow. Replace each use with Rego.
# regal ignore:argument-always-wildcard
untranslated(_) := false`

// file adds the imports that a body needs, and formats it.
func (d *Draft) file(name, header string, body []string) (engine.File, error) {
	rules := strings.Join(body, "\n\n")
	module, err := ast.ParseModule(name, header+"\n\n"+rules)
	if err != nil {
		return engine.File{}, err
	}
	known := map[string]string{"lib": "regate.lib", "facts": "imported.facts", "fixture": "imported.fixture_test as fixture"}
	for _, p := range d.packages {
		if !strings.HasSuffix(name, "/facts.rego") {
			known[p.Name] = p.path
		}
	}
	var imports []string
	ast.WalkRefs(module, func(ref ast.Ref) bool {
		if pkg, ok := known[ref[0].String()]; ok && len(ref) > 1 {
			imports = append(imports, "import data."+pkg+"\n")
		}
		return false
	})
	slices.Sort(imports)
	formatted, err := format.Source(name, fmt.Appendf(nil, "%s\n\n%s\n%s\n", header, strings.Join(slices.Compact(imports), ""), rules))
	return engine.File{Name: name, Text: excuseLongLines(string(formatted))}, err
}

// excuseLongLines marks for Regal the lines that a user's long name or pattern makes too long.
func excuseLongLines(rego string) string {
	const longest = 120
	var out strings.Builder
	for line := range strings.Lines(rego) {
		code := strings.TrimLeft(line, "\t")
		if utf8.RuneCountInString(line) > longest+1 && code[0] != '#' {
			line = strings.TrimSuffix(line, "\n") + " # regal ignore:line-length\n"
		}
		out.WriteString(line)
	}
	return out.String()
}
