package lock

import (
	"path"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/text"
)

// formatVersion is the setting that an update of the package manager itself may change.
const formatVersion = "the version of its format"

// format describes a kind of lock file.
type format struct {
	// files holds globs for the file's base name, which spaces separate.
	files     string
	ecosystem string
	// scan also returns how much deeper a hunk ends than it starts.
	scan   func(raw []diff.Line, heading string) (lines []line, nesting int)
	decode func(d *decoder, l line)
	// locate returns the part of an address that stays when an entry moves, and
	// whether the rest names the entry's package and version. It is [defaultOrigin] if nil.
	locate func(e *entry, f fact) (origin string, named bool)
	// defaultRegistry is an origin that the package manager uses only where the manifest names no other.
	defaultRegistry string
	// showsNeeds is true if every entry lists its dependencies.
	showsNeeds bool
	// repositories is true if the registry serves each package from its own repository.
	repositories bool
	// optionalHash is true if some entries have a hash and others never do.
	optionalHash bool
	// sectioned is true if an entry's source is that of the list which it is in.
	sectioned bool
	// flat is true if nothing but dependencies follows an entry's first line.
	flat bool
	// pinsNeeds is true if a dependency's exact version stands where others give its range, and nothing checks the two.
	pinsNeeds bool
	// hashesOnly is true if the file lists hashes of any versions, and does not say which are in use.
	hashesOnly bool
}

func (f *format) origin(e *entry, address fact) (origin string, named bool) {
	if f.locate == nil {
		return defaultOrigin(e, address)
	}
	return f.locate(e, address)
}

var formats = []*format{
	{files: "package-lock.json npm-shrinkwrap.json", ecosystem: "npm", scan: scanJSON, decode: decodeNPM, locate: locateNPM, showsNeeds: true},
	{files: "yarn.lock", ecosystem: "npm", scan: scanYarn, decode: decodeYarn, locate: locateYarn, defaultRegistry: berryRegistry, showsNeeds: true},
	{files: "pnpm-lock.yaml aube-lock.yaml", ecosystem: "npm", scan: scanYAML, decode: decodePNPM, locate: locateNPM, showsNeeds: true, pinsNeeds: true},
	{files: "bun.lock bun.lockb", ecosystem: "npm", scan: scanBun, decode: decodeBun, locate: locateNPM, showsNeeds: true},
	{files: "deno.lock", ecosystem: "npm", scan: scanJSON, decode: decodeDeno, locate: locateDeno},
	{files: "go.sum go.work.sum", ecosystem: "go", scan: scanLines, decode: decodeGoSum, hashesOnly: true},
	{files: "Cargo.lock", ecosystem: "cargo", scan: scanTOML, decode: decodeCargo, locate: locateCargo, defaultRegistry: cratesIO, showsNeeds: true},
	{files: "poetry.lock uv.lock pdm.lock", ecosystem: "pypi", scan: scanTOML, decode: decodePython, locate: locatePython, showsNeeds: true},
	{files: "pylock.toml pylock.*.toml", ecosystem: "pypi", scan: scanTOML, decode: decodePython, locate: locatePython},
	{files: "Pipfile.lock", ecosystem: "pypi", scan: scanJSON, decode: decodePipfile},
	{
		files: "Gemfile.lock gems.locked *.gemfile.lock", ecosystem: "rubygems", scan: scanGems, decode: decodeGems,
		showsNeeds: true, sectioned: true, flat: true, optionalHash: true,
	},
	{files: "paket.lock", ecosystem: "nuget", scan: scanGems, decode: decodeGems, sectioned: true, flat: true},
	{files: "composer.lock", ecosystem: "composer", scan: scanJSON, decode: decodeComposer, showsNeeds: true, repositories: true, optionalHash: true},
	{files: "packages.lock.json", ecosystem: "nuget", scan: scanJSON, decode: decodeNuGet, showsNeeds: true},
	{files: "*.lockfile", ecosystem: "maven", scan: scanLines, decode: decodeGradle},
	{files: "mix.lock", ecosystem: "hex", scan: scanLines, decode: decodeMix, defaultRegistry: "hexpm", showsNeeds: true},
	{files: ".terraform.lock.hcl", ecosystem: "terraform", scan: scanTerraform, decode: decodeTerraform},
	{files: "Chart.lock requirements.lock", ecosystem: "helm", scan: scanYAML, decode: decodeChart},
	{files: "pubspec.lock", ecosystem: "pub", scan: scanYAML, decode: decodePub},
	{files: "Package.resolved", ecosystem: "swift", scan: scanJSON, decode: decodeSwift, repositories: true},
	{files: "Podfile.lock", ecosystem: "cocoapods", scan: scanYAML, decode: decodePods, flat: true, optionalHash: true},
	{files: "flake.lock", ecosystem: "nix", scan: scanJSON, decode: decodeFlake},
	{files: "MODULE.bazel.lock", ecosystem: "bazel", scan: scanJSON, decode: decodeBazel, hashesOnly: true},
	{files: "mise.lock mise.*.lock", scan: scanTOML, decode: decodeMise, locate: locateMise, optionalHash: true},
	{files: "devcontainer-lock.json .devcontainer-lock.json", scan: scanJSON, decode: decodeDevcontainer},
}

func formatOf(file string) *format {
	base := path.Base(file)
	if !strings.Contains(base, "lock") && !strings.HasSuffix(base, ".sum") && !strings.HasSuffix(base, ".resolved") && base != "npm-shrinkwrap.json" {
		return nil
	}
	for _, f := range formats {
		for glob := range strings.SplitSeq(f.files, " ") {
			if text.MatchName(glob, base) {
				return f
			}
		}
	}
	return nil
}

// kinds builds a decoder's table from the keys of each kind, which spaces separate.
func kinds(keys map[kind]string) map[string]kind {
	table := map[string]kind{}
	for k, list := range keys {
		for key := range strings.FieldsSeq(list) {
			table[key] = k
		}
	}
	return table
}
