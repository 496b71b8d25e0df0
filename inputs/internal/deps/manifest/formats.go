package manifest

import (
	"path"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/text"
)

// format describes a kind of file. Any pattern may be nil.
type format struct {
	// compiled is true for pip's requirements, which a tool may write with "# via" comments.
	compiled bool
	// files holds patterns for the file's base name, in lower case.
	files     string
	ecosystem string
	rules     []rule
	// closed is true if no dependency is declared in a way that rules do not know.
	closed bool
	// yaml is true if a plain value means the same with quotes and without.
	yaml bool
	// section captures a heading, and dependencies matches those that list dependencies.
	section, dependencies lazy.Pattern
	// platforms matches the names of what the project runs on, which no other update moves.
	platforms lazy.Pattern
	// inert matches the lines, and trailer the line ends, that the package manager rewrites freely.
	inert, trailer lazy.Pattern
	// hash matches the lines that belong to the dependency above them, and change with it.
	hash lazy.Pattern
	// devPath and devLine recognise a dependency that is only for development.
	devPath, devLine lazy.Pattern
}

// rule says whose version a value is.
type rule struct {
	ecosystem string
	// fixed is the name, for a file that is about one dependency.
	fixed string
	// before must match the line up to the value, and after the rest. The name
	// is the first group of above if there is one, else of before.
	before, after lazy.Pattern
	// above must match the lines before it. Two groups are joined by a colon.
	above lazy.Pattern
}

func (r rule) name(before, after string, above []diff.Line) string {
	m := r.before.Groups(before)
	if m == nil || r.after != nil && !r.after.Match(after) {
		return ""
	}
	if r.fixed != "" {
		return r.fixed
	}
	if r.above != nil {
		var text strings.Builder
		for _, line := range above {
			text.WriteString(line.Text[:min(len(line.Text), maxLineLength)] + "\n")
		}
		m = r.above.Groups(text.String())
	}
	var names []string
	for i, group := range m {
		if i > 0 && group != "" {
			names = append(names, group)
		}
	}
	if name := strings.Join(names, ":"); !ownKey.Match(name) {
		return name
	}
	return ""
}

func formatOf(file string) format {
	file = strings.ToLower(file)
	base := strings.TrimSuffix(path.Base(file), ".j2")
	if path.Base(path.Dir(file)) == "requirements" {
		base = "requirements-" + base
	}
	for _, f := range formats {
		for glob := range strings.SplitSeq(f.files, " ") {
			if text.MatchName(glob, base) {
				f.yaml = strings.HasSuffix(base, ".yml") || strings.HasSuffix(base, ".yaml")
				return f
			}
		}
	}
	return format{}
}

var re = lazy.New

const (
	quote    = `["']?`
	imageRef = `([\w][\w.-]*(?::\d+)?(?:/[\w.-]+)*)`
	// siblings allows for the other keys of a mapping, between the name and the version.
	siblings = `\n(?:[ \t]*(?:[\w.-]+ *[:=] *[^\s{].*|#.*)\n)*$`
)

