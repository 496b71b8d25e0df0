package deps

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/inputs/internal/diff/difftest"
)

var (
	file             = difftest.File
	commitA, commitB = strings.Repeat("a", 40), strings.Repeat("b", 40)
)

// rows makes Renovate's description from rows of "name type from to".
func rows(lines ...string) *Text {
	body := "This PR contains the following updates:\n\n| Package | Update | Change |\n|---|---|---|\n"
	for _, line := range lines {
		f := strings.Split(line, " ")
		body += fmt.Sprintf("| %s | %s | `%s` → `%s` |\n", strings.ReplaceAll(f[0], ">", " → "), f[1], f[2], f[3])
	}
	return &Text{Body: body}
}

func npm(name, from, to string) diff.File {
	return file("package.json", fmt.Sprintf(`-    "%s": "%s",`, name, from), fmt.Sprintf(`+    "%s": "%s",`, name, to))
}

func npmLock(name, from, to string) diff.File {
	return file("package-lock.json", `   "node_modules/`+name+`": {`, `-    "version": "`+from+`",`, `+    "version": "`+to+`",`)
}

// summary gives "name type" for each update, with ! if it is breaking, ? if it
// is unannounced and ?? if indirect as well; then each unexplained place.
func summary(result Result) string {
	var parts []string
	for _, u := range result.Updates {
		marks := map[bool]string{true: "!"}[u.Breaking] + map[[2]bool]string{{false, true}: "?", {false, false}: "??"}[[2]bool{u.Announced, u.Direct}]
		parts = append(parts, u.Name+" "+u.Type+marks)
	}
	for _, u := range result.Unexplained {
		parts = append(parts, fmt.Sprintf("%s:%d", u.Path, u.Line))
	}
	return strings.Join(parts, ", ")
}

type scenario struct {
	name  string
	said  *Text
	files []diff.File
	want  string
}

func files(list ...diff.File) []diff.File { return list }

var (
	pad      = rows("left-pad patch 1.3.0 1.3.1")
	padded   = npm("left-pad", "1.3.0", "1.3.1")
	action   = rows("a/b patch v1.0.0 v1.0.1")
	goUpdate = rows("example.com/a patch v1.0.0 v1.0.1")
)

func goMod(lines ...string) diff.File {
	return file("go.mod", append([]string{"-\texample.com/a v1.0.0", "+\texample.com/a v1.0.1"}, lines...)...)
}

func compiled(lines ...string) diff.File {
	return file("requirements.txt", append(append([]string{"-left-pad==1.3.0", "+left-pad==1.3.1"}, lines...), " z==1.0")...)
}

func uses(from, to string) diff.File { return file("ci.yml", "-- uses: "+from, "+- uses: "+to) }

