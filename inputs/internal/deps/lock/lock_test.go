package lock

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/inputs/internal/diff/difftest"
)

// samples has one entry of each format. NAME, VER, HASH and REV stand for its name, version, hash and commit.
var samples = [][2]string{
	{"package-lock.json", "\"node_modules/NAME\": {\n\"version\": \"VER\",\n\"resolved\": \"https://r.example/NAME/-/NAME-VER.tgz\",\n\"integrity\": \"sha512-HASH\",\n},"},
	{"npm-shrinkwrap.json", "\"NAME\": {\n\"version\": \"VER\",\n\"resolved\": \"https://r.example/NAME/-/NAME-VER.tgz\",\n\"integrity\": \"sha512-HASH\",\n},"},
	{"yarn.lock", "NAME@^1.0.0:\n  version \"VER\"\n  resolved \"https://r.example/NAME/-/NAME-VER.tgz\"\n  integrity sha512-HASH\n"},
	{"berry/yarn.lock", "\"NAME@npm:^1.0.0\":\n  version: VER\n  resolution: \"NAME@npm:VER\"\n  checksum: 10c0/HASH\n  linkType: hard\n"},
	{"pnpm-lock.yaml", "  NAME@VER:\n    resolution: {integrity: sha512-HASH}\n"},
	{"bun.lock", `    "NAME": ["NAME@VER", "", { "os": "linux" }, "sha512-HASH"],`},
	{"deno.lock", "\"NAME@VER\": {\n\"integrity\": \"HASH\"\n},"},
	{"Cargo.lock", "[[package]]\nname = \"NAME\"\nversion = \"VER\"\nsource = \"registry+https://r.example/index\"\nchecksum = \"HASH\"\n"},
	{"poetry.lock", "[[package]]\nname = \"NAME\"\nversion = \"VER\"\nfiles = [\n    {file = \"NAME-VER.tar.gz\", hash = \"sha256:HASH\"},\n]\n"},
	{"pdm.lock", "[[package]]\nname = \"NAME\"\nversion = \"VER\"\nsummary = \"VER\"\nfiles = [\n    {file = \"NAME-VER-py3-none-any.whl\", hash = \"sha256:HASH\"},\n]\n"},
	{"uv.lock", "[[package]]\nname = \"NAME\"\nversion = \"VER\"\nsdist = { url = \"https://r.example/packages/ab/NAME-VER.tar.gz\", hash = \"sha256:HASH\" }\n"},
	{"pylock.toml", "[[packages]]\nname = \"NAME\"\nversion = \"VER\"\nwheels = [{ url = \"https://r.example/NAME-VER-py3-none-any.whl\", hashes = { sha256 = \"HASH\" } }]\n"},
	{"Pipfile.lock", "\"NAME\": {\n\"hashes\": [\n\"sha256:HASH\"\n],\n\"version\": \"==VER\"\n},"},
	{"Gemfile.lock", "GEM\n  remote: https://r.example/\n  specs:\n    NAME (VER)\n\nCHECKSUMS\n  NAME (VER) sha256=HASH\n"},
	{"paket.lock", "NUGET\n  remote: https://r.example/\n    NAME (VER) - restriction: >= net8.0"},
	{"composer.lock", "{\n\"name\": \"v/NAME\",\n\"version\": \"VER\",\n\"dist\": {\n\"url\": \"https://r.example/NAME/REV\",\n\"reference\": \"REV\",\n\"shasum\": \"HASH\"\n}\n},"},
	{"packages.lock.json", "\"NAME\": {\n\"type\": \"Direct\",\n\"requested\": \"[1.0.0, )\",\n\"resolved\": \"VER\",\n\"contentHash\": \"HASH\"\n},"},
	{"gradle.lockfile", "g:NAME:VER=compileClasspath"},
	{"mix.lock", `  "NAME": {:hex, :NAME, "VER", "HASH", [:mix], [{:c, "~> 1.0", [hex: :c, optional: false]}], "hexpm", "HASH"},`},
	{".terraform.lock.hcl", "provider \"r.example/v/NAME\" {\n  version = \"VER\"\n  constraints = \"~> 1.0\"\n  hashes = [\n    \"zh:HASH\",\n  ]\n}"},
	{"Chart.lock", "- name: NAME\n  repository: https://r.example/charts\n  version: VER"},
	{"pubspec.lock", "  NAME:\n    description:\n      name: NAME\n      sha256: \"HASH\"\n      url: \"https://r.example\"\n    version: \"VER\""},
	{"Package.resolved", "{\n\"location\" : \"https://r.example/NAME.git\",\n\"state\" : {\n\"revision\" : \"REV\",\n\"version\" : \"VER\"\n}\n},"},
	{"Podfile.lock", "PODS:\n  - NAME (VER)\n\nSPEC CHECKSUMS:\n  NAME: HASH\n"},
	{"mise.lock", "[[tools.NAME]]\nversion = \"VER\"\n[tools.NAME.\"platforms.linux-x64\"]\nchecksum = \"sha256:HASH\"\nurl = \"https://r.example/download/VER.tgz\"\n"},
	{"devcontainer-lock.json", "\"f/NAME:1\": {\n\"version\": \"VER\",\n\"resolved\": \"r.example/f/NAME@sha256:HASH\",\n\"integrity\": \"sha256:HASH\"\n},"},
}

