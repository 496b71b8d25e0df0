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
	if !strings.ContainsAny(glob, "*?{") {
		return strings.EqualFold(glob, name)
	}
	return strings.EqualFold(glob, name) || doublestar.MatchUnvalidated(literals.Replace(strings.ToLower(glob)), literals.Replace(strings.ToLower(name)))
}
