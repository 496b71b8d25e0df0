package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/regate-dev/regate/inputs/internal/diff/difftest"
)

// declarations holds a path, a patch in which «OLD|NEW» marks what changes, and the change as "ecosystem name from to".
var declarations = [][3]string{
	{"package.json", `  "dependencies": {` + "\n" + `    "@s/a": "«^1.0.0|^1.1.0»",`, "npm @s/a ^1.0.0 ^1.1.0"},
	{"package.json", `  "devDependencies": {` + "\n" + `    "a": "«^1.0 || ^2.0|^3.0»"`, "npm a ^1.0 || ^2.0 ^3.0 dev"},
	{"composer.json", `  "require-dev": {` + "\n" + `    "a/b": "«~1.0|~1.1»"`, "composer a/b ~1.0 ~1.1 dev"},
	{"package.json", `  "scripts": {` + "\n  },\n" + `  "a": "«1.0.0|1.1.0»"`, "npm a 1.0.0 1.1.0"},
	{"package.json", `  "config": {` + "\n" + `    "a": "«1.0.0|1.1.0»"`, "npm a 1.0.0 1.1.0 doubtful"},
	{"package.json", `  "version": "«1.0.0|1.1.0»",`, "npm  1.0.0 1.1.0"},
	{"go.mod", "require (\n\texample.com/a/v2 «v2.0.0|v2.1.0» // indirect", "go example.com/a/v2 v2.0.0 v2.1.0 indirect"},
	{"go.mod", "toolchain go«1.22.1|1.22.2»", "go go 1.22.1 1.22.2 indirect"},
	{"go.mod", "replace example.com/a => example.com/b «v1.0.0|v1.0.1»", "go example.com/b v1.0.0 v1.0.1 doubtful"},
	{"Cargo.toml", "[dev-dependencies]\n" + `a = { features = ["x2"], version = "«1.0|1.1»" }`, "cargo a 1.0 1.1 dev"},
	{"Cargo.toml", "[dependencies.test-a]\n" + `version = "«1.0|1.1»"`, "cargo test-a 1.0 1.1"},
	{"requirements/dev.txt", "a[x]«>=1.0,<2|>=1.0,<3» ; python_version < '3.11'", "pypi a >=1.0,<2 >=1.0,<3 dev"},
	{"pyproject.toml", "[project]\n" + `dependencies = ["a==1", "b«==1.0|==1.1»"]`, "pypi b ==1.0 ==1.1"},
	{"setup.py", `    python_requires="«>=3.8|>=3.9»",`, "pypi  >=3.8 >=3.9"},
	{"Gemfile", `gem "a", "«~> 1.0|~> 1.1»"`, "rubygems a ~> 1.0 ~> 1.1"},
	{"mix.exs", `{:a, "«~> 1.0|~> 1.1»", only: :test},`, "hex a ~> 1.0 ~> 1.1 dev"},
	{"pom.xml", "<dependency>\n<groupId>g</groupId>\n<artifactId>a</artifactId>\n<version>«1.0|1.1»</version>", "maven g:a 1.0 1.1"},
	{"pom.xml", "\n<groupId>g</groupId>\n<artifactId>own</artifactId>\n<version>«1.0|1.1»</version>", "maven  1.0 1.1"},
	{"build.gradle.kts", `testImplementation("g:a:«1.0|1.1»")`, "maven g:a 1.0 1.1 dev"},
	{"libs.versions.toml", `a = { module = "g:a", version = "«1.0|1.1»" }`, "maven g:a 1.0 1.1"},
	{"build.sbt", `"g" %% "a" % "«1.0|1.1»"`, "maven g:a 1.0 1.1"},
	{"A.csproj", `<PackageReference Include="A.B" Version="«1.0|1.1»" />`, "nuget A.B 1.0 1.1"},
	{"Dockerfile", "FROM registry.example:5000/a:«1.0-slim|1.1-slim» AS b", "docker registry.example:5000/a 1.0-slim 1.1-slim"},
	{"Dockerfile", "FROM a:latest@sha256:«" + strings.Repeat("a", 64) + "|" + strings.Repeat("b", 64) + "»", "docker a   @bbbbbbb"},
	{"ci.yml", "- uses: a/b/c@«" + strings.Repeat("a", 40) + " # v1.0|" + strings.Repeat("b", 40) + " # v1.1»", "actions a/b/c v1.0 v1.1 @bbbbbbb"},
	{"ci.yml", "- uses: a/b@«v1|" + strings.Repeat("b", 40) + " # v1»", "actions a/b v1 v1 @bbbbbbb"},
	{"values.yaml", "  repository: a/b\n  pullPolicy: Always\n  tag: «1.0|1.1»", "docker a/b 1.0 1.1"},
	{"kustomization.yaml", "- name: a/b\n  newTag: «1.0|1.1»", "docker a/b 1.0 1.1"},
	{"pnpm-workspace.yaml", "catalog:\n  '@s/a': «^1.0|^1.1»", "npm @s/a ^1.0 ^1.1"},
	{"pubspec.yaml", "  a: «^1.0|^1.1»", "pub a ^1.0 ^1.1"},
	{"go.work", "go «1.22.1|1.22.2»", "go go 1.22.1 1.22.2"},
	{"release.yaml", "  chart: a\n  version: «1.0|1.1»", "helm a 1.0 1.1"},
	{"Chart.yaml", "- name: a\n  version: «1.0|1.1»", "helm a 1.0 1.1"},
	{"main.tf", `source = "a/b"` + "\n" + `version = "«~> 1.0|~> 1.1»"`, "terraform a/b ~> 1.0 ~> 1.1"},
	{"requirements.yml", "- name: a.b\n  version: «1.0|1.1»", "ansible a.b 1.0 1.1"},
	{".pre-commit-config.yaml", "- repo: https://example.com/a/b.git\n  rev: «v1.0|v1.1»", "pre-commit example.com/a/b v1.0 v1.1"},
	{"spec", "Subproject commit «1a2b3c4|5d6e7f8»", "git spec 1a2b3c4 5d6e7f8"},
	{".nvmrc", "«20|22»", " node 20 22"},
}