func fill(sample, name, version, seed string) string {
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(name+version+seed)))
	return strings.NewReplacer("NAME", name, "VER", version, "HASH", sum, "REV", sum[:40]).Replace(sample)
}

// change compares two texts line by line.
func change(path, before, after string) diff.File {
	var lines []string
	next := strings.Split(after, "\n")
	for i, line := range strings.Split(before, "\n") {
		if line == next[i] {
			lines = append(lines, " "+line)
		} else {
			lines = append(lines, "-"+line, "+"+next[i])
		}
	}
	return difftest.File(path, lines...)
}

func TestNestingPastTheLimitIsAFault(t *testing.T) {
	for _, depth := range []int{64, 65} {
		var json, yaml []string
		for i := range depth {
			json, yaml = append(json, `+"a": {`), append(yaml, "+"+strings.Repeat(" ", i)+"a:")
		}
		for _, file := range []diff.File{difftest.File("flake.lock", json...), difftest.File("Chart.lock", yaml...)} {
			if got, _ := Read(file); strings.Contains(fmt.Sprint(got.Faults), "would not write") != (depth > 64) {
				t.Errorf("%s, %d levels: got %v", file.Path, depth, got.Faults)
			}
		}
	}
}

func TestEveryFormat(t *testing.T) {
	for _, s := range samples {
		path, old, next := s[0], fill(s[1], "pad", "1.0.0", ""), fill(s[1], "pad", "1.1.0", "")
		got, _ := Read(change(path, old, next))
		if len(got.Moves) != 1 || !strings.Contains(fmt.Sprint(got.Moves), "pad 1.0.0 1.1.0") || got.Faults != nil || got.Guessed {
			t.Errorf("%s: an update gives %+v", path, got)
		}
		for what, tampered := range map[string]string{
			"another hash":    fill(s[1], "pad", "1.0.0", "other"),
			"another host":    strings.ReplaceAll(next, "r.example", "elsewhere.example"),
			"another package": strings.ReplaceAll(next, "pad-1.1.0", "evil-1.1.0"),
			"another version": strings.ReplaceAll(next, "pad-1.1.0", "pad-0.0.1"),
		} {
			if got, _ := Read(change(path, old, tampered)); tampered != old && tampered != next && got.Faults == nil {
				t.Errorf("%s: %s is no fault", path, what)
			}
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

func TestFaults(t *testing.T) {
	const (
		odd    = "would not write"
		moving = "package-lock.json\n \"node_modules/a\": {\n-\"version\": \"1.0.0\",\n-\"resolved\": \"https://r.example/a/-/a-1.0.0.tgz\",\n+\"version\": \"1.1.0\",\n"
		moved  = moving + "+\"resolved\": \"https://r.example/a/-/a-1.1.0.tgz\",\n"
		newB   = "\n },\n+\"node_modules/b\": {\n+\"version\": \"2.0.0\",\n+\"resolved\": \"https://r.example/b/-/b-2.0.0.tgz\"\n+},"
		stays  = "package-lock.json\n \"node_modules/a\": {\n \"version\": \"1.0.0\",\n"
		wheels = "uv.lock\n     { url = \"https://r.example/a-1.0-cp312-none-any.whl\", hash = \"sha256:1\" },\n"
	)
	for _, c := range [][2]string{
		{"", moved + `+"deprecated": "see https://elsewhere.example"`},
		{"", moved + "+\"dependencies\": {\n+\"b\": \"^2.0.0\"\n+}" + newB},
		{"b 2.0.0 is new, and no package", moved + "+\"dependencies\": {\n+\"b\": \"^1.0.0\"\n+}" + newB},
		{"b 2.0.0 leaves", moved + " \"optionalDependencies\": {\n \"b\": \"*\"\n }" + strings.ReplaceAll(newB, "+", "-")},
		{"now takes b from evil", moved + "+\"dependencies\": {\n+\"b\": \"npm:evil@1\"\n+}"},
		{"in place of a", moved + `+"name": "b",`},
		{"gains an install script", moved + `+"hasInstallScript": true,`},
		{"elsewhere.example", moved + `+"resol\u0076ed": "https://elsewhere.example/a/-/a-1.1.0.tgz",`},
		{"fetched from http://", moving + `+"resolved": "http://r.example/a/-/a-1.1.0.tgz",`},
		{"fetched from", moving + `+"resolved": "https://r.example/@b/a/-/a-1.1.0.tgz",`},
		{"fetched from", moving + `+"resolved": "https://r.example/b.tgz?/a/-/a-1.1.0.tgz",`},
		{"loses its address", moving + ` "dev": true`},
		{odd, moved + `+"url": "x", "resolved": "y"`},
		{odd, moved + `+"node_modules/b": {"version": "1.0.0"},`},
		{"", stays + "-\"integrity\": \"sha1-A\"\n+\"integrity\": \"sha512-B\""},
		{"its hash changes", stays + "-\"integrity\": \"sha512-A\"\n+\"integrity\": \"sha512-A sha512-B\""},
		{"its platforms change", stays + "-\"libc\": [\n-\"musl\"\n-],"},
		{"not in view", "package-lock.json\n \"license\": \"MIT\",\n+\"hasInstallScript\": true,"},
		{"", "yarn.lock\n a@^1:\n   version \"1.0.0\"\n-  resolved \"https://registry.npmjs.org/a/-/a-1.0.0.tgz\"\n+  resolved \"https://registry.yarnpkg.com/a/-/a-1.0.0.tgz\""},
		{"outside the range", "yarn.lock\n a@^1:\n-  version \"1.0.0\"\n+  version \"2.0.0\""},
		{"another package", "yarn.lock\n \"a@npm:^1.0.0\":\n-  version: 1.0.0\n-  resolution: \"a@npm:1.0.0\"\n+  version: 1.1.0\n+  resolution: \"b@npm:1.1.0\""},
		{"now takes a from b", "pnpm-lock.yaml\n-      a: 1.0.0\n+      a: b@1.1.0"},
		{odd, "pnpm-lock.yaml\n   a@1.0.0:\n+    <<: *other"},
		{"", wheels + "+    { url = \"https://r.example/a-1.0-cp313-none-any.whl\", hash = \"sha256:2\" },"},
		{"has no hash", wheels + "+    { url = \"https://r.example/a-1.0-cp313-none-any.whl\" },"},
		{"loses the platform java", "Gemfile.lock\n PLATFORMS\n-  java\n   ruby"},
		{"version of its format", "Cargo.lock\n-version = 4\n+version = 3"},
		{"locked twice", "go.sum\n a v1.0.0 h1:A=\n+a v1.0.0 h1:B="},
		{odd, "go.sum\n+a v1.0.0 h1:A= && sh x"},
		{odd, "mix.lock\n+  \"a\": System.cmd \"sh\", [],"},
		{"fetched from b", "flake.lock\n \"locked\": {\n-\"owner\": \"a\",\n+\"owner\": \"b\","},
		{"its hash changes", "MODULE.bazel.lock\n-\"https://r.example/a\": \"1\",\n+\"https://r.example/a\": \"2\","},
	} {
		lines := strings.Split(c[1], "\n")
		got, _ := Read(difftest.File(lines[0], lines[1:]...))
		if (c[0] == "") != (got.Faults == nil) || !strings.Contains(fmt.Sprint(got.Faults), c[0]) {
			t.Errorf("%s\ngot %v, want %q", c[1], got.Faults, c[0])
		}
	}
}

// FuzzRead checks that every decoder reads any patch, and that no lines before it hide a line that is not data.
func FuzzRead(f *testing.F) {
	for _, s := range samples {
		var lines []string
		for _, line := range change(s[0], fill(s[1], "a", "1.0.0", ""), fill(s[1], "a", "1.1.0", "")).Hunks[0] {
			lines = append(lines, string(line.Op)+line.Text)
		}
		f.Add(strings.Join(lines, "\n"))
	}
	f.Fuzz(func(t *testing.T, patch string) {
		lines := strings.Split(patch, "\n")
		ReadVendorList(difftest.File("vendor/modules.txt", lines...))
		for _, format := range formats {
			file := difftest.File(strings.Fields(format.files)[0], append(lines, "+a\rb")...)
			if got, ok := Read(file); !ok || !file.Unseen && got.Faults == nil {
				t.Errorf("%s: the hidden line is no fault", file.Path)
			}
		}
	})
}
