package inputs

import (
	"cmp"
	"slices"
	"time"

	"github.com/regate-dev/regate/internal/text"
)

// Release is what the release index knows about an update's new version. The
// Snapshot and the Input hold it in the same form.
type Release struct {
	Ecosystem        string    `json:"ecosystem" jsonschema:"The update's ecosystem."`
	Name             string    `json:"name" jsonschema:"The update's name; the new one for a replacement."`
	To               string    `json:"to" jsonschema:"The update's new version or requirement, as the bot wrote it."`
	Status           string    `json:"status" enum:"found,not_found,unsupported,failed" jsonschema:"found, not_found (private, or too new to be indexed), unsupported (the index does not cover its kind) or failed."`
	Problem          string    `json:"problem" jsonschema:"Why the look-up failed; else empty."`
	Version          string    `json:"version" jsonschema:"The version that was found: for a range, the highest that it allows."`
	PublishedAt      time.Time `json:"published_at" jsonschema:"When it was published; the year 1 if that is not known."`
	Deprecated       bool      `json:"deprecated" jsonschema:"Whether it is marked as deprecated."`
	DeprecatedReason string    `json:"deprecated_reason" jsonschema:"The publisher's words on that, shortened."`
	Advisories       []string  `json:"advisories" jsonschema:"The OSV ids of the advisories that affect this version."`
	Licenses         []string  `json:"licenses" jsonschema:"Its licences as SPDX expressions, or non-standard. Empty if the index knows none."`
}

func (b *builder) releases() {
	for _, release := range b.snap.Releases {
		release.PublishedAt = release.PublishedAt.UTC()
		release.DeprecatedReason = text.Shorten(text.Line(release.DeprecatedReason), 200)
		release.Advisories = slices.Sorted(slices.Values(release.Advisories))
		release.Licenses = slices.Sorted(slices.Values(release.Licenses))
		b.in.Releases = append(b.in.Releases, release)
	}
	slices.SortFunc(b.in.Releases, func(x, y Release) int {
		return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.To, y.To), cmp.Compare(x.Ecosystem, y.Ecosystem))
	})
}
