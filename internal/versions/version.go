// Package versions reads the versions, tags, ranges and digests of dependencies.
// [Classify] says how large the step between two is, by the rules of their
// ecosystem. [ParseTag] and [ParseRange] read what a blocker waits for.
package versions

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"deps.dev/util/semver"
	"golang.org/x/mod/module"

	"github.com/regate-dev/regate/internal/lazy"
)

// systems holds the ecosystems whose registry defines an order.
var systems = map[string]semver.System{
	"cargo": semver.Cargo, "composer": semver.Composer, "go": semver.Go, "hex": semver.NPM, "maven": semver.Maven,
	"npm": semver.NPM, "nuget": semver.NuGet, "pypi": semver.PyPI, "rubygems": semver.RubyGems,
}

var (
	parts      = lazy.New(`^((?:[A-Za-z][\w./-]*?)??)[vV]?(?:(\d{1,4})!)?(\d{1,18}(?:\.\d{1,18})*)((?:[A-Za-z._+-][\w.+-]*)?)$`)
	preRelease = lazy.New(`(?i)^-0\.|^(?:_\d+)*[._-]?[abcm]\.?\d+(?:$|[._-])|(?:^|[^a-z])(?:alpha|beta|rc|cr|pre|preview|prerelease|dev|devel|snap|snapshot|next|` +
		`canary|nightly|milestone|ea|experimental|unstable|insiders?|edge)(?:$|[^a-z])`)
	hashes  = lazy.New(`\bg?[0-9a-f]{7,}\b`)
	numbers = lazy.New(`\d{1,18}`)
	// commitSuffix is how Jenkins ends its versions.
	commitSuffix = lazy.New(`^\.v[0-9a-f_]+$`)
	digest       = lazy.New(`^(?:sha\d+:)?[0-9a-f]{7,128}$`)
)

// Version is one version, such as jdk-v21.0.2-alpine3.20.
type Version struct {
	// Prefix and Suffix are what stands before and after the numbers, less a v.
	Prefix, Suffix string
	// Numbers has at least one element.
	Numbers     []int64
	text, epoch string
}

// Parse reads one version.
func Parse(text string) (Version, bool) {
	if numbers, ok := parseDotted(text); ok {
		return Version{text: text, Numbers: numbers}, true
	}
	m := parts.Groups(text)
	if m == nil {
		return Version{}, false
	}
	return Version{text: text, Prefix: m[1], epoch: strings.TrimLeft(m[2], "0"), Numbers: integers(m[3]), Suffix: m[4]}, true
}

// parseDotted is a short cut for the commonest form, which is only numbers and dots.
func parseDotted(text string) (numbers []int64, ok bool) {
	for part := range strings.SplitSeq(strings.TrimPrefix(text, "v"), ".") {
		n, err := strconv.ParseUint(part, 10, 59)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, int64(n))
	}
	return numbers, true
}

func integers(text string) (found []int64) {
	for _, digits := range numbers().FindAllString(text, -1) {
		n, _ := strconv.ParseInt(digits, 10, 64) // 18 digits always fit
		found = append(found, n)
	}
	return found
}

// Prerelease reports whether the suffix marks a pre-release; -alpine and .Final do not.
func (v Version) Prerelease() bool { return v.prereleaseIn("") || Commit(v.text) != "" }

// Compare orders by the numbers, missing ones being 0, and then puts a pre-release first.
func (v Version) Compare(other Version) int {
	order, _ := compareNumbers(v.Numbers, other.Numbers)
	switch {
	case order != 0 || v.Prerelease() == other.Prerelease():
		return order
	case v.Prerelease():
		return -1
	}
	return 1
}

func (v Version) prereleaseIn(ecosystem string) bool {
	suffix, _, _ := strings.Cut(v.Suffix, "+")
	switch ecosystem {
	case "cargo", "go", "hex", "npm", "nuget", "rubygems":
		return suffix != ""
	}
	return suffix != "" && preRelease.Match(suffix)
}

// variant is the suffix without its numbers: alpine for -alpine3.20.
func (v Version) variant() string {
	if v.Suffix == "" || commitSuffix.Match(v.Suffix) {
		return ""
	}
	suffix, _, _ := strings.Cut(v.Suffix, "+")
	word := strings.ToLower(strings.Trim(numbers().ReplaceAllString(hashes().ReplaceAllString(suffix, ""), ""), "._-"))
	if slices.Contains([]string{"final", "ga", "post", "release", "sp", "v"}, word) {
		return ""
	}
	return word
}

