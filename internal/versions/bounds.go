package versions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/subset"
)

// npmRange is the ecosystem under which a range is read exactly as npm reads it.
const npmRange = "npm range"

// requirementSpans reads the range or version that an update goes to. A digest is neither.
func requirementSpans(requirement string) ([]span, bool) {
	requirement, _, _ = strings.Cut(requirement, "@sha256:")
	if isCommit(requirement) {
		return nil, false
	}
	return parseAlternatives("", strings.TrimSpace(requirement))
}

// Lowest reads the lowest version that a requirement such as ^9.1 or
// ">=2, <4" allows. A plain version is its own lowest.
func Lowest(requirement string) (Version, bool) {
	spans, ok := requirementSpans(requirement)
	if !ok {
		return Version{}, false
	}
	return ParseTag(spans[0].floor.text)
}

// Highest reads how far a requirement reaches: 5 for ">=4,<6", and 9 for
// "^8 || ^9". Without an upper bound it is the Lowest of the last alternative.
func Highest(requirement string) (Version, bool) {
	spans, ok := requirementSpans(requirement)
	if !ok {
		return Version{}, false
	}
	last := spans[len(spans)-1]
	if !last.capped {
		return ParseTag(last.floor.text)
	}
	numbers := subset.Without(last.ceiling, func(n int64) bool { return n == unbounded })
	return Version{Numbers: numbers}, len(numbers) > 0
}

// Range is a set of versions, written as npm does for every ecosystem.
type Range struct{ spans []span }

// ParseRange reads a range such as ">=9", ">=9, <10", 9.x or "^1.2 || ^2".
func ParseRange(s string) (Range, error) {
	var r Range
	for alternative := range strings.SplitSeq(s, "||") {
		spans, ok := parseAlternatives(npmRange, strings.TrimSpace(alternative))
		if !ok || !strings.ContainsAny(s, "0123456789*") || strings.ContainsAny(s, "[(!") || spans[0].floor.Prefix != "" {
			return Range{}, fmt.Errorf(`%q is not a range of versions; write one like ">=9", ">=9 <10" or "9.x"`, s)
		}
		r.spans = append(r.spans, spans...)
	}
	if !slices.ContainsFunc(r.spans, func(s span) bool { return s.admits(s.floor) }) {
		return Range{}, fmt.Errorf(`no version is in the range %q; join alternatives with ||`, s)
	}
	return r, nil
}

// Admits reports whether an update's new version is in the range. A pre-release
// counts as its release, and a requirement with an upper bound or alternatives
// counts if it allows any version of the range.
func (r Range) Admits(version string) bool {
	if strings.ContainsAny(version, "<|") {
		if other, err := ParseRange(version); err == nil {
			return slices.ContainsFunc(other.spans, r.overlaps)
		}
	}
	v, ok := Lowest(version)
	v.Numbers = v.Numbers[:min(3, len(v.Numbers))]
	return ok && slices.ContainsFunc(r.spans, func(s span) bool { return s.admits(v) })
}

func (r Range) overlaps(other span) bool {
	return slices.ContainsFunc(r.spans, func(s span) bool {
		return s.admits(other.floor) && other.admits(other.floor) || other.admits(s.floor) && s.admits(s.floor)
	})
}
