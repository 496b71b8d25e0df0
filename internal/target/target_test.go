package target

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for written, want := range map[string]string{
		"example/plugin#12": "example/plugin#12",
		"#12":               "acme/widgets#12",
		"https://github.com/example/plugin/pull/12/files":                "example/plugin#12",
		"https://github.com/example/plugin.js/issues/12#issuecomment-34": "example/plugin.js#12",
		"github.com/example/.github/issues/12":                           "example/.github#12",
		"npm:eslint-plugin-import>=2.31":                                 "npm:eslint-plugin-import>=2.31",
		"NPM:@scope/name@>=2":                                            "npm:@scope/name>=2",
		"pypi: Django ≥ 5.1":                                             "pypi:Django>=5.1",
		"go:sigs.k8s.io/controller-runtime>v0.14.6":                      "go:sigs.k8s.io/controller-runtime>0.14.6",
		"maven:org.example:core>=6.4":                                    "maven:org.example:core>=6.4",
		"github:example/plugin>=v1.4":                                    "github:example/plugin>=1.4",
	} {
		if got, err := Parse(written, "acme/widgets"); err != nil || got.String() != want {
			t.Errorf("Parse(%q) = %v, %v; want %s", written, got, err, want)
		}
	}
}

func TestParseSaysHowToWriteIt(t *testing.T) {
	for written, want := range map[string]string{
		"":                      "missing",
		"#12":                   "owner/repo#N",
		"example/plugin#0":      "owner/repo#N",
		"example/..#1":          "owner/repo#N",
		"example/plugin":        "example/plugin#N",
		"npm:plugin@2.31":       "npm:plugin>=2.31",
		"npm:plugin<3":          "takes >= or >",
		"npm:plugin":            "npm:plugin>=1.2",
		"npm:plugin>=2.0.0-rc1": "stable",
		"npm:>=2":               "npm:NAME",
		"pip:django>=5":         "did you mean pypi?",
		"docker:nginx>=1":       "cargo, go",
		"maven:core>=1":         "GROUP:ARTIFACT",
		"github:plugin>=1":      "github:owner/repo",
		"https://github.com/example/plugin/releases/tag/v1.4": "github:example/plugin>=1.4",
		"https://forge.example/example/plugin/issues/12":      "not a target",
	} {
		if _, err := Parse(written, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): %v; want an error with %q", written, err, want)
		}
	}
}

func TestFirst(t *testing.T) {
	for _, c := range []struct{ target, releases, want string }{
		{"npm:a>=2.31", "3.0.0 2.9.0 2.31.0 2.32.0", "2.31.0"},
		{"npm:a>2.31", "2.31.0 2.31.1", "2.31.1"},
		{"npm:a>=2.31", "2.30.0 2.31.0-rc.1 3.0.0-0 3.0.0-insiders.5", ""},
		{"pypi:a>=5", "5.0a1 5.0rc1 5.0.dev3 5.0.post1", "5.0.post1"},
		{"rubygems:a>=8", "8.0.0.beta1 8.0.0.1", "8.0.0.1"},
		{"go:a.example/b>=2", "v2.0.1-0.20240101000000-abcdefabcdef v2.1.0+incompatible", "v2.1.0+incompatible"},
		{"maven:a:b>=6", "6.0.0-M1 6.0.0.CR2 6.0-SNAPSHOT 6.0.1.Final", "6.0.1.Final"},
		{"github:a/tool>=1.4", "nightly sdk/v2.0.0 other@3.0.0 v1.4.0-rc.1 1234567 tool-1.5", "tool-1.5"},
	} {
		parsed, err := Parse(c.target, "")
		if got, ok := parsed.First(strings.Fields(c.releases)); err != nil || got != c.want || ok != (c.want != "") {
			t.Errorf("%s among %s = %q, %v; want %q", c.target, c.releases, got, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a/b#1", "npm:@a/b >= 1.2", "https://github.com/a/b/pull/1", ">=1, <2 || 3.x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		parsed, err := Parse(s, "acme/widgets")
		if err != nil {
			return
		}
		if again, err := Parse(parsed.String(), ""); err != nil || again != parsed {
			t.Errorf("%q became %q, which reads back as %+v, %v", s, parsed, again, err)
		}
	})
}
