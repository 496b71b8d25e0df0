package versions

import (
	"path"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
)

const maxTagLength = 255

var postRelease = lazy.New(`^[-._]?post\d*$`)

// ParseTag reads a tag's name or a registry's version. Prefix is the part of a
// monorepo that it names: api in api/v1.2.0. Suffix has no build metadata or
// post-release. A commit id is no version.
func ParseTag(tag string) (Version, bool) {
	if isCommit(tag) || len(tag) > maxTagLength {
		return Version{}, false
	}
	for start := 0; ; {
		if v, ok := Parse(tag[start:]); ok && v.Prefix == "" {
			v.Prefix = tag[:max(start-1, 0)]
			v.Suffix, _, _ = strings.Cut(v.Suffix, "+")
			v.Suffix = postRelease().ReplaceAllString(v.Suffix, "")
			return v, !strings.HasPrefix(v.Suffix, "_") || v.Prerelease()
		}
		separator := strings.IndexAny(tag[start:], "-_/@")
		if separator < 0 {
			return Version{}, false
		}
		start += separator + 1
	}
}

// isCommit takes seven digits for a short commit id, and eight or more for a date.
func isCommit(text string) bool {
	return IsHash(text) || len(text) == 7 && IsDigest(text)
}

// OfWhole reports whether a tag is of the whole repository, not of one part.
func (v Version) OfWhole(repository string) bool {
	return slices.Contains([]string{"", "release", "releases", "rel", "version", strings.ToLower(path.Base(repository))}, strings.ToLower(v.Prefix))
}

// IsUnstableTag reports whether a tag names a pre-release, or a channel such as nightly.
func IsUnstableTag(tag string) bool {
	v, ok := ParseTag(tag)
	if !ok {
		v, ok = Parse(tag) // go1.26rc1
	}
	channel := tag
	if ok {
		channel = strings.TrimRight(v.Prefix, "._-")
	}
	moving := slices.Contains([]string{"latest", "tip", "continuous"}, strings.ToLower(channel))
	return v.Prerelease() || moving || channel != "" && preRelease().FindString(channel) == channel
}
