package lock

import (
	"fmt"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs/internal/diff/difftest"
)

// TestDisguisedChanges has changes that look like something which the rules let pass.
func TestDisguisedChanges(t *testing.T) {
	const (
		odd  = "would not write"
		next = "\n [[package]]\n name = \"c\""
		npm  = "package-lock.json\n \"node_modules/a\": {\n-\"version\": \"1.0.0\",\n+\"version\": \"1.1.0\",\n \"dependencies\": {\n \"b\": \"*\"\n }\n },\n"
		pnpm = "pnpm-lock.yaml\n-  a@1.0.0:\n-    resolution: {integrity: sha512-A}\n+  a@1.1.0:\n+    resolution: {integrity: sha512-B}\n"
		bun  = "bun.lock\n   \"trustedDependencies\": [\n     \"a\",\n"
		mise = "mise.lock\n [[tools.a]]\n-version = \"1.0.0\"\n+version = \"1.1.0\"\n-url = \"https://buckets.example/team/1.0.0/a.tgz\"\n"
		poet = "poetry.lock\n [[package]]\n name = \"a\"\n version = \"1.0.0\"\n [package.dependencies]\n-b = \"*\"\n"
	)
	crate := func(op, name, digit string) string {
		return fmt.Sprintf("\n%[1]s[[package]]\n%[1]sname = %[2]q\n%[1]sversion = \"1.0.0\"\n%[1]ssource = \"git+https://r.example/a#%[3]s\"", op, name, strings.Repeat(digit, 40))
	}
	needsCrate := "Cargo.lock" + crate(" ", "a", "1") + "\n+dependencies = [\n+ \"b\",\n+]"
	for _, c := range [][2]string{
		{"b is new, and is said to be part of the project", "yarn.lock\n+\"b@^2.0.0\", \"b@workspace:b\":\n+  version \"2.0.0\"\n+  resolved \"https://elsewhere.example/b.tgz\"\n \n c@^1.0.0:"},
		{"b is new, and is said to be part", "package-lock.json\n \"dependencies\": {\n+\"b\": {\n+\"name\": \"b\",\n+\"version\": \"https://elsewhere.example/b.tgz\"\n+},"},
		{"", "yarn.lock\n-\"b@workspace:b\":\n+\"b@npm:*, b@workspace:b\":\n   version: 0.0.0-use.local\n   resolution: \"b@workspace:b\""},
		{"is now said to be part", "packages.lock.json\n \"B\": {\n-\"type\": \"Transitive\",\n-\"resolved\": \"2.0.0\"\n+\"type\": \"Project\",\n+\"resolved\": \"1.0.0\"\n },"},
		{"B 1.0.0 is new, and no package", "packages.lock.json\n+\"B\": {\n+\"type\": \"Direct\",\n+\"resolved\": \"1.0.0\"\n+},"},
		{"", "packages.lock.json\n+\"Microsoft.NET.ILLink.Tasks\": {\n+\"type\": \"Direct\",\n+\"resolved\": \"8.0.0\"\n+},"},
		{"c 1.0.0 is new, and no package", npm + "+\"node_modules/c\": {\n+\"version\": \"1.0.0\",\n+\"inBundle\": true\n+},"},
		{"", npm + "+\"node_modules/a/node_modules/c\": {\n+\"version\": \"1.0.0\",\n+\"inBundle\": true\n+},"},
		{"b 1.0.0 is new, and no package", npm + "+\"node_modules/ab/node_modules/b\": {\n+\"version\": \"1.0.0\"\n+},"},
		{"", npm + "+\"node_modules/a/node_modules/b\": {\n+\"version\": \"1.0.0\"\n+},"},
		{odd, pnpm + "+    name: b"},
		{odd, pnpm + "+    version: 0.0.1"},
		{"", pnpm + "+    name: a\n+    version: 1.1.0"},
		{"not in view", "pnpm-lock.yaml\n     hasBin: true\n+    version: 0.0.1"},
		{odd, bun + "+        \"b\","},
		{"trustedDependencies", bun + "+    \"b\","},
		{"fetched from", mise + "+url = \"https://buckets.example/other/1.1.0/a.tgz\""},
		{"", mise + "+url = \"https://buckets.example/team/1.1.0/a.tgz\""},
		{"elsewhere.example", poet + "+b = {git = \"https://elsewhere.example/b.git\"}"},
		{"elsewhere.example", "pdm.lock\n [[package]]\n name = \"a\"\n version = \"1.0.0\"\n dependencies = [\n+    \"b @ https://elsewhere.example/b.zip\",\n ]"},
		{"b 1.0.0 is new, at commit 2222222", needsCrate + crate("+", "b", "2") + next},
		{"loses its hash", "package-lock.json\n \"node_modules/a\": {\n-\"version\": \"1.0.0\",\n-\"integrity\": \"sha512-A\"\n+\"version\": \"1.1.0\",\n+\"integrity\": \"sha512:B\"\n },"},
		{"integrity changes", "yarn.lock\n a@^1:\n   version \"1.0.0\"\n-  integrity sha1-A\n+  integrity sha512-?B"},
		{"loses its hash", strings.Replace(pnpm, "sha512-B}\n", strings.Repeat("b", 128)+"}", 1)},
		{"has a weaker hash for a-1.1.zip", "poetry.lock\n [[package]]\n name = \"a\"\n-version = \"1.0\"\n+version = \"1.1\"\n files = [\n" +
			"-{file = \"a-1.0.zip\", hash = \"sha256:1\"},\n+{file = \"a-1.1.zip\", hash = \"sha1:2\"},\n ]"},
		{"", needsCrate + crate("+", "b", "1") + next},
	} {
		lines := strings.Split(c[1], "\n")
		got, _ := Read(difftest.File(lines[0], lines[1:]...))
		if (c[0] == "") != (got.Faults == nil) || !strings.Contains(fmt.Sprint(got.Faults), c[0]) {
			t.Errorf("%s\ngot %v, want %q", c[1], got.Faults, c[0])
		}
	}
}

func TestPNPMPointsAPackageAtAnotherCopy(t *testing.T) {
	for _, c := range [][2]string{
		{"b 2.0.0 1.0.0", "   a@1.0.0:\n     dependencies:\n-      b: 2.0.0\n+      b: 1.0.0(c@1.0.0)"},
		{"", "   a@1.0.0:\n     dependencies:\n-      b: 1.0.0\n+      b: 1.1.0"},
		{"", "-  a@1.0.0:\n+  a@1.1.0:\n     dependencies:\n-      b: 1.0.0\n+      b: 2.0.0"},
		{"", "   a@1.0.0:\n     peerDependencies:\n-      b: ^2.0.0\n+      b: ^1.0.0"},
	} {
		got, _ := Read(difftest.File("pnpm-lock.yaml", strings.Split(c[1], "\n")...))
		if moves := fmt.Sprint(got.Moves); (c[0] == "") == strings.Contains(moves, "{b ") || !strings.Contains(moves, c[0]) {
			t.Errorf("%s\ngot %s, want %q", c[1], moves, c[0])
		}
	}
}

func TestPNPMAsksWhoseDependencyGoesToAnotherMajor(t *testing.T) {
	for version, want := range map[string]bool{"2.0.0": true, "1.1.0": false} {
		if got, _ := Read(difftest.File("pnpm-lock.yaml", "-      b: 1.0.0", "+      b: "+version)); got.Guessed != want {
			t.Errorf("%s gives %+v", version, got)
		}
	}
}
