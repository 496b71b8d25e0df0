package versions

import (
	"slices"
	"strings"
)

// The types of update.
const (
	Pin         = "pin"
	Patch       = "patch"
	Minor       = "minor"
	Digest      = "digest"
	Lockfile    = "lockfile"
	Removal     = "removal"
	Major       = "major"
	Downgrade   = "downgrade"
	Unknown     = "unknown"
	Replacement = "replacement"
)

// byRisk puts a digest above a minor update, since it promises nothing.
var byRisk = []string{Pin, Patch, Minor, Digest, Lockfile, Removal, Major, Downgrade, Unknown, Replacement}

// Step is the size of an update. The zero Step is less risky than any other.
type Step struct {
	Type string
	// Breaking is true for a major, a 0.x minor, a 0.0.x step and a pre-release.
	Breaking bool
}

// Riskier returns the riskier type of the two, breaking if either is.
func Riskier(a, b Step) Step {
	if slices.Index(byRisk, b.Type) > slices.Index(byRisk, a.Type) {
		a.Type = b.Type
	}
	a.Breaking = a.Breaking || b.Breaking || a.Type == Major
	return a
}

// Exceeds reports whether s is riskier than other in any way.
func (s Step) Exceeds(other Step) bool {
	return Riskier(other, s) != other
}

// Classify sizes the step between two versions, ranges or digests. What cannot
// be ordered is [Unknown]. An unfamiliar ecosystem gets the rules of image tags,
// which are semver's with room for a prefix and a variant.
func Classify(ecosystem, from, to string) Step {
	from, to = strings.TrimSpace(from), strings.TrimSpace(to)
	if IsDigest(from) && IsDigest(to) && (IsHash(from) || IsHash(to)) {
		return Step{Type: Digest}
	}
	old, okOld := parseRange(ecosystem, from)
	next, okNext := parseRange(ecosystem, to)
	if !okOld || !okNext || IsHash(from) || IsHash(to) {
		return Step{Type: Unknown}
	}
	step := releaseStep(ecosystem, old.floor, next.floor)
	switch {
	case Commit(from) != "" && Commit(to) != "" && step.Type == Patch:
		return Step{Type: Digest}
	case old.exact && next.exact:
		return step
	case next.exact && old.admits(next.floor) && !next.floor.prereleaseIn(ecosystem):
		return Step{Type: Pin}
	}
	return rangeStep(step, old, next)
}

// Judge combines what a bot calls an update with the step that its versions show.
func Judge(said, ecosystem, from, to string) Step {
	own := Classify(ecosystem, from, to)
	switch {
	case said == Lockfile, said == Removal, said == Replacement, said == Downgrade:
		return Step{said, own.Breaking}
	case said == Digest && IsDigest(from) && IsDigest(to):
		return Step{Type: Digest}
	case said == Pin && (from == "" || IsDigest(to) || strings.HasPrefix(Bare(to), Bare(from)+".") || Admits(ecosystem, from, Bare(to))):
		return Step{Type: Pin}
	case own.Type == Digest && (said == Patch || said == Minor):
		// The bot has seen versions that the digests stand for, or ordered two pseudo-versions.
		return Step{said, Commit(to) != ""}
	case own.Type == Pin && said != Pin && said != "":
		// The locked version moves, and is no older than the range's floor.
		own = Classify(ecosystem, Bare(from), Bare(to))
	}
	if said == Major && own.Type == Unknown {
		return Step{Major, true}
	}
	if said == Minor && strings.HasPrefix(Bare(to), "0.") {
		own.Breaking = true
	}
	return Riskier(own, Step{Type: said})
}
