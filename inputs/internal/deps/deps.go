// Package deps works out which dependencies a pull request updates, and proves
// what a bot says of that against the diff. Start at [Analyze].
//
// Package announce reads the bot's text, manifest and lock read the diff, and
// versions sizes each step. This package matches the two.
package deps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/announce"
	"github.com/regate-dev/regate/inputs/internal/deps/lock"
	"github.com/regate-dev/regate/inputs/internal/deps/manifest"
	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/text"
)

// Update is a change to one dependency.
type Update struct {
	Name           string   `json:"name" jsonschema:"The dependency's name; the old one for a replacement, and empty for lock file maintenance."`
	From           string   `json:"from" jsonschema:"The old version, range or digest, as the bot wrote it, or else as the diff has it. Empty for a new dependency."`
	To             string   `json:"to" jsonschema:"The new version, range or digest, likewise. Empty for a removal."`
	Version        string   `json:"version" jsonschema:"The one new release, without operators; empty where that cannot be told, as for a digest or a wide range."`
	Type           string   `json:"type" enum:"major,minor,patch,digest,pin,lockfile,replacement,downgrade,removal,unknown" jsonschema:"major, minor, patch, digest, pin, lockfile, replacement, downgrade, removal or unknown: the riskier of the bot's word and the versions' own."`
	Breaking       bool     `json:"breaking" jsonschema:"True for a major, a 0.x minor, a 0.0.x step and a step to or from a pre-release."`
	Announced      bool     `json:"announced" jsonschema:"Whether a trusted bot listed it; false for one seen only in the diff."`
	Ecosystem      string   `json:"ecosystem" jsonschema:"actions, ansible, bazel, cargo, cocoapods, composer, docker, git, go, helm, hex, maven, nix, npm, nuget, pre-commit, pub, pypi, rubygems, swift or terraform; empty if it is not known."`
	PURL           string   `json:"purl" jsonschema:"The package URL of the new version, such as pkg:npm/left-pad@1.3.1; empty if the ecosystem has none."`
	Manifest       string   `json:"manifest" jsonschema:"The first manifest in which it changes, else the first lock file; empty if the diff does not show it, as for an image that only rendered manifests show."`
	Files          []string `json:"files" jsonschema:"Every manifest and lock file in which it changes."`
	Direct         bool     `json:"direct" jsonschema:"False if the bot or go.mod calls it indirect, or it is seen only in a lock file that does not show it to be direct."`
	Scope          string   `json:"scope" enum:"production,development" jsonschema:"development if the bot or the manifest says that it is only for that; else production."`
	Group          string   `json:"group" jsonschema:"The bot's name for the group that it is in; else empty."`
	ReplacedBy     string   `json:"replaced_by" jsonschema:"The new name, for a replacement; else empty."`
	Security       bool     `json:"security" jsonschema:"Whether the bot marks the pull request as a security update."`
	Advisories     []string `json:"advisories" jsonschema:"The ids of the advisories that the bot says the pull request fixes, such as CVE-2023-23626."`
	InstallScripts []string `json:"install_scripts" jsonschema:"The install scripts that Dependabot says the new version adds or changes, such as postinstall; unknown if its notice names none."`
	NotesBreaking  bool     `json:"notes_breaking" jsonschema:"Whether the release notes in the description announce breaking changes. Their text is the upstream project's."`
}

// Unexplained is a change that no update accounts for.
type Unexplained struct {
	Path string `json:"path" jsonschema:"The file."`
	Line int    `json:"line" jsonschema:"The line, numbered as in the new file unless it is removed; 0 for the whole file."`
	Why  string `json:"why" jsonschema:"What changed there, as a phrase that stands alone."`
}

// Bot describes the text of a trusted bot.
type Bot struct {
	Format    string `json:"format" jsonschema:"Whose format it is, whatever the login: dependabot, renovate, pre-commit-ci, scala-steward or snyk. Empty for any other, and for an author that is not trusted."`
	Immortal  bool   `json:"immortal" jsonschema:"Whether Renovate says that it will open the pull request again if it is closed."`
	Automerge string `json:"automerge" jsonschema:"What the bot's text says of merging by itself: enabled or disabled; unknown if that part is cut off; empty if it says nothing."`
}

