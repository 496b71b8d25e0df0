package owners_test

import (
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs/internal/owners"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, matches, misses string }{
		{"*", "a,a/b/.c", ""},
		{"**", "a,a/b", ""},
		{"/", "", "a,a/b"},
		{"*.js", "a.js,x/a.js,x.js/a", "a.json,a.JS"},
		{"*test*", "a/unittests.go", "a/b.go"},
		{"a?c", "abc,a.c,aéc", "a/c,ac"},
		{"apps/", "apps/a,x/apps/a/b", "apps,x/apps,myapps/a"},
		{"/docs", "docs,docs/a/b", "x/docs,docs.md"},
		{"/docs/", "docs/a/b", "docs,x/docs/a"},
		{"docs/*", "docs/a", "docs/a/b,x/docs/a"},
		{"docs/*/", "docs/a/b,docs/a/b/c", "docs/a"},
		{"docs/**", "docs/a,docs/a/b", "docs"},
		{"**/logs", "logs,a/logs/b", "blogs"},
		{"a/**/b.go", "a/b.go,a/x/y/b.go", "x/a/b.go"},
		{`/my\ files/`, "my files/a", "my/a"},
		{`/pages/\[id\]/`, "pages/[id]/a.js", "pages/i/a.js"},
		{`a\.b`, "a.b", "ab"},
		{"/prüfung/", "prüfung/a", "prufung/a"},
		{"/routes/$id~:^!/", "routes/$id~:^!/a", "routes/a"},
		{"/{{name}}/", "{{name}}/a", "name/a"},
		{`/\{a\}`, "{a}", "a"},
	} {
		file := owners.Parse(c.pattern + " @a")
		for want, paths := range []string{c.misses, c.matches} {
			for path := range strings.FieldsFuncSeq(paths, func(r rune) bool { return r == ',' }) {
				if got := file.Of(path); len(got) != want {
					t.Errorf("%s gives %s the owners %v", c.pattern, path, got)
				}
			}
		}
	}
}

func TestTheLastValidLineWins(t *testing.T) {
	for lines, want := range map[string]string{
		"a.go @b\n/src/ @c":                "@c",
		"/src/ @c\na.go @b":                "@b",
		"a.go @b\n*g* @c":                  "@c",
		"a.go @b\na.go @c\nb.go @d":        "@c",
		"a.go":                             "",
		"  a.go\t@b  @org/team # why\r\n":  "@b @org/team",
		"a.go someone@example.engineering": "someone@example.engineering",
		"# a.go @b":                        "@first",
		"a.go b":                           "@first",
		"!a.go @b":                         "@first",
		"[ab].go @b":                       "@first",
		"*** @b":                           "@first",
	} {
		if got := strings.Join(owners.Parse("\ufeff* @first\n"+lines).Of("src/a.go"), " "); got != want {
			t.Errorf("%q: got %q, want %q", lines, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("* @a\n/b/**/*.go @org/team # why", "b/c.go")
	f.Fuzz(func(t *testing.T, content, path string) {
		for _, owner := range owners.Parse(content).Of(path) {
			if !strings.Contains(owner, "@") {
				t.Errorf("%q is no owner", owner)
			}
		}
	})
}