var scenarios = []scenario{
	{"plain", pad, files(padded, npmLock("left-pad", "1.3.0", "1.3.1")), "left-pad patch"},
	{"a range for locked versions", pad, files(npm("left-pad", "^1.3.0", "^1.3.1")), "left-pad patch"},
	{"a locked version in the range", rows("a minor ^1.0.0 ^1.1.0"), files(npmLock("a", "1.0.5", "1.1.2")), "a minor"},
	{"a title without the old version", &Text{Title: "Update dependency left-pad to v2"}, files(npm("left-pad", "1.3.0", "2.3.1")), "left-pad major!"},
	{"a shared variable", &Text{Title: "Update circe-a, circe-b to 1.1"}, files(file("D.scala", `-val circe = "1.0"`, `+val circe = "1.1"`)), "circe-a minor, circe-b minor"},
	{"a download and its checksum", rows("gradle minor 8.4 8.5"), files(file("w.properties",
		"-sha256="+commitA+commitA, "-url=gradle-8.4-bin.zip", "+sha256="+commitB+commitB, "+url=gradle-8.5-bin.zip")), "gradle minor"},
	{"a stale comment", action, files(uses("a/b/sub@"+commitA+" # v0", "a/b/sub@"+commitB+" # v0")), "a/b patch"},
	{"a digest", rows("a/b digest aaaaaaa bbbbbbb"), files(uses("a/b@"+commitA+" # v1", "a/b@"+commitB+" # v1")), "a/b digest"},
	{"a replacement", rows("node20>node22 replacement 20.0 22.0"), files(file("package.json", `-"node20": "20.0"`, `+"node22": "22.0"`)), "node20 replacement!"},
	{"a module's new path", rows("example.com/a major v1.0.0 v2.0.0"), files(file("go.mod", "-\texample.com/a v1.0.0", "+\texample.com/a/v2 v2.0.0")), "example.com/a major!"},
	{"what go tidies", goUpdate, files(goMod("+\texample.com/b v0.1.0 // indirect", "+toolchain go1.22.1")), "example.com/a patch, example.com/b unknown??, go unknown??"},
	{"lock file maintenance", &Text{Title: "Lock file maintenance"}, files(npmLock("b", "1.0.0", "2.0.0")), " lockfile, b major!??"},
	{"a comment that gains numbers", rows("a/b patch v1.1.0 v1.1.1"), files(uses("a/b@"+commitA+" # v1", "a/b@"+commitB+" # v1.1.1")), "a/b minor"},
	{"a frozen hook", &Text{Body: "updates:\n- a/b: " + commitA + " → " + commitB}, files(file(".pre-commit-config.yaml",
		" - repo: https://example.com/a/b", "-  rev: "+commitA+"  # frozen: 1.0.0", "+  rev: "+commitB+"  # frozen: 1.1.0")), "a/b minor"},
	{"a catalog's key", rows("com.example:tools patch 8.5.0 8.5.1"), files(file("libs.versions.toml", `-agp = "8.5.0"`, `+agp = "8.5.1"`)), "com.example:tools patch"},
	{"an alias", pad, files(file("package.json", `-"b": "npm:left-pad@1.3.0"`, `+"b": "npm:left-pad@1.3.1"`)), "left-pad patch"},
	{"a tag far from its name", rows("shop/web patch 1.0.0 1.0.1"), files(file("v.yml", "-tag: 1.0.0", "+tag: 1.0.1")), "shop/web patch"},
	{"quotes that the bot adds", rows("shop/web patch 1.0.0 1.0.1"), files(file("c.yml", "-image: shop/web:1.0.0", `+image: "shop/web:1.0.1"`)), "shop/web patch"},
	{"quotes that the bot changes", rows("a minor 1.0.0 1.1.0"), files(file("Gemfile", "-gem 'a', '1.0.0'", `+gem "a", "1.1.0"`)), "a minor"},
	{"quotes around the version alone", rows("a minor 1.0.0 1.1.0"), files(file("Gemfile", "-gem 'a', '1.0.0'", `+gem 'a', "1.1.0"`)), "a minor"},
	{"quotes within quotes", rows("a minor 1.0.0 1.1.0"), files(file("Gemfile", `-gem "a", "1.0.0", x: "b 'c'"`, `+gem "a", "1.1.0", x: "b "c""`)), "a minor, Gemfile:1"},
	{"a requirement's spelling", rows("py-yaml patch 6.0.1 6.0.2"), files(file("requirements.txt", "-Py_YAML == 6.0.1", "+py-yaml==6.0.2")), "py-yaml patch"},
	{"a project file's spelling", rows("A patch 1.0.0 1.0.1"), files(file("a.csproj", "-\ufeff<Project>", `-<PackageReference Include="A" Version="1.0.0"/>`,
		"+<Project>", `+<PackageReference Include="A" Version="1.0.1" />`)), "A patch"},
	{"what pip-compile adds and drops", pad, files(compiled("-b==1.0", "-    # via left-pad", "+c==1.0 \\", "+    --hash=sha256:ab", "+    # via d",
		"+d==1.0", "+    # via", "+    #   left-pad", "+    #   z")), "left-pad patch, c unknown??, d unknown??, b removal??"},
	{"a requirement that nothing which moves needs", pad, files(compiled("+b==1.0", "+    # via c", "+c==1.0", "+    # via b")),
		"left-pad patch, b unknown?, c unknown?, requirements.txt:2, requirements.txt:4"},
	{"a requirement of the project's own", pad, files(compiled("-b==1.0", "-    # via", "-    #   -r requirements.in", "-    #   left-pad")), "left-pad patch, b removal?, requirements.txt:2"},
	{"a requirement with an option", pad, files(compiled("+b==1.0 --config-settings x", "+    # via left-pad")), "left-pad patch, b unknown?, requirements.txt:2"},
	{"a floor below the locked version", rows("a patch 1.5.0 1.5.1"), files(npm("a", "^1.0.0", "^1.5.1")), "a patch"},
	{"a second setting with the announced value", pad, files(file("requirements.txt", "-left-pad==1.3.0", "+left-pad==1.3.1"), file("uv.lock", " [manifest]", " requirements = [",
		`+{ name = "left-pad", specifier = "==1.3.1" },`, `+{ name = "b", specifier = "==1.3.1" },`, " ]")), "left-pad patch, uv.lock:4"},
	{"a later patch than announced", pad, files(npmLock("left-pad", "1.3.0", "1.3.2")), "left-pad patch, left-pad patch?"},
	{"an announced override", pad, files(padded, file("pnpm-lock.yaml", " overrides:", "-  left-pad: 1.3.0", "+  left-pad: 1.3.1")), "left-pad patch"},
	{"another override", pad, files(padded, file("pnpm-lock.yaml", " overrides:", "-  b: 1.3.0", "+  b: 1.3.1")), "left-pad patch, pnpm-lock.yaml:2"},
	{"a comment alone", rows("a minor 1.1 1.2"), files(file("Cargo.toml", `-a = "1.1" # a 1.1`, `+a = "1.1" # a 1.2`)), "a minor, Cargo.toml:1"},
	{"quotes that kept a version from being a number", rows("a minor 1.9 1.10"), files(file("c.yml", `-a_version: "1.9"`, "+a_version: 1.10")), "a minor, c.yml:1"},
	{"a person", nil, files(padded, npmLock("left-pad", "1.3.0", "1.3.1"), file("main.go", "+x")), "left-pad patch?"},

	{"a hidden major", pad, files(padded, npm("b", "1.0.0", "2.0.0")), "left-pad patch, b major!?"},
	{"an older copy", pad, files(padded, npm("left-pad", "0.1.0", "1.3.1")), "left-pad patch, left-pad major!?"},
	{"a wider operator", pad, files(npm("left-pad", "1.3.0", ">=1.3.1")), "left-pad patch, left-pad major!?, package.json:0"},
	{"a lock file that lands elsewhere", pad, files(padded, npmLock("left-pad", "1.3.0", "2.0.0")), "left-pad patch, left-pad major!?"},
	{"a lock file that starts further back", rows("a patch 2.0.0 2.0.1"), files(npmLock("a", "1.9.0", "2.0.1")), "a patch, a major!?"},
	{"a locked copy that catches up", pad, files(file("yarn.lock", "-left-pad@*:", `-  version "0.9.0"`, "-left-pad@^1:", `-  version "1.3.0"`, "+left-pad@^1:", `+  version "1.3.1"`)), "left-pad patch, left-pad removal??"},
	{"locked copies that change places", pad, files(file("yarn.lock", " left-pad@a:", `-  version "2.0.0"`, `+  version "1.3.1"`, " left-pad@b:", `-  version "1.3.0"`, `+  version "2.0.1"`)),
		"left-pad patch, left-pad downgrade?, left-pad major!?"},
	{"another image of the same owner", rows("shop/web patch 1.0.0 1.0.1"), files(file("c.yml", "-image: shop/db:1.0.0", "+image: shop/db:1.0.1")), "shop/web patch, shop/db patch?, c.yml:0"},
	{"another action's commit", action, files(uses("a/b@v1.0.0", "a/b@v1.0.1"), uses("c/d@"+commitA+" # v1.0.0", "c/d@"+commitB+" # v1.0.1")), "a/b patch, c/d digest?"},
	{"two commits for one version", action, files(uses("a/b@"+commitA, "a/b@"+commitB), uses("a/b@"+commitB, "a/b@"+commitA)), "a/b patch, a/b digest?"},
	{"a branch that looks like a commit", action, files(uses("a/b@v1.0.0", "a/b@deadbeef")), "a/b patch, a/b unknown?, ci.yml:0"},
	{"only another package", pad, files(npm("b", "1.3.0", "1.3.1")), "left-pad patch, b patch?, package.json:0"},
	{"the project's own version", pad, files(padded, npm("version", "1.3.0", "1.3.1")), "left-pad patch, package.json:1"},
	{"an engine", pad, files(padded, npm("node", ">=18.0", ">=18.1")), "left-pad patch, package.json:1"},
	{"another number", action, files(file("ci.yml", "-- uses: a/b@v1.0.0", "-  retries: 1", "+- uses: a/b@v1.0.1", "+  retries: 2")), "a/b patch, ci.yml:2"},
	{"the same version in a program", pad, files(padded, file("auth.js", `-minVersion = "1.3.0"`, `+minVersion = "1.3.1"`)), "left-pad patch, auth.js:1"},
	{"the same version of another tool", pad, files(padded, file("run.sh", "-npx tool@1.3.0", "+npx tool@1.3.1")), "left-pad patch, run.sh:1"},
	{"the same number nearby", rows("redis minor 7.2 7.4"), files(file("v.yml", "-image: redis:7.2", "-cpu: 7.2", "+image: redis:7.4", "+cpu: 7.4")), "redis minor, v.yml:2"},
	{"a direct major in pnpm's lock file", pad, files(padded, file("pnpm-lock.yaml",
		"       b:", "         specifier: '>=1'", "-        version: 1.0.0", "+        version: 2.0.0(c@1.0.0)")), "left-pad patch, b major!?"},
	{"an older commit", rows("example.com/a digest aaaaaaa bbbbbbb"), files(file("go.mod",
		"-\texample.com/a v0.0.0-20240101000000-aaaaaaaaaaaa", "+\texample.com/a v0.0.0-20200101000000-bbbbbbbbbbbb")), "example.com/a downgrade"},
	{"a new dependency", pad, files(padded, file("package.json", `+"b": "1.0.0",`)), "left-pad patch, b unknown?, package.json:1"},
	{"a replace that moves", goUpdate, files(goMod("-replace x => y v1.0.0", "+replace x => y v1.0.1")), "example.com/a patch, go.mod:2"},
	{"a renamed indirect module", goUpdate, files(goMod("-\tb v1.0.0 // indirect", "+\tc v1.0.1 // indirect")), "example.com/a patch, b removal??, c unknown??, go.mod:2"},
	{"an unrelated lock file", action, files(uses("a/b@v1.0.0", "a/b@v1.0.1"), npmLock("c", "1.0.0", "1.0.2")), "a/b patch, c patch??, package-lock.json:0"},
	{"whole files", pad, files(padded, diff.File{Path: "a", Status: "added"}, diff.File{Path: "b", Status: "modified", ModeChanged: true},
		diff.File{Path: "c", Status: "renamed"}, diff.File{Path: "yarn.lock", Status: "modified", Unseen: true}), "left-pad patch, a:0, b:0, c:0, yarn.lock:0"},
}

