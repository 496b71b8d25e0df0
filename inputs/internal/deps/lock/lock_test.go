package lock

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs/internal/diff/difftest"
)

// moved holds a path and the patch that takes a from 1.0.0 to 1.1.0.
var moved = [][]string{
	{"package-lock.json", `     "node_modules/b/node_modules/a": {`, `-      "version": "1.0.0",`, `+      "version": "1.1.0",`},
	{"yarn.lock", "-a@^1.0.0:", `-  version "1.0.0"`, `+"a@^1.0.0", a@^1.1.0:`, `+  version "1.1.0"`},
	{"pnpm-lock.yaml", "-  a@1.0.0:", "+  a@1.1.0:", "-  a@1.0.0(b@2.0.0):", "+  a@1.1.0(b@2.0.0):", "-  c@1.0.0(a@1.0.0):", "+  c@1.0.0(a@1.1.0):"},
	{"Cargo.lock", ` name = "a"`, `-version = "1.0.0"`, `+version = "1.1.0"`, `+source = "registry+https://github.com/rust-lang/crates.io-index"`},
	{"uv.lock", ` name = "a"`, `-version = "1.0.0"`, `+version = "1.1.0"`},
	{"Pipfile.lock", `   "a": {`, `-    "version": "==1.0.0"`, `+    "version": "==1.1.0"`},
	{"Gemfile.lock", "-    a (1.0.0)", "+    a (1.1.0-linux)", "-      b (~> 1.0)", "+      b (~> 2.0)"},
	{"mix.lock", `-  "a": {:hex, :a, "1.0.0", "00", [:mix], []},`, `+  "a": {:hex, :a, "1.1.0", "11", [:mix], [{:b, "~> 1.0", [optional: false]}]},`},
	{"x/.terraform.lock.hcl", ` provider "registry.example/a" {`, `-  version = "1.0.0"`, `+  version = "1.1.0"`},
}

func TestMoves(t *testing.T) {
	for _, c := range moved {
		got, ok := Read(difftest.File(c[0], c[1:]...))
		if !ok || fmt.Sprint(got.Moves) != "[{a 1.0.0 1.1.0 false}]" || got.Faults != nil {
			t.Errorf("%s: got %+v", c[0], got)
		}
	}
}

func TestOnlyKnownNamesAreLockFiles(t *testing.T) {
	for _, path := range []string{"lock.sh", "my.lock", "yarn.lock.js", "modules.txt"} {
		if _, ok := Read(difftest.File(path, "+x")); ok {
			t.Errorf("%s is taken for a lock file", path)
		}
	}
}

func npm(added ...string) []string {
	lines := []string{
		"package-lock.json", `     "node_modules/a": {`, `-      "version": "1.0.0",`,
		`-      "resolved": "https://registry.example/a/-/a-1.0.0.tgz",`, `+      "version": "1.1.0",`,
	}
	for _, line := range added {
		lines = append(lines, "+      "+line)
	}
	return lines
}

