package rendered

import (
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

const misplacedProblem = "its diff is indented, or shares a line with other text: post it in a code block at the left margin"

var (
	fluxSign = lazy.New(`\+\+\+ (?:\S+ )?(?:HelmRelease|Kustomization): \S+ \w+: \S`)
	helmSign = lazy.New(`\S, \S+, \w+ \(\S*\) (?:has (?:been added|been removed|changed):|to be (?:added|removed|changed)\.)\s*(?:$|<)`)
)

// findMisplaced notices the objects that the readers passed over, since their
// headers do not start a line. That is a problem, except in a quotation.
func (r *reader) findMisplaced(lines []string) {
	unread := func(format string) {
		r.setFormat(format)
		r.fail(misplacedProblem)
	}
	headers := 0 // flux-local's --- lines that await their +++
	for i, l := range lines {
		trimmed := strings.TrimSpace(l)
		_, isFlux := fluxHeader(lines, i)
		_, _, isHelm := helmHeader(l)
		switch {
		case isFlux:
			headers++
		case isHelm || hasPrefix(trimmed, ">"):
		case strings.Contains(l, "+++ ") && fluxSign.Match(l):
			headers--
			if headers < 0 {
				unread(formatFlux)
			}
		case containsAny(l, ") has ", ") to be ") && helmSign.Match(l):
			unread(formatHelm)
		case r.Format == "" && isDyffHeading(strings.TrimPrefix(trimmed, "! ")):
			unread(formatDyff)
		}
	}
}