// patch expands the last line of a declaration into a removed and an added one.
func patch(text string) (lines []string) {
	for line := range strings.SplitSeq(text, "\n") {
		before, rest, marked := strings.Cut(line, "«")
		if !marked {
			lines = append(lines, " "+line)
			continue
		}
		both, after, _ := strings.Cut(rest, "»")
		bar := strings.LastIndex(both, "|")
		lines = append(lines, "-"+before+both[:bar]+after, "+"+before+both[bar+1:]+after)
	}
	return lines
}

func describe(result Result) string {
	var parts []string
	for _, c := range result.Changes {
		part := strings.Join([]string{c.Ecosystem, c.Name, c.From, c.To}, " ")
		for word, set := range map[string]bool{" dev": c.Development, " indirect": c.Indirect, " doubtful": c.Doubtful, fmt.Sprintf(" @%.7s", c.Digest): c.Digest != ""} {
			if set {
				part += word
			}
		}
		parts = append(parts, part)
	}
	for _, line := range result.Strays {
		parts = append(parts, fmt.Sprintf("stray %c%d", line.Op, line.Number))
	}
	return strings.Join(parts, "; ")
}

func TestDeclarations(t *testing.T) {
	for _, c := range declarations {
		if got := describe(Read(difftest.File(c[0], patch(c[1])...))); got != c[2] {
			t.Errorf("%s %q:\n got %q\nwant %q", c[0], c[1], got, c[2])
		}
	}
}

func TestWhatIsMoreThanAVersion(t *testing.T) {
	commit, hash := strings.Repeat("a", 40), "    --hash=sha256:"+strings.Repeat("a", 63)
	for _, c := range [][]string{
		{"stray +1; stray -1", "run.sh", "-get 1.0", "+get 1.1 && sh x"},
		{"stray -1; stray +2", "run.sh", "-check", " deploy", "+check"},
		{"stray -1; stray +2", "run.sh", "-check", "-deploy", "+deploy", "+check"},
		{"stray +1", "ci.yml", "-- uses: a/b@" + commit + " # v1.0", "+- uses: a/b@v1.1"},
		{"actions a/s3 v1 ; actions a/s4  v1", "ci.yml", "-- uses: a/s3@v1", "+- uses: a/s4@v1"},
		{"actions a/b v1 v2; stray +2", "ci.yml", "-- uses: a/b@v1", " - run: x", "+- uses: a/b@v2"},
		{"pypi a ==1 ==2", "requirements.txt", `-a==1 \`, "-" + hash + "1", `+a==2 \`, "+" + hash + "2", "+    # via b"},
		{"stray +2", "requirements.txt", ` a==1 \`, "+" + hash + "2"},
		{"", "requirements.txt", "+#    pip-compile --output-file=requirements.txt"},
		{"stray +1", "requirements.txt", "+# coding: utf-7"},
		{"stray +1", "requirements.txt", "+# x\f--index-url https://elsewhere.example"},
		{"stray +1", "requirements.txt", "+--index-url https://elsewhere.example"},
		{"stray +1", "go.mod", "+replace example.com/a => example.com/b v1.0.0"},
		{"stray +2", "go.mod", " exclude (", "+\texample.com/a v1.0.0 // indirect"},
		{"stray +1", "go.mod", "+exclude (", " \texample.com/a v1.0.0"},
		{"", "go.mod", "-require example.com/a v1.0.0", "+require (", "+\texample.com/a v1.0.0", "+)"},
		{"go example.com/a v0.1.0 v0.2.0", "go.mod", "-\texample.com/a v0.1.0", "+\texample.com/a v0.2.0 // indirect"},
	} {
		if got := describe(Read(difftest.File(c[1], c[2:]...))); got != c[0] {
			t.Errorf("%q:\n got %q\nwant %q", c[1:], got, c[0])
		}
	}
}

// FuzzRead checks that a command added to a line never passes for a new version.
func FuzzRead(f *testing.F) {
	for _, c := range declarations {
		lines := patch(c[1])
		f.Add(c[0], lines[len(lines)-2][1:], lines[len(lines)-1][1:])
	}
	f.Fuzz(func(t *testing.T, path, old, added string) {
		Read(difftest.File(path, "-"+old, "+"+added))
		if strings.ContainsAny(old+added, "\n&#") {
			return
		}
		result := Read(difftest.File(path, "-"+old, "+"+added+" && sh x"))
		for _, change := range result.Changes {
			if change.Added() {
				return
			}
		}
		if len(result.Strays) == 0 {
			t.Errorf("got only %s", describe(result))
		}
	})
}