func TestFaults(t *testing.T) {
	const odd = "would not write"
	resolved := func(address string) []string { return npm(`"resolved": "` + address + `",`) }
	composer := func(lines ...string) []string {
		return append([]string{"composer.lock", `-  "url": "https://api.github.com/repos/a/a/zipball/1",`}, lines...)
	}
	for _, c := range []struct {
		want  string
		patch []string
	}{
		{"", resolved("https://registry.example/a/-/a-1.1.0.tgz")},
		{"", npm(`"funding": {`, `"url": "https://elsewhere.example/donate"`, `},`, `"deprecated": "see https://elsewhere.example"`)},
		{"from https://elsewhere.example", resolved("https://elsewhere.example/a/-/a-1.1.0.tgz")},
		{"from http://registry.example", resolved("http://registry.example/a/-/a-1.1.0.tgz")},
		{"elsewhere.example", resolved("https://registry.example@elsewhere.example/a.tgz")},
		{"elsewhere.example", resolved("https://registry.example) @elsewhere.example/a.tgz")},
		{"elsewhere.example", resolved(`https:\/\/elsewhere.example\/a.tgz`)},
		{"elsewhere.example", resolved("https:elsewhere.example")},
		{"github:b/a", resolved("github:b/a")},
		{"../a", resolved("../a")},
		{"b-1.1.0 in place of a", resolved("https://registry.example/b/-/b-1.1.0.tgz")},
		{"in place of a", resolved("https://registry.example/@b/a/-/a-1.1.0.tgz")},
		{"a-9.0.0 in place of a 1.1.0", resolved("https://registry.example/a/-/a-9.0.0.tgz")},
		{"in place of a", npm(`"name": "b",`, `"resolved": "https://registry.example/b/-/b-1.1.0.tgz",`)},
		{"in place of another", []string{"package-lock.json", ` "x": "https://registry.example/",`, `+"resolved": "https://registry.example/b/-/b-1.1.0.tgz",`}},
		{"", npm(`"os": ["darwin", "linux"],`, `"cpu": [],`, `"integrity": "//AAAA"`)},
		{"", []string{"go.sum", "+example.com/a v1.0.0 h1://AAAA="}},
		{"", []string{"pnpm-lock.yaml", "+      a: 1.1.0_react@18.2.0"}},
		{"install script", npm(`"hasInstallScript": true,`)},
		{odd, resolved(`https\u003a\u002f\u002felsewhere.example`)},
		{odd, npm(`"resolved":`, `"https://elsewhere.example/a.tgz",`)},
		{odd, npm(`"url": "x", "resolved": "y"`)},
		{"b in place of a", []string{"yarn.lock", ` "a@npm:^1.0.0":`, `+  resolution: "b@npm:1.1.0"`}},
		{"b in place of", []string{"pnpm-lock.yaml", "-      a: 1.0.0", "+      a: b@1.1.0"}},
		{"elsewhere.example", []string{"pnpm-lock.yaml", "+  a@1.1.0:", "+    resolution: {tarball: https://elsewhere.example/a.tgz}"}},
		{"elsewhere.example", []string{"Gemfile.lock", "-  remote: https://registry.example/", "+  remote: https://elsewhere.example/"}},
		{"elsewhere.example", []string{".terraform.lock.hcl", `-provider "registry.example/a/b" {`, `+provider "elsewhere.example/a/b" {`}},
		{"install script", composer(`+  "type": "composer-plugin",`)},
		{"from b", []string{"flake.lock", `-  "owner": "a",`, `+  "owner": "b",`}},
		{odd, []string{"mix.lock", `+  "a": System.cmd "sh", [],`}},
		{odd, []string{"go.sum", "+example.com/a v1.0.0 h1:AAAA= && sh x"}},
		{"github.com/b/a", composer(`+  "url": "https://api.github.com/repos/b/a/zipball/2",`)},
		{"", composer(`+            "name": "b/b",`, `+  "url": "https://api.github.com/repos/b/b/zipball/2",`)},
		{"", composer(`+  "funding": [`, "+  {", `+  "url": "https://elsewhere.example/donate",`)},
		{"elsewhere.example", composer(`+  "dist": {`, `+                    "url": "https://elsewhere.example/a.zip",`)},
	} {
		got, _ := Read(difftest.File(c.patch[0], c.patch[1:]...))
		if (c.want == "") != (got.Faults == nil) || !strings.Contains(fmt.Sprint(got.Faults), c.want) {
			t.Errorf("%q: got %v, want %q", c.patch[len(c.patch)-1], got.Faults, c.want)
		}
	}
}

func FuzzAddresses(f *testing.F) {
	f.Add(`"resolved": "https://registry.example/a.tgz",`)
	f.Add(`  remote: a, 'github:a/b' "//c" git@d:e`)
	f.Fuzz(func(t *testing.T, line string) {
		if got, want := addresses(line), address().FindAllString(strings.ReplaceAll(line, `\/`, "/"), -1); !slices.Equal(got, want) {
			t.Errorf("the short cut finds %q, not %q", got, want)
		}
	})
}

// FuzzRead checks that no lines before it can hide a new host.
func FuzzRead(f *testing.F) {
	for _, c := range append(moved, npm(`"hasInstallScript": true`)) {
		f.Add(c[0], strings.Join(c[1:], "\n"))
	}
	f.Fuzz(func(t *testing.T, path, patch string) {
		file := difftest.File(path, append(strings.Split(patch, "\n"), "+},", `+"resolved": "https://hidden.example/a.tgz",`)...)
		got, ok := Read(file)
		if ok && !file.Unseen && !strings.Contains(strings.ToLower(patch), "hidden") && got.Faults == nil {
			t.Error("the new host is not a fault")
		}
	})
}
