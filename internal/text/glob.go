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
	if strings.EqualFold(glob, name) {
		return true
	}
	glob, name = strings.ToLower(glob), strings.ToLower(name)
	// Most names differ before the first wildcard, which is far quicker to find out.
	wildcard := strings.IndexAny(glob, "*?{")
	return wildcard >= 0 && strings.HasPrefix(name, glob[:wildcard]) && doublestar.MatchUnvalidated(literals.Replace(glob), literals.Replace(name))
}
