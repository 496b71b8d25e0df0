package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/config"
)

// pages returns the manual by file name, from the project's root.
func pages(t *testing.T) map[string]string {
	t.Chdir(root)
	top, _ := filepath.Glob("docs/*.md")
	reference, _ := filepath.Glob("docs/reference/*.md")
	found := map[string]string{}
	for _, name := range append(append(top, reference...), "README.md") {
		data, err := os.ReadFile(name)
		must(t, err)
		found[filepath.Clean(name)] = string(data)
	}
	return found
}

func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

func TestTheReadmeShowsRealOutput(t *testing.T) {
	shown := blocks(pages(t)["README.md"], "text")[0]
	examples, _ := filepath.Glob("testdata/examples/*.json")
	var out strings.Builder
	if code := run(t.Context(), append([]string{"eval"}, examples...), nil, &out, &out); code != exitClose {
		t.Errorf("exit code %d", code)
	}
	pattern := regexp.MustCompile(` *\\\.\\\.\\\.\n`).ReplaceAllString(regexp.QuoteMeta(shown), `(?s:.*)`)
	if !regexp.MustCompile(pattern).MatchString(out.String()) || strings.Count(out.String(), "\nmerge ") != 2 {
		t.Errorf("the output is now:\n%s", out.String())
	}
}

func TestTheManualsRulesAndSettingsLoad(t *testing.T) {
	section := regexp.MustCompile(`(?m)^(\w+):`)
	for name, page := range pages(t) {
		for _, rule := range blocks(page, "rego") {
			if !strings.Contains(rule, "package ") || strings.Contains(rule, "_test\n") || strings.HasSuffix(name, "cookbook.md") {
				continue // a fragment, or run as a test elsewhere
			}
			if _, err := engine.Load(engine.Source{Policies: []engine.File{{Name: name, Text: rule}}}); err != nil {
				t.Error(err)
			}
		}
		for _, file := range blocks(page, "yaml") {
			if first := section.FindStringSubmatch(file); first != nil && config.Schema().Properties[first[1]] != nil {
				must(t, config.Defaults().Apply(name, []byte(file)))
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	link, heading, dropped := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.+)$`), regexp.MustCompile(`[^\w -]`)
	for name, page := range all {
		for _, match := range link.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(page, "code"), -1) {
			target := name
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			_, err := os.Stat(target)
			found := err == nil && match[2] == ""
			for _, title := range heading.FindAllStringSubmatch(all[target], -1) {
				found = found || strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == match[2]
			}
			if !found {
				t.Errorf("%s: %s leads nowhere", name, match[0])
			}
		}
	}
}

func TestTheArchitecturePageShowsTheRealFlow(t *testing.T) {
	page, err := os.ReadFile("../../docs/architecture.md")
	source, sourceErr := os.ReadFile("../../internal/gate/run.go")
	if err != nil || sourceErr != nil {
		t.Fatal(err, sourceErr)
	}
	_, shown, _ := strings.Cut(string(page), "```go\n")
	shown, _, _ = strings.Cut(shown, "```")
	_, body, _ := strings.Cut(string(source), "func (j *job) pass(ctx context.Context, tasks []*task) {\n")
	body, _, _ = strings.Cut(body, "\n}\n")
	var want string
	for line := range strings.Lines(body) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			want += line + "\n"
		}
	}
	if want == "" || shown != want {
		t.Errorf("the page should show:\n%s", want)
	}
}