func TestAnalyze(t *testing.T) {
	for _, c := range scenarios {
		if got := summary(Analyze(c.said, c.files)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestAnUpdateJoinsTextAndDiff(t *testing.T) {
	got := Analyze(&Text{Author: "renovate[bot]", Title: "chore: update dependency @s/name to ^1.1.0 [security]"}, files(
		npmLock("@s/Name", "1.0.5", "1.1.2"),
		file("package.json", ` "devDependencies": {`, `-"@s/Name": "^1.0.0"`, `+"@s/Name": "^1.1.0"`, `+"x"`),
	))
	want := Result{
		Bot: Bot{Format: "renovate"},
		Updates: []Update{{
			Name: "@s/Name", From: "^1.0.0", To: "^1.1.0", Version: "1.1.2", Type: "minor", Announced: true, Ecosystem: "npm", PURL: "pkg:npm/%40s/Name@1.1.2",
			Manifest: "package.json", Files: []string{"package-lock.json", "package.json"}, Direct: true, Scope: "development", Security: true,
		}},
		Unexplained: []Unexplained{{"package.json", 3, "no update explains the new line: \"x\""}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestTheManifestOverrulesTheBotOnScope(t *testing.T) {
	said := &Text{Body: "| Package | Type | Change |\n| a | devDependencies | `1.0` → `2.0` |"}
	for section, want := range map[string]string{"dependencies": "production", "peerDependencies": "development"} {
		got := Analyze(said, files(file("package.json", ` "`+section+`": {`, `-"a": "1.0"`, `+"a": "2.0"`)))
		if got.Updates[0].Scope != want {
			t.Errorf("%s: got %+v", section, got.Updates)
		}
	}
}

func TestMaintenanceHasTheEcosystemOfAllItsLockFiles(t *testing.T) {
	npm := npmLock("a", "1.0.0", "1.0.1")
	for want, changed := range map[string][]diff.File{"npm": {npm, npm}, "": {npm, file("go.sum", "+a v1.0.0 h1:A="), npm}} {
		if got := Analyze(&Text{Title: "Lock file maintenance"}, changed).Updates[0].Ecosystem; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPackageURL(t *testing.T) {
	for _, c := range [][4]string{
		{"go", "example.com/a", "v2.0.0+incompatible", "pkg:golang/example.com/a@v2.0.0%2Bincompatible"},
		{"pypi", "A_b[x]", "1.0", "pkg:pypi/a-b@1.0"},
		{"maven", "g:a", "1.0", "pkg:maven/g/a@1.0"},
		{"maven", "a", "1.0", ""},
		{"actions", "A/b/c", "v1", "pkg:github/a/b@v1#c"},
		{"docker", "registry.example/a/b", "", "pkg:docker/a/b?repository_url=registry.example"},
		{"pre-commit", "https://github.com/a/b", "1.0", "pkg:github/a/b@1.0"},
		{"helm", "a", "1.0", ""},
	} {
		if got := packageURL(c[0], c[1], c[2]); got != c[3] {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

// FuzzAnalyze checks that nothing a bot says explains a new command.
func FuzzAnalyze(f *testing.F) {
	for _, c := range scenarios {
		var lines []string
		for _, line := range c.files[0].Hunks[0] {
			lines = append(lines, string(line.Op)+line.Text)
		}
		if c.said != nil {
			f.Add(c.said.Title, c.said.Body, c.files[0].Path, strings.Join(lines, "\n"))
		}
	}
	f.Fuzz(func(t *testing.T, title, body, path, patch string) {
		result := Analyze(&Text{Title: title, Body: body}, files(file(path, strings.Split(patch, "\n")...), file("run.sh", "+sh x")))
		if len(result.Unexplained) == 0 {
			t.Error("the command is explained")
		}
		for _, u := range result.Updates {
			if u.Type == "" {
				t.Errorf("%+v has no type", u)
			}
		}
	})
}

func TestTooManySharedVersionsAreUnexplained(t *testing.T) {
	var announced, lines []string
	for i := range 250 {
		announced = append(announced, fmt.Sprintf("tool%d patch 1.0.0 1.0.1", i))
		lines = append(lines, fmt.Sprintf("-TOOL%d=1.0.0", i), fmt.Sprintf("+TOOL%d=1.0.1", i))
	}
	if got := Analyze(rows(announced...), files(file("Makefile", lines[:400]...))).Unexplained; got != nil {
		t.Errorf("at the limit: %v", got)
	}
	if got := Analyze(rows(announced...), files(file("Makefile", lines[:402]...))).Unexplained; !strings.Contains(fmt.Sprint(got), "at most 50000 pairs") {
		t.Errorf("past the limit: %v", got)
	}
}

func BenchmarkAnalyze(b *testing.B) {
	for _, n := range []int{300, 3000} {
		var changed []diff.File
		for i := range n / 2 {
			manifest, lock := padded, npmLock("left-pad", "1.3.0", "1.3.1")
			manifest.Path, lock.Path = fmt.Sprintf("p%d/package.json", i), fmt.Sprintf("p%d/package-lock.json", i)
			changed = append(changed, manifest, lock)
		}
		b.Run(fmt.Sprint(n, " files"), func(b *testing.B) {
			for b.Loop() {
				Analyze(pad, changed)
			}
		})
	}
}

func TestVendoredCode(t *testing.T) {
	list := func(to string) diff.File {
		return file("vendor/modules.txt", "-# example.com/a v1.0.0", "+# example.com/a "+to, " ## explicit", " example.com/a", " # example.com/a/v2 v2.0.0")
	}
	for _, c := range []struct {
		name, path, to string
		signed         bool
		want           string
	}{
		{"the module that moves", "example.com/a/a.go", "v1.0.1", true, ""},
		{"unsigned", "example.com/a/a.go", "v1.0.1", false, "only signed commits"},
		{"another module", "example.com/ab/a.go", "v1.0.1", true, "does not move"},
		{"a module inside it", "example.com/a/v2/a.go", "v1.0.1", true, "does not move"},
		{"another version in the list", "example.com/a/a.go", "v1.0.2", true, "disagree"},
	} {
		said := *goUpdate
		said.Signed = c.signed
		got := Analyze(&said, files(goMod(), list(c.to), file("vendor/"+c.path, "+x"))).Unexplained
		if (c.want == "") != (got == nil) || !strings.Contains(fmt.Sprint(got), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, got, c.want)
		}
	}
}

func TestVendoredCodeAsGoWritesIt(t *testing.T) {
	list := func(lines ...string) diff.File {
		return file("vendor/modules.txt", append([]string{"-# example.com/a v1.0.0", "+# example.com/a v1.0.1", " ## explicit", " example.com/a"}, lines...)...)
	}
	with := func(status, path, from string) diff.File {
		f := file("vendor/example.com/"+path, "+x")
		if f.Status = status; from != "" {
			f.OldPath = "vendor/example.com/" + from
		}
		return f
	}
	member := func(folder, to string) diff.File {
		return file(folder+"/go.mod", "-\texample.com/a v1.0.0", "+\texample.com/a "+to)
	}
	const b, indirect = " # example.com/b v1.2.0", "\texample.com/b v1.2.0 // indirect"
	sums := file("go.sum", "+example.com/b v1.3.0 h1:A=")
	for name, c := range map[string]struct {
		changed []diff.File
		want    string
	}{
		"a file taken over from a package that goes":  {files(goMod(), list(b, "-example.com/b/c"), with("renamed", "a/c.go", "b/c/c.go")), ""},
		"a file taken over from a package that stays": {files(goMod(), list(b, " example.com/b/c"), with("renamed", "a/c.go", "b/c/c.go")), "does not move"},
		"a licence above a new package":               {files(goMod(), list(b, "+example.com/b/c/d"), with("added", "b/c/LICENSE", "")), ""},
		"code above a new package":                    {files(goMod(), list(b, "+example.com/b/c/d"), with("added", "b/c/LICENSE.go", "")), "does not move"},
		"go.mod gains a version that was in use":      {files(goMod("+"+indirect), list(b, "+## explicit")), ""},
		"go.mod gains another version":                {files(goMod("+\texample.com/b v1.3.0 // indirect"), list(b, "+## explicit")), "disagree"},
		"go.mod loses a module that stays":            {files(goMod("-"+indirect), list(b, "-## explicit")), ""},
		"go.mod loses a module that stays explicit":   {files(goMod("-"+indirect), list(b, " ## explicit")), "disagree"},
		"go.mod loses a module that moves":            {files(goMod("-"+indirect), sums, list("-"+b[1:], "-## explicit", "+# example.com/b v1.3.0")), ""},
		"a module that a replacement holds back": {files(goMod("-"+indirect, "+\texample.com/b v1.3.0 // indirect"),
			list("-# example.com/b v1.2.0 => example.com/b v1.1.0", "+# example.com/b v1.3.0 => example.com/b v1.1.0")), ""},
		"a workspace":                    {files(member("api", "v1.0.1"), list(), with("modified", "a/a.go", "")), ""},
		"a workspace at another version": {files(member("api", "v1.0.1"), member("cli", "v1.0.2"), list()), "disagree"},
	} {
		said := *goUpdate
		said.Signed = true
		if got := Analyze(&said, c.changed).Unexplained; (c.want == "") != (got == nil) || !strings.Contains(fmt.Sprint(got), c.want) {
			t.Errorf("%s: got %v, want %q", name, got, c.want)
		}
	}
}

func TestVendoredCodeAloneIsNoUpdate(t *testing.T) {
	said := *goUpdate
	said.Signed = true
	added := file("vendor/example.com/b/c/c.go", "+x")
	added.Status = "added"
	list := file("vendor/modules.txt", " # example.com/b v1.0.0", "+example.com/b/c")
	for _, changed := range [][]diff.File{{list}, {goMod(), list, added}} {
		if Analyze(&said, changed).Unexplained == nil {
			t.Errorf("%d files are explained", len(changed))
		}
	}
}

func TestAFaultInManyLockFilesIsToldOnce(t *testing.T) {
	first := file("a/package-lock.json", ` "node_modules/b": {`, ` "version": "1.0.0",`, `+"hasInstallScript": true`, " },")
	second := first
	second.Path = "b/package-lock.json"
	if got := fmt.Sprint(Analyze(pad, files(padded, first, second)).Unexplained); got != "[{a/package-lock.json 3 b 1.0.0 keeps its version, but gains an install script}]" {
		t.Error(got)
	}
}

func TestNotices(t *testing.T) {
	const notice = "<details>\n<summary>Install script changes</summary>\n<p>This version adds <code>%s</code> script.</p>\n</details>\n"
	body := "Updates `a` from 1.0.0 to 1.0.1\nUpdates `b` from 1.0.0 to 1.0.1\n" + fmt.Sprintf(notice, "postinstall")
	if got := Analyze(&Text{Body: body}, nil).Updates; got[0].InstallScripts != nil || fmt.Sprint(got[1].InstallScripts) != "[postinstall]" {
		t.Errorf("got %+v", got)
	}
	for said, want := range map[string]string{
		"🚦 **Automerge**: Enabled.": "enabled", "🚦 **Automerge**: Disabled by config.": "disabled", "> PR body was truncated to here": "unknown", "": "",
	} {
		if got := Analyze(&Text{Body: pad.Body + "\n" + said}, nil).Bot.Automerge; got != want {
			t.Errorf("%q: got %q", said, got)
		}
	}
}

func TestWithImages(t *testing.T) {
	got := WithImages([]Update{{Name: "web", From: "1.0", To: "2.0", Type: "major", Announced: true}}, [][2]string{
		{"r.example:5000/db:15-bullseye", "r.example:5000/db:16-bookworm@sha256:ab"}, {"shop/web:1.0", "shop/web:2.0"}, {"", "new:1"}, {"c:1.0.0", "c:1.0.1"},
	})
	if got := summary(Result{Updates: got}); got != "web major, r.example:5000/db major!??, c patch??" {
		t.Error(got)
	}
}
