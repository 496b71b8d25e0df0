// Package glob matches file names against the tables of formats. It runs for
// every changed file, where path.Match is several times too slow.
package glob

import "strings"

// Any reports whether name matches one of the patterns, which are separated by
// spaces and know only the star.
func Any(patterns, name string) bool {
	for pattern := range strings.SplitSeq(patterns, " ") {
		if match(pattern, name) {
			return true
		}
	}
	return false
}

func match(pattern, name string) bool {
	part, pattern, more := strings.Cut(pattern, "*")
	name, ok := strings.CutPrefix(name, part)
	for ok && more {
		if part, pattern, more = strings.Cut(pattern, "*"); !more {
			return strings.HasSuffix(name, part)
		}
		_, name, ok = strings.Cut(name, part)
	}
	return ok && name == ""
}
