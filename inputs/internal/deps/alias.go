package deps

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/deps/manifest"
	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/versions"
)

var (
	versionKey = lazy.New(`(?i)version|(?:\b|_)(?:tag|rev|ref|ver|release|revision|digest|commit|channel)(?:\b|_)|(?-i:[a-z]Tag\b)|^\s*v?[\d.]+\s*$`)
	sourceFile = lazy.New(`\.(?:[cm]?[jt]sx?|py|go|rb|rs|php|java|cs|c|cc|cpp|h|swift|exs?)$`)
	// aliasEcosystems holds the ecosystems in which a bot and a manifest can have different names for one dependency.
	aliasEcosystems = []string{"", "ansible", "docker", "helm", "maven", "pre-commit", "terraform"}
	// commonWords are in too many names to point to one.
	commonWords = strings.Fields("com org io net dev github ghcr docker quay gcr library registry action actions plugin plugins core the")
)

// ownsVersion reports whether a version that fits e is e's, though no rule gives it e's name.
func (e *entry) ownsVersion(change manifest.Change) bool {
	switch {
	case change.Closed:
		return change.Name == "" && strings.Contains(foldName(change.Text), nameKey(e.Name)) || strings.Contains(change.Text, `"npm:`+e.Name+"@")
	case versions.IsHash(e.To):
		return true
	case change.Name != "" && !change.Doubtful:
		return change.From != change.To && !versions.IsHash(change.To) && e.isAlias(change)
	}
	return e.isVariable(change)
}

// isAlias reports whether the name that a manifest declares is another for e.
func (e *entry) isAlias(change manifest.Change) bool {
	if change.Ecosystem == "maven" && !e.noOldVersion && !strings.ContainsAny(change.Name, ":.") {
		return e.Ecosystem == "" || e.Ecosystem == "maven" // a version catalog's keys are free
	}
	if !slices.Contains(aliasEcosystems, change.Ecosystem) {
		return false
	}
	// Two images or artifacts can share an owner or a group.
	bothHave := func(separator string) bool {
		return strings.Contains(e.Name, separator) && strings.Contains(change.Name, separator)
	}
	qualified := change.Ecosystem == "docker" && bothHave("/") || change.Ecosystem == "maven" && bothHave(":")
	return (!qualified || nameKey(e.Name) == nameKey(change.Name)) && e.isNamedIn(change.Name)
}

// isVariable reports whether a version that nothing declares is e's. The further
// away e's name is, the more numbers the version needs to rule out chance.
func (e *entry) isVariable(change manifest.Change) bool {
	numbers := strings.Count(e.To, ".") + 1
	if e.isNamedIn(change.Text) && (numbers > 1 || !e.noOldVersion) {
		return true
	}
	nearby := func(has func(string) bool) bool {
		return slices.ContainsFunc(change.Nearby, func(line diff.Line) bool { return has(line.Text) })
	}
	keyed := versionKey.Match(change.Text)
	if e.isNamedIn(change.Path) || nearby(e.isNamedIn) {
		annotated := nearby(func(text string) bool { return strings.Contains(strings.ToLower(text), "renovate") })
		return keyed || numbers > 2 || numbers > 1 && (annotated || change.Ecosystem != "")
	}
	// Without its name, it must be where such a dependency is kept.
	if change.Ecosystem == "" {
		return keyed && (numbers > 2 || numbers > 1 && !e.noOldVersion) && slices.Contains(aliasEcosystems, e.Ecosystem) && !sourceFile.Match(change.Path)
	}
	own := e.Ecosystem == "" || e.Ecosystem == change.Ecosystem || change.Ecosystem == "terraform"
	return own && (keyed && numbers > 2 || !e.noOldVersion && (numbers > 2 || keyed && numbers > 1))
}

// isNamedIn reports whether text has a distinctive word of e's name.
func (e *entry) isNamedIn(text string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsFuncSeq(foldName(e.Name), func(r rune) bool { return strings.ContainsRune("-/:@ ", r) }) {
		if len(word) > 1 && strings.Contains(text, word) && !slices.Contains(commonWords, word) {
			return true
		}
	}
	return false
}