// Text is what a bot wrote.
type Text = announce.Text

// Result is what Analyze finds.
type Result struct {
	Updates     []Update
	Unexplained []Unexplained
	Bot         Bot
	// Incomplete says why the bot's list may not be whole; it is empty if it is.
	Incomplete string
	// WantsWhole lists the files of which the diff shows too little to be sure.
	WantsWhole []string
}

// maxFaultsPerFile limits the unexplained lines listed for one file.
const maxFaultsPerFile = 20

// Analyze finds the updates in a diff. botText is nil unless the author is a
// trusted bot; nothing is then announced, and nothing needs explaining.
func Analyze(botText *Text, files []diff.File) Result {
	var list announce.List
	if botText != nil {
		list = announce.Read(*botText)
	}
	a := newAnalysis(list.Items, botText != nil)
	var locks []lockFile
	var manifests []diff.File
	vendors, rest := splitVendored(files)
	for _, file := range rest {
		if why := wholeFileProblem(file); why != "" {
			a.addFault(file.Path, 0, why)
		}
		if found, ok := lock.Read(file); ok {
			locks = append(locks, lockFile{file, found})
			a.noteSums(locks[len(locks)-1])
		} else if a.trusted || manifest.Declares(file) {
			manifests = append(manifests, file)
		}
	}
	for _, file := range manifests {
		a.addManifest(file.Path, manifest.Read(file))
	}
	for _, file := range locks {
		a.addLockFile(file)
	}
	for _, v := range vendors {
		a.addVendorFolder(v, botText != nil && botText.Signed)
	}
	a.checkCommentOnly()
	if len(files) > 0 && len(a.unexplained) == 0 && len(list.Items) > 0 && !a.proven {
		first := list.Items[0]
		a.addFault(files[0].Path, 0, "the diff does not show what the bot announced: "+cmp.Or(strings.TrimSpace(first.Name+" "+first.To), "lock file maintenance"))
	}
	slices.SortStableFunc(a.unexplained, func(x, y Unexplained) int { return cmp.Or(cmp.Compare(x.Path, y.Path), x.Line-y.Line) })
	return Result{
		Updates: a.updates(), Unexplained: a.unexplained, Bot: Bot{list.Format, list.Immortal, list.Automerge},
		Incomplete: list.Incomplete, WantsWhole: a.wantsWhole,
	}
}

// wholeFileProblem says what keeps a file's lines from telling the whole of its change.
func wholeFileProblem(file diff.File) string {
	switch {
	case file.Status == "changed" || file.ModeChanged:
		return "the file's mode changes"
	case slices.Contains([]string{"added", "removed", "renamed", "copied"}, file.Status):
		return "the file is " + file.Status
	case file.Binary:
		return "the file is binary"
	case file.Unseen:
		return "the file's changes cannot be seen: its patch is left out or cut off"
	}
	return ""
}

// addFault lists a change as unexplained. Line 0 stands for the whole file, and ends that file's list.
func (a *analysis) addFault(path string, line int, why string) {
	if !a.trusted || a.faults[path] >= maxFaultsPerFile {
		return
	}
	a.faults[path]++
	if line == 0 {
		a.faults[path] = maxFaultsPerFile
	}
	a.unexplained = append(a.unexplained, Unexplained{path, line, text.Shorten(text.Line(why), 200)})
}

// addStrayLine lists an added or removed line as unexplained.
func (a *analysis) addStrayLine(path string, line diff.Line) {
	if !a.trusted || a.faults[path] >= maxFaultsPerFile {
		return
	}
	which := "new"
	if line.Op == '-' {
		which = "removed"
	}
	a.addFault(path, line.Number, fmt.Sprintf("no update explains the %s line: %s", which, text.Shorten(text.Line(line.Text), 100)))
}
