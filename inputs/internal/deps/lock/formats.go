package lock

import (
	"path"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/text"
)

// format describes a kind of lock file. Any pattern may be nil.
type format struct {
	// files holds patterns for the file's base name.
	files     string
	ecosystem string
	// name captures the package that a line, and those after it, are about.
	// version captures its version, from that line or a later one.
	name, version lazy.Pattern
	// direct starts the lines that give the version of one of the project's own dependencies.
	direct string
	// script is in the line which says that a package runs code when it is installed.
	script string
	// prose matches the lines whose addresses are never fetched.
	prose lazy.Pattern
	// shape must match every added line, where the file can hold more than data.
	shape func(string) bool
	// origin captures a part of a source that is not written as an address.
	origin lazy.Pattern
	// dense is true where a package's name, version and hash share a line.
	dense bool
	// home is a source that the package manager uses only where the manifest names no other.
	home string
	// repositories is true where the registry serves each package from its own repository.
	repositories bool
}

var re = lazy.New

const (
	npmName  = `((?:@[\w.-]+/)?[\w.-]+)`
	jsonText = `"(?:[^"\\]|\\.)*",?$`
)

var (
	jsonVersion = re(`^\s*"version": "=*([^"]+)"`)
	jsonObject  = re(`^\s*"([\w.-]+)": \{$`)
	tomlName    = re(`^name = "([^"]+)"`)
	tomlVersion = re(`^\s*version += "([^"]+)"`)
	// jsonLine is one key or value a line, so that a line shows whose value it holds.
	jsonLine = re(`^\s*(?:"(?:[^"\\]|\\.)*" ?: )?(?:` + jsonText + `|(?:[\w.+-]+|[{\[]|\{?\s*\}|\]|\[\s*(?:"[^"\\]*",?\s*)*\]),?$)|^$`)
	comment  = re(`^\s*#[^\r]*$`)
)

