package target

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"deps.dev/util/semver"

	"github.com/regate-dev/regate/internal/lazy"
)

// Version is a version or a tag name, read loosely enough that a tag, a
// registry's version and a manifest's requirement can be compared.
type Version struct {
	// Prefix is what a tag has before the numbers: api in api/v1.2.0.
	Prefix string
	// Numbers has at least one element.
	Numbers []int
	// Suffix is what follows them, without build metadata or a post-release.
	Suffix string
}

var (
	versionForm = lazy.New(`^(?:([@A-Za-z][\w@./-]*?)[-_/@])??[vV]?(\d{1,14}(?:\.\d{1,14})*)((?:[-._]?[A-Za-z]|-\d)[\w.-]*)?(?:\+[\w.-]*)?$`)
	postRelease = lazy.New(`^[-._]?post\d*$`)
	// The last alternative is Go's pseudo-version.
	prerelease = lazy.New(`(?i)(?:^|[^a-z])(?:alpha|beta|rc|cr|dev|pre|preview|snapshot|next|canary|nightly|milestone|ea|[abm]\d+)(?:$|[^a-z])|\d{14}-`)
	commitID   = lazy.New(`^[0-9a-f]{7,64}$`)
	numbers    = lazy.New(`\d+(?:\.\d+)*`)
	upperBound = lazy.New(`<(=?)\s*v?(\d+(?:\.\d+)*)`)
	firstBound = lazy.New(`^[\s=^~>]*([^\s,|<>]+)`)
)

// ParseVersion reads a version or a tag name. A commit id is neither.
func ParseVersion(s string) (v Version, ok bool) {
	m := versionForm().FindStringSubmatch(s)
	if m == nil || commitID().MatchString(s) && (m[3] != "" || len(s) == 7) {
		return Version{}, false
	}
	for part := range strings.SplitSeq(m[2], ".") {
		n, _ := strconv.Atoi(part)
		v.Numbers = append(v.Numbers, n)
	}
	v.Prefix, v.Suffix = m[1], postRelease().ReplaceAllString(m[3], "")
	return v, true
}

// Lowest reads the lowest version that a requirement such as ^9.1 or
// ">=2, <4" allows. A plain version is its own lowest.
func Lowest(requirement string) (Version, bool) {
	for clause := range strings.SplitSeq(requirement, ",") {
		if m := firstBound().FindStringSubmatch(clause); m != nil {
			version, _, _ := strings.Cut(m[1], "@sha256:")
			return ParseVersion(strings.TrimSuffix(version, ".*"))
		}
	}
	return Version{}, false
}

// Highest reads how far a requirement reaches: 5 for ">=4,<6", and 9 for
// "^8 || ^9". Without an upper bound it is the Lowest of the last alternative.
func Highest(requirement string) (Version, bool) {
	last := requirement[strings.LastIndex(requirement, "|")+1:]
	m := upperBound().FindStringSubmatch(last)
	if m == nil {
		return Lowest(last)
	}
	v, ok := ParseVersion(m[2])
	for i, n := range slices.Backward(v.Numbers) {
		if n > 0 && m[1] == "" {
			v.Numbers[i]--
			break
		}
	}
	return v, ok
}

// Prerelease reports whether the suffix marks one; -alpine and .Final do not.
func (v Version) Prerelease() bool {
	return v.Suffix != "" && prerelease().MatchString(v.Suffix)
}

// OfWhole reports whether a tag is of the whole repository, not of one part.
func (v Version) OfWhole(repository string) bool {
	return slices.Contains([]string{"", "release", "releases", "rel", "version", strings.ToLower(path.Base(repository))}, strings.ToLower(v.Prefix))
}

// Compare orders by the numbers, missing ones being 0, and then puts a
// pre-release first.
func (v Version) Compare(other Version) int {
	for i := range max(len(v.Numbers), len(other.Numbers)) {
		if order := cmp.Compare(v.number(i), other.number(i)); order != 0 {
			return order
		}
	}
	switch mine, theirs := v.Prerelease(), other.Prerelease(); {
	case mine == theirs:
		return 0
	case mine:
		return -1
	}
	return 1
}

func (v Version) number(i int) int {
	if i < len(v.Numbers) {
		return v.Numbers[i]
	}
	return 0
}

// Range is a set of versions, written as npm does for every ecosystem.
type Range struct{ constraint *semver.Constraint }

// ParseRange reads a range such as ">=9", ">=9, <10", 9.x or "^1.2 || ^2".
func ParseRange(s string) (Range, error) {
	constraint, err := semver.NPM.ParseConstraint(strings.NewReplacer(",", " ", "==", "=").Replace(s))
	switch {
	case err != nil || !strings.ContainsAny(s, "0123456789*"):
		return Range{}, fmt.Errorf(`%q is not a range of versions; write one like ">=9", ">=9 <10" or "9.x"`, s)
	case constraint.Set().Empty():
		return Range{}, fmt.Errorf(`no version is in the range %q; join alternatives with ||`, s)
	}
	return Range{constraint}, nil
}

// Admits reports whether an update's new version is in the range. A pre-release
// counts as its release, and a requirement with an upper bound or alternatives
// counts if it allows any version of the range.
func (r Range) Admits(version string) bool {
	if strings.ContainsAny(version, "<|") {
		if allowed, err := ParseRange(version); err == nil {
			return r.overlaps(allowed)
		}
	}
	v, ok := Lowest(version)
	return ok && r.constraint.Match(fmt.Sprintf("%d.%d.%d", v.number(0), v.number(1), v.number(2)))
}

// overlaps looks for a version of both at and just above each bound. The
// library's Set.Intersect takes <9 and >=9 to share a version.
func (r Range) overlaps(other Range) bool {
	for _, bound := range numbers().FindAllString("0 "+r.constraint.String()+" "+other.constraint.String(), -1) {
		v, _ := ParseVersion(bound)
		x, y, z := v.number(0), v.number(1), v.number(2)
		for _, n := range [][]any{{x, y, z}, {x, y, z + 1}, {x, y + 1, 0}, {x + 1, 0, 0}} {
			if version := fmt.Sprintf("%d.%d.%d", n...); r.constraint.Match(version) && other.constraint.Match(version) {
				return true
			}
		}
	}
	return false
}
