package lock

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

// composerEntryIndent is that of a package's own keys.
const composerEntryIndent = 12

var (
	composerName = lazy.New(`^[\w.-]+/[\w.-]+$`)
	// composerNotes are the keys that nothing installs from, at any depth.
	composerNotes = strings.Fields("_readme content-hash hash plugin-api-version description homepage keywords authors support funding time license abandoned " +
		"suggest conflict require-dev default-branch notification-url thanks branch-alias email role issues docs wiki forum chat irc rss security")
	composerSettings = strings.Fields("aliases minimum-stability stability-flags prefer-stable prefer-lowest platform platform-dev platform-overrides")
)

func decodeComposer(d *decoder, l line) {
	keys := d.keys(l)
	field, fetched := keys[0], keys[0] == "source" || keys[0] == "dist"
	inList := !slices.ContainsFunc(l.path, func(key string) bool { return key != "" && key != "packages" && key != "packages-dev" })
	switch {
	case l.key == "name" && inList && composerName.Match(l.value) && (l.next == "version" || l.indent() == composerEntryIndent):
		d.beginAtSibling(l, "", l.value).sole = true
	case l.opens:
	case fetched && len(keys) == 2 && l.key == "shasum":
		d.hashes(l.value)
	case fetched && len(keys) > 1:
		d.add(source, strings.Join(keys, "."), l.value)
	case slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(composerNotes, key) }) && field != "autoload":
	case d.headless() && (slices.Contains(composerSettings, field) || l.indent() < composerEntryIndent && l.key != ""):
		d.set(l, strings.Join(keys, " "), l.key, l.value)
	case l.key == "type" && len(keys) == 1 && (l.value == "composer-plugin" || l.value == "composer-installer"):
		d.add(script, "", "")
	case field == "version":
		d.setVersion(l, l.value)
	case field == "require":
		d.add(needs, l.key, "")
	case d.headless():
		d.composerHeadless(l, keys)
	default:
		d.add(other, strings.Join(keys, "."), l.value)
	}
}

// composerHeadless reads a line of which neither the package nor the enclosing key may be in view.
func (d *decoder) composerHeadless(l line, keys []string) {
	switch {
	case keys[0] == "" && len(keys) == 2 && l.next != "preferred": // an author or a way of funding
	case len(keys) > 1:
		d.add(other, strings.Join(keys, "."), l.value)
	case l.key == "source", l.key == "name", l.key == "type" && l.indent() > composerEntryIndent, strings.HasPrefix(l.key, "dev-"):
	case l.key == "url" || l.key == "reference" || l.key == "shasum":
		d.add(source, l.key, l.value)
	case composerName.Match(l.key) || l.key == "php" || strings.HasPrefix(l.key, "ext-"):
		d.add(needs, l.key, "")
	default:
		d.add(other, l.key, l.value)
	}
}
