package text

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// literals hides the characters that mean something in a glob of paths, and nothing in one of names.
var literals = strings.NewReplacer("/", "\x01", "[", "\x02", "]", "\x03", `\`, "\x04")

// MatchName is the policies' lib.matches_name for one glob: letter case is
// ignored, brackets are literal, and * also matches a slash.
func MatchName(glob, name string) bool {
	return NewNameGlob(glob).Match(name)
}

// NameGlob is a glob for [MatchName], prepared for many names.
type NameGlob struct {
	glob string
	// wildcard is the offset of the first one, or -1.
	wildcard int
}

// NewNameGlob prepares a glob.
func NewNameGlob(glob string) NameGlob {
	glob = strings.ToLower(glob)
	return NameGlob{glob, strings.IndexAny(glob, "*?{")}
}

// Match is [MatchName].
func (g NameGlob) Match(name string) bool {
	name = strings.ToLower(name)
	// Most names differ before the first wildcard, which is far quicker to find out.
	return name == g.glob || g.wildcard >= 0 && strings.HasPrefix(name, g.glob[:g.wildcard]) &&
		doublestar.MatchUnvalidated(literals.Replace(g.glob), literals.Replace(name))
}