var (
	// ownKey matches the keys that describe the project, in a file whose other keys are dependencies.
	ownKey      = re(`(?i)^(?:(?:.*[-_]|min|max)?version|edition|resolver|requires-python|name|description|port|timeout|releasedate)$`)
	ownSection  = re(`^(?:(?:workspace\.)?package|project|tool\.poetry)$`)
	development = re(`^(?:devDependencies|require-dev|dependency-groups)$|(?:^|\.)dev-(?:dependencies|packages)(?:$|\.)|\.group\.(?:dev|tests?|lint|docs)\.dependencies$`)
	production  = re(`^(?:dependencies|require|project|tool\.poetry\.dependencies)$`)
	devFile     = re(`(?i)(?:^|[-._/])(?:dev|tests?|testing|lint|docs?)(?:[-._][^/]*)?\.(?:txt|in)$`)
	jsonSection = re(`^\s*"([^"]+)"\s*:\s*[{\[]\s*$`)
	tomlSection = re(`^\s*\[+([^\]]+)\]+\s*(?:#.*)?$`)
	// A bare number is more likely a setting than a version.
	dotted = re(`^(?:[\^~<>=]|v?\d+\.)`)

	jsonKey     = rule{before: re(`^\s*"([@\w][\w./@-]*)"\s*:\s*"(?:workspace:|npm:[@\w./-]+@)?$`), after: re(`^(?:[\^~<>=]|v?\d+\.)[^"]*",?\s*$`)}
	tomlKey     = rule{before: re(`^\s*"?([\w][\w.:/@-]*?)"?(?:\.version)?\s*=\s*(?:\{.*\bversion\s*=\s*)?["']$`), after: dotted}
	tomlTable   = rule{before: re(`^\s*version\s*=\s*["']$`), above: re(`dependencies\.([\w-]+)\]` + siblings)}
	requirement = rule{before: re(`(?:^\s*|["'])([A-Za-z][\w.-]*)(?:\[[\w, .-]*\])?\s*\(?$`), after: re(`^(?:[<>]|[=~!]=)`)}
	coordinates = rule{before: re(`["']([\w.-]+:[\w.-]+):$`)}
	yamlKey     = rule{before: re(`^\s+` + quote + `([@\w][\w./-]*)` + quote + `: +` + quote + `$`), after: dotted}
	lineStart   = re(`^$`)
	yamlVersion = re(`^\s*version:\s*` + quote + `$`)

	yamlRules = []rule{
		{ecosystem: "actions", before: re(`^\s*(?:- +)?uses: +` + quote + `([\w.-]+/[\w./-]+)@(?:[\w-]+/)?$`)},
		{ecosystem: "docker", before: re(`^\s*(?:- +)?(?:(?:image|imageName|container): +` + quote + `(?:docker://)?|uses: +` + quote + `docker://)` + imageRef + `:?$`)},
		{ecosystem: "docker", before: re(`^\s*(?:tag|newTag):\s*` + quote + `$`), above: re(`(?:repository|newName|image): +` + quote + imageRef + quote + siblings)},
		{ecosystem: "docker", before: re(`^\s*newTag:\s*` + quote + `$`), above: re(`[- ] name: +` + quote + imageRef + quote + `\n$`)},
		{ecosystem: "helm", before: re(`^\s*(?:version|targetRevision):\s*` + quote + `$`), above: re(`\bchart: +` + quote + `([\w./:-]+)` + quote + siblings)},
	}
)