// compareNumbers also returns the place of the first difference.
func compareNumbers(a, b []int64) (order, place int) {
	for i := range max(len(a), len(b)) {
		if order := cmp.Compare(at(a, i), at(b, i)); order != 0 {
			return order, i
		}
	}
	return 0, max(len(a), len(b), 2)
}

func at(numbers []int64, i int) int64 {
	if i < len(numbers) {
		return numbers[i]
	}
	return 0
}

// numericStep classifies by the first number that differs.
func numericStep(from, to []int64) Step {
	order, place := compareNumbers(from, to)
	switch {
	case order > 0:
		return Step{Type: Downgrade}
	case order == 0:
		return Step{Type: Patch}
	case place == 0:
		return Step{Major, true}
	case place == 1:
		return Step{Minor, at(from, 0) == 0}
	}
	return Step{Patch, at(from, 0) == 0 && at(from, 1) == 0}
}

func releaseStep(ecosystem string, from, to Version) Step {
	pre := from.prereleaseIn(ecosystem) || to.prereleaseIn(ecosystem)
	// A suffix can name another build, such as -jre or -alpine.
	otherBuild := !pre && from.variant() != to.variant()
	if from.Prefix != to.Prefix || from.epoch != to.epoch || otherBuild && ecosystem != "maven" {
		return Step{Type: Unknown}
	}
	step := numericStep(from.Numbers, to.Numbers)
	if order, _ := compareNumbers(from.Numbers, to.Numbers); order == 0 && from.Suffix != to.Suffix {
		step.Type = suffixStep(ecosystem, from, to)
		step.Breaking = step.Type == Patch && at(from.Numbers, 0) == 0 && at(from.Numbers, 1) == 0
	}
	if !pre && step.Type != Downgrade && from.Suffix != to.Suffix {
		step = Riskier(step, platformStep(ecosystem, from.Suffix, to.Suffix))
	}
	// Maven orders any qualifier, but an unfamiliar one is as likely as not a pre-release.
	step.Breaking = step.Breaking || pre || otherBuild
	return step
}

// suffixStep orders two releases with the same numbers.
func suffixStep(ecosystem string, from, to Version) string {
	order := 0
	if system, ok := systems[ecosystem]; ok {
		order = systemOrder(system, from, to)
	}
	switch preFrom, preTo := from.prereleaseIn(ecosystem), to.prereleaseIn(ecosystem); {
	case preFrom && !preTo:
		order = -1
	case preTo && !preFrom:
		order = 1
	case order != 0:
	case preFrom && from.variant() != to.variant():
		if order = systemOrder(semver.Maven, from, to); order == 0 {
			return Unknown
		}
	default:
		order = slices.Compare(buildNumbers(from.Suffix), buildNumbers(to.Suffix))
	}
	switch {
	case order < 0:
		return Patch
	case order > 0:
		return Downgrade
	}
	return Digest
}

func buildNumbers(suffix string) []int64 {
	return integers(hashes().ReplaceAllStringFunc(suffix, func(word string) string {
		if IsHash(strings.TrimPrefix(word, "g")) {
			return ""
		}
		return word
	}))
}

func systemOrder(system semver.System, from, to Version) int {
	read := func(r Version) (*semver.Version, error) {
		text := strings.TrimLeft(r.text[len(r.Prefix):], "vV")
		if system == semver.Go {
			text = "v" + text
		}
		return system.Parse(text)
	}
	a, errA := read(from)
	b, errB := read(to)
	if errA != nil || errB != nil {
		return 0
	}
	return a.Compare(b)
}

// IsDigest reports whether text could be a commit id or an image digest, or the start of one.
func IsDigest(text string) bool {
	return len(text) >= 7 && digest.Match(text)
}

// IsHash is IsDigest for text that cannot be a date or a build number as well.
func IsHash(text string) bool {
	return IsDigest(text) && (len(text) >= 32 || strings.ContainsAny(text, "abcdef"))
}

// Commit returns the commit that a Go pseudo-version names, or "".
func Commit(text string) string {
	if strings.Count(text, "-") < 2 {
		return ""
	}
	rev, _ := module.PseudoVersionRev("v" + strings.TrimPrefix(text, "v"))
	return rev
}