var formats = []format{
	{
		files: "package-lock.json npm-shrinkwrap.json", ecosystem: "npm",
		name: re(`^\s*"(?:[^"]*node_modules/)?` + npmName + `": \{$|^\s*"([^"]*)": \{$`), version: jsonVersion, shape: isJSONLine,
		script: `"hasInstallScript": true`,
		prose:  re(`^\s*"(?:url|funding|deprecated|license)": ` + jsonText + `|^\s*"https://[^"\\]*",?$`),
	},
	{files: "yarn.lock", ecosystem: "npm", name: re(`^"?` + npmName + `@`), version: re(`^  version:? "?([^"\s]+)`), prose: comment},
	{
		files: "pnpm-lock.yaml aube-lock.yaml", ecosystem: "npm",
		name:    re(`^  '?/?` + npmName + `[@/]\d|^ {6}'?` + npmName + `'?:$`),
		version: re(`^  '?/?(?:@[\w.-]+/)?[\w.-]+[@/](\d[\w.+-]*?)(?:[(_':])|^ {8}version: (\d[\w.+-]*)`), direct: "        version: ",
		prose: re(`^    deprecated: [^\r]*$`),
	},
	{files: "bun.lock", ecosystem: "npm", dense: true, name: re(`^    "[^"]+": \["` + npmName + `@`), version: re(`^    "[^"]+": \["@?[^@"]+@(\d[^"]*)"`)},
	{files: "bun.lockb deno.lock", ecosystem: "npm"},
	{files: "go.sum go.work.sum", ecosystem: "go", shape: re(`^(?:\S+ v\S+ h1:[\w+/]+=*)?$`).Match},
	{files: "Cargo.lock", ecosystem: "cargo", name: tomlName, version: tomlVersion, prose: comment, home: "registry+https://github.com/rust-lang/crates.io-index"},
	{files: "poetry.lock uv.lock pdm.lock pylock.toml", ecosystem: "pypi", name: tomlName, version: tomlVersion, prose: re(`^description = ` + jsonText + `|^#[^\r]*$`)},
	{files: "Pipfile.lock", ecosystem: "pypi", name: jsonObject, version: jsonVersion},
	{files: "Gemfile.lock gems.locked *.gemfile.lock", ecosystem: "rubygems", name: re(`^    ([\w.-]+) \(`), version: re(`^    [\w.-]+ \((\d[\w.]*)`)},
	{
		files: "composer.lock", ecosystem: "composer", name: re(`^ {12}"name": "([\w.-]+/[\w.-]+)"`), version: jsonVersion, shape: isJSONLine, repositories: true,
		script: `"type": "composer-plugin"`,
		prose:  re(`^\s*"(?:homepage|description|issues|source|docs|wiki|forum|chat|irc|rss|security|role|email|forge|notification-url)": ` + jsonText),
	},
	{files: "packages.lock.json", ecosystem: "nuget", name: jsonObject, version: re(`^\s*"resolved": "([^"]+)"`)},
	{files: "paket.lock", ecosystem: "nuget"},
	{files: "*.lockfile", ecosystem: "maven", name: re(`^([\w.-]+:[\w.-]+):`), version: re(`^[\w.-]+:[\w.-]+:([^=]+)`), prose: comment},
	{
		// Mix evaluates this file as Elixir.
		files: "mix.lock", ecosystem: "hex", dense: true, name: re(`^\s*"(\w+)": \{`), version: re(`\{:hex, :\w+, "([^"]+)"`),
		shape: re(`^(?:[\s,%{}\[\]]|"[^"\\#]*":?|:\w+\b|\w+: |true\b|false\b|nil\b)*$`).Match,
	},
	{files: ".terraform.lock.hcl", ecosystem: "terraform", name: re(`^provider "(?:[^/"]+/)?([^"]+)"`), version: tomlVersion, prose: comment, origin: re(`^\s*provider +"([^/"]+)/`)},
	{files: "Chart.lock requirements.lock", ecosystem: "helm", name: re(`^- name: (\S+)`), version: re(`^  version: (\S+)`)},
	{files: "pubspec.lock", ecosystem: "pub", name: re(`^  (\w+):$`), version: re(`^    version: "([^"]+)"`), prose: comment},
	{files: "Package.resolved", ecosystem: "swift", name: re(`"identity" ?: "([^"]+)"`), version: re(`"version" ?: "([^"]+)"`)},
	{files: "Podfile.lock", ecosystem: "cocoapods"},
	{files: "flake.lock", ecosystem: "nix", origin: re(`"(?:owner|repo|host)"\s*:\s*"([^"]*)"`)},
	{files: "MODULE.bazel.lock", ecosystem: "bazel"},
	{files: "mise.lock mise.*.lock", name: re(`^\[+tools\.(?:"([^"]+)"|([\w-]+))`), version: tomlVersion, prose: comment},
	{files: "devcontainer-lock.json"},
}

var vendorList = format{ecosystem: "go", shape: re(`^(?:# \S+ v\S+|## [\w;. ]+|[\w.~/-]+)$`).Match}

func isJSONLine(line string) bool {
	// Most lines are a key and a plain string, which is quick to see.
	text := strings.TrimSuffix(strings.TrimSpace(line), ",")
	if strings.Count(text, `"`) == 4 && text[0] == '"' && text[len(text)-1] == '"' && strings.Contains(text, `": "`) && !strings.Contains(text, `\`) {
		return true
	}
	return jsonLine.Match(line)
}

func formatOf(file string) (format, bool) {
	if strings.HasSuffix("/"+file, "/vendor/modules.txt") {
		return vendorList, true
	}
	base := path.Base(file)
	for _, f := range formats {
		for glob := range strings.SplitSeq(f.files, " ") {
			if text.MatchName(glob, base) {
				return f, true
			}
		}
	}
	return format{}, false
}