// formats is searched in order.
var formats = []format{
	{
		files: "package.json", ecosystem: "npm", closed: true, section: jsonSection,
		dependencies: re(`(?i)dependencies$|^(?:resolutions|overrides|catalog)$`), platforms: re(`^(?:node|npm|yarn|pnpm|bun|vscode)$`),
		rules: []rule{{before: re(`^\s*"packageManager"\s*:\s*"(\w+)@$`)}, jsonKey},
	},
	{
		files: "composer.json", ecosystem: "composer", closed: true, section: jsonSection,
		dependencies: re(`^require(?:-dev)?$`), platforms: re(`^[^/]*$`), rules: []rule{jsonKey},
	},
	{files: "cargo.toml", ecosystem: "cargo", section: tomlSection, dependencies: re(`dependencies`), rules: []rule{tomlTable, tomlKey}},
	{
		files: "*requirements*.txt *requirements*.in *constraints*.txt", ecosystem: "pypi", rules: []rule{requirement}, devPath: devFile, compiled: true,
		hash: re(`^\s*--hash=sha(?:256|384|512):[0-9a-f]+(?: \\)?$`),
		// pip ends a line at a form feed and its like, so a comment is printable ASCII.
		inert: re(`^\s*(?:#[ -\[\]-~]*)?$`), trailer: re(`\s+# via [\w ,./()-]*$`),
	},
	{
		files: "pyproject.toml pipfile", ecosystem: "pypi", section: tomlSection, rules: []rule{requirement, tomlKey}, platforms: re(`^python$`),
		dependencies: re(`dependenc|packages$|^(?:project|build-system|tool\.uv|tool\.hatch\.envs.*)$`),
	},
	{files: "setup.py setup.cfg tox.ini *.txt", ecosystem: "pypi", rules: []rule{requirement}, devPath: devFile},
	{
		files: "gemfile gems.rb *.gemspec *.gemfile", ecosystem: "rubygems", devLine: re(`add_development_dependency|group: *:(?:development|test)\b`),
		rules: []rule{{before: re(`^\s*(?:gem|\w+\.add_\w*dependency)[ (]+["']([\w.-]+)["'], *\[?(?:["'][^"']*["'], *)?["']$`)}},
	},
	{files: "package.swift package@swift-*.swift", ecosystem: "swift", rules: []rule{
		{before: re(`\.package\(.*url: *"(?:https://|git@)([\w./:-]+?)(?:\.git)?/?", *(?:from: *|exact: *|\.\w+\((?:from: *)?)"$`)},
	}},
	{files: "mix.exs", ecosystem: "hex", rules: []rule{{before: re(`\{:(\w+), *"$`)}}, devLine: re(`only: *(?::dev|:test|\[:(?:dev|test)(?:, :(?:dev|test))?\])`)},
	{files: "pom.xml", ecosystem: "maven", rules: []rule{{
		before: re(`^\s*<version>$`),
		above:  re(`<(?:dependency|plugin|parent|extension|path)>\s*(?:<groupId>([\w.-]+)</groupId>\s*)?<artifactId>([\w.-]+)</artifactId>\s*$`),
	}}},
	{
		files: "*.gradle *.gradle.kts", ecosystem: "maven", devLine: re(`^\s*(?:test|androidTest)[A-Z]`),
		rules: []rule{coordinates, {before: re(`^\s*id[ (]+["']([\w.-]+)["']\)? version \(?["']$`)}},
	},
	{
		files: "*.versions.toml", ecosystem: "maven",
		rules: []rule{coordinates, {before: re(`\b(?:module|id) *= *"([\w.:-]+)", *version *= *"$`)}, tomlKey},
	},
	{
		files: "*.sbt *.scala *.sc *.mill", ecosystem: "maven", devLine: re(`% *(?:Test|"test")`),
		rules: []rule{{before: re(`"([\w.-]+)" +%{1,3} +"([\w.-]+)" +% +"$`)}},
	},
	{files: "*.csproj *.fsproj *.vbproj *.props *.targets packages.config", ecosystem: "nuget", rules: []rule{
		{before: re(`<(?:\w*Package\w+ .*?(?:Include|Update)|package id)="([\w.-]+)".* (?:Version|VersionOverride|version)="\[?$`)},
		{before: re(`^\s*<Version>$`), above: re(`<PackageReference Include="([\w.-]+)"[^/]*>\s*$`)},
	}},
	{files: "dotnet-tools.json", ecosystem: "nuget", rules: []rule{{before: re(`^\s*"version": *"$`), above: re(`"([\w.-]+)": *\{\s*$`)}}},
	{files: "dockerfile* *.dockerfile containerfile*", rules: []rule{
		{ecosystem: "docker", before: re(`(?i)^(?:\s*FROM +(?:--platform=\S+ +)?|\s*COPY +--from=|# *syntax *= *)` + imageRef + `:?$`)},
	}},
	{files: "*.tf *.tofu terragrunt.hcl", ecosystem: "terraform", rules: []rule{
		{ecosystem: "helm", before: re(`^\s*version *= *"$`), above: re(`\bchart *= *"([\w./-]+)"` + siblings)},
		{before: re(`^\s*version *= *"$`), above: re(`\bsource *= *"([\w./-]+)"` + siblings)},
		{before: re(`^\s*source *= *"(?:git::)?(?:\w+://)?([\w./@:-]+)\?ref=$`)},
	}},
	{files: ".pre-commit-config.y*ml", ecosystem: "pre-commit", rules: []rule{
		{before: re(`^\s*rev: *` + quote + `$`), above: re(`repo: +` + quote + `(?:https://)?([\w./@:-]+?)(?:\.git)?` + quote + siblings)},
	}},
	{files: "chart.yaml", ecosystem: "helm", rules: []rule{{before: re(`^\s+version:\s*` + quote + `$`), above: re(`[- ] name: +` + quote + `([\w.-]+)` + quote + siblings)}}},
	{files: "requirements.y*ml", ecosystem: "ansible", rules: []rule{{before: yamlVersion, above: re(`- (?:name|src): +` + quote + `([\w./:@-]+)` + quote + siblings)}}},
	{files: "pnpm-workspace.yaml", ecosystem: "npm", rules: []rule{yamlKey}},
	{files: "pubspec.yaml", ecosystem: "pub", rules: []rule{yamlKey}, platforms: re(`^(?:sdk|flutter)$`)},
	{files: "*mise.toml", section: tomlSection, dependencies: re(`^tools$`), rules: []rule{tomlKey}},
	{files: ".tool-versions", rules: []rule{{before: re(`^([\w:/.-]+) +$`)}}},
	{files: ".nvmrc .node-version", rules: []rule{{before: lineStart, fixed: "node"}}},
	{files: ".python-version", rules: []rule{{before: lineStart, fixed: "python"}}},
	{files: ".ruby-version", rules: []rule{{before: lineStart, fixed: "ruby"}}},
	{files: "*.yml *.yaml", rules: yamlRules},
}
