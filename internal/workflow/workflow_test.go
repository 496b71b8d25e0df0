package workflow

import (
	"slices"
	"strings"
	"testing"
)

func parseOne(t *testing.T, content string) Workflow {
	t.Helper()
	workflows, broken := Parse(map[string][]byte{Dir + "/a.yml": []byte(content)})
	if len(broken) > 0 {
		t.Fatal(broken)
	}
	return workflows[0]
}

func TestWhatStartsAWorkflow(t *testing.T) {
	for _, c := range []struct {
		content      string
		isCI, onMain bool
	}{
		{"on: pull_request", true, false},
		{"'on': [push, schedule]", true, true},
		{"\ufeffon:\r\n  pull_request:\r\n    types: opened\r\n", true, false},
		{"on: {merge_group: , schedule: [{cron: '1 * * * *'}]}", true, false},
		{"on: {push: {branches: main}}", false, true},
		{"on: {push: {branches: [main, 'release/**']}}", true, true},
		{"on: {push: {branches: ['**', '!main']}}", true, false},
		{"on: {push: {branches-ignore: [main]}}", true, false},
		{"on: {push: {tags: ['v*']}}", false, false},
		{"on: {push: &f {paths: [a]}, pull_request: *f}", true, true},
		{"on: {workflow_call: {inputs: {paths: {type: string}}}}", false, false},
		{"name: regate-wake\non: pull_request", false, false},
		{"", false, false},
	} {
		w := parseOne(t, c.content)
		if isCI, onMain := w.IsCI("main"), w.On.OnPush("main"); isCI != c.isCI || onMain != c.onMain {
			t.Errorf("%q: CI is %v, and on a push to main %v", c.content, isCI, onMain)
		}
	}
}

func TestJobsInheritNameAndPermissions(t *testing.T) {
	w := parseOne(t, `
permissions: read-all
jobs:
  inherits: {env: "${{ fromJSON(vars.ALL) }}"}
  none: {permissions: {}}
  own:
    name: Own
    permissions: {contents: write}
    steps: [{uses: Acme/tool/sub@v1, with: {dry-run: true}}]`)
	inherits, none, own := w.Jobs["inherits"], w.Jobs["none"], w.Jobs["own"]
	if w.Name != Dir+"/a.yml" || inherits.Name != "inherits" || own.Name != "Own" || own.Steps[0].With["dry-run"] != "true" {
		t.Errorf("read %+v", w)
	}
	got := []bool{
		inherits.Permissions.Grant("checks", "read"), inherits.Permissions.Grant("checks", "write"), none.Permissions.Grant("checks", "read"),
		own.Permissions.Grant("contents", "read"), own.Permissions.Grant("checks", "read"), w.Uses("acme/tool"), w.Uses("acme/too"),
	}
	if want := []bool{true, false, false, true, false, true, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestABrokenFileSpoilsOnlyItself(t *testing.T) {
	workflows, broken := Parse(map[string][]byte{"a.yml": []byte("on: [push"), "b.yaml": []byte("on: push"), "README.md": []byte("[")})
	if len(workflows) != 1 || len(broken) != 1 || !strings.HasPrefix(broken[0].Error(), "a.yml: line 1") {
		t.Errorf("got %v and %v", workflows, broken)
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"v[0-9]+.*", "v12.x", true}, {"a/*", "a/b/c", false}, {"a/**", "a/b/c", true}, {"jsx?", "js", true},
		{"CI (fast)", "CI (fast)", true}, {"[ab] test", "[ab] test", false}, {"C++", "C++", false}, {"a.b", "axb", false},
	} {
		if got := (Patterns{c.pattern}).Match(c.name); got != c.want {
			t.Errorf("%q on %q: %v", c.pattern, c.name, got)
		}
	}
	for _, name := range []string{"C++", "[py3.6] lint", "!important", `a\b`, "Ready?", "*", "Prüfung ✅"} {
		if escaped := (Patterns{Escape(name)}); !escaped.Match(name) || escaped.Match(name+"x") {
			t.Errorf("%q does not match just %q", escaped, name)
		}
	}
	if got := (Patterns{"CI", "C++", `C\+\+`}).Malformed(); !slices.Equal(got, []string{"C++"}) {
		t.Errorf("malformed: %q", got)
	}
}
