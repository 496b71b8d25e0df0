package github

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/versions"
)

const (
	fixFields    = "oid committedDate repository { nameWithOwner }"
	targetFields = `... on PullRequest { state mergeCommit { ` + fixFields + ` } }
		... on Issue { issueState: state timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { closer {
			... on PullRequest { mergeCommit { ` + fixFields + ` } } ... on Commit { ` + fixFields + ` } } } } } }`

	// versionPages bounds the search to the newest 500 releases or tags.
	versionPages = 5
	// clockSkew allows for a tagged commit that is dated before its ancestor.
	clockSkew = 24 * time.Hour
	// seriesLife is how long after its last version a series of tags is taken to go on.
	seriesLife = 365 * 24 * time.Hour
)

// fix is the commit that resolved an issue or a pull request.
type fix struct {
	Oid           string
	CommittedDate time.Time
	Repository    struct{ NameWithOwner string }
}

// Upstream returns the state of an issue or pull request. An issue that a commit
// or a merged pull request closed counts as merged. A failed look-up is an
// error, never "not released".
//
// Only versions tagged since the fix are looked at, and at most the newest 500:
// past that, ReleasedIn is the oldest of those that contains it.
func (c *Client) Upstream(ctx context.Context, ref pull.Ref) (inputs.RawUpstream, error) {
	upstream, err := c.upstream(ctx, ref, true)
	return upstream, failed(err, "look up "+ref.String(), "")
}

// FixState is Upstream without the search for a release.
func (c *Client) FixState(ctx context.Context, ref pull.Ref) (inputs.RawUpstream, error) {
	upstream, err := c.upstream(ctx, ref, false)
	return upstream, failed(err, "look up "+ref.String(), "")
}

// FindTag returns the tag that pick chooses among the stable ones of the newest
// 500, or "" for none. A tag is not stable if its release is a pre-release. If it
// chooses none and there are older tags, it fails with ErrCutOff.
func (c *Client) FindTag(ctx context.Context, repo pull.Repo, pick func(tags []string) (string, bool)) (string, error) {
	tag, err := c.findTag(ctx, repo, pick)
	return tag, failed(err, "list the tags of "+repo.String(), "")
}

func (c *Client) findTag(ctx context.Context, repo pull.Repo, pick func(tags []string) (string, bool)) (string, error) {
	tags, err := c.versionsSince(ctx, repo, tagList, time.Time{})
	if err != nil {
		return "", err
	}
	tag, ok := pick(tags.tags)
	if ok {
		releases, err := c.versionsSince(ctx, repo, releaseList, time.Time{})
		if err != nil {
			return "", err
		}
		tag, ok = pick(slices.DeleteFunc(tags.tags, func(tag string) bool { return slices.Contains(releases.unstable, tag) }))
		if ok && releases.cutOff && !releases.reaches(tags.dates[tag]) {
			return "", versionsCutOff("none of the newest 500 releases says whether " + tag + " is a pre-release")
		}
	}
	if !ok && tags.cutOff {
		return "", versionsCutOff("none of the newest 500 tags is such a version")
	}
	return tag, nil
}

func versionsCutOff(message string) error {
	return &Error{Kind: pull.ErrCutOff, Message: message + ", and older ones are not searched", Remedy: "wait for the package instead, as in npm:NAME>=1.2"}
}

func (c *Client) upstream(ctx context.Context, ref pull.Ref, findRelease bool) (inputs.RawUpstream, error) {
	var answer struct {
		Target struct {
			State, IssueState string
			MergeCommit       fix
			TimelineItems     page[struct {
				Closer struct {
					fix
					MergeCommit fix
				}
			}]
		}
	}
	fields := fmt.Sprintf("target: issueOrPullRequest(number: %d) { %s }", ref.Number, targetFields)
	if err := c.queryRepo(ctx, ref.Repo, "Upstream", fields, &answer); err != nil {
		return inputs.RawUpstream{}, err
	}
	state, commit := cmp.Or(answer.Target.State, answer.Target.IssueState), answer.Target.MergeCommit
	for _, event := range answer.Target.TimelineItems.Nodes {
		commit = cmp.Or(event.Closer.MergeCommit, event.Closer.fix)
	}
	if state == "" {
		return inputs.RawUpstream{}, missing(nil, "its state")
	}
	if state == "OPEN" || state == "CLOSED" && commit.Oid == "" {
		return inputs.RawUpstream{State: strings.ToLower(state)}, nil
	}
	if !findRelease {
		return inputs.RawUpstream{State: "merged"}, nil
	}
	// The fix may live in another repository than the issue.
	repo, err := pull.ParseRepo(commit.Repository.NameWithOwner)
	if err != nil {
		return inputs.RawUpstream{}, missing(nil, "the merge commit")
	}
	release, err := c.firstRelease(ctx, repo, commit)
	if err != nil {
		return inputs.RawUpstream{}, err
	}
	return inputs.RawUpstream{State: "merged", ReleasedIn: release}, nil
}

// stableSince lists the stable releases, or the tags of a project that makes no releases
// or has stopped. Elsewhere a tag without a release is one that is still being built.
func (c *Client) stableSince(ctx context.Context, repo pull.Repo, since time.Time) (tagListing, error) {
	releases, err := c.versionsSince(ctx, repo, releaseList, since)
	if err != nil || len(releases.tags) > 0 {
		return releases, err
	}
	tags, err := c.versionsSince(ctx, repo, tagList, since, releases.unstable...)
	switch {
	case err != nil:
		return tagListing{}, err
	case releases.before.IsZero():
		tags.cutOff = tags.cutOff || releases.cutOff
		return tags, nil
	case tags.cutOff:
		// Only the older tags could show whether the project has stopped making releases.
		return tagListing{cutOff: true}, nil
	case tags.before.Sub(releases.before) <= clockSkew:
		return releases, nil
	}
	return tags, nil
}

func (c *Client) firstRelease(ctx context.Context, repo pull.Repo, commit fix) (*string, error) {
	since := commit.CommittedDate.Add(-clockSkew)
	found, err := c.stableSince(ctx, repo, since)
	if err != nil {
		return nil, err
	}
	// Maintenance branches are tagged in between, so a bisection could miss the first.
	for batch := range slices.Chunk(found.tags, 20) {
		var fields strings.Builder
		for i, tag := range batch {
			fmt.Fprintf(&fields, "t%d: ref(qualifiedName: %s) { compare(headRef: %s) { status } }\n", i, literal("refs/tags/"+tag), literal(commit.Oid))
		}
		var answer map[string]struct{ Compare struct{ Status string } }
		if err := c.queryRepo(ctx, repo, "Contains", fields.String(), &answer); err != nil {
			return nil, err
		}
		for i, tag := range batch {
			switch answer[fmt.Sprint("t", i)].Compare.Status {
			case "BEHIND", "IDENTICAL":
				return &tag, nil
			case "":
				return nil, missing(nil, "a comparison with "+tag)
			}
		}
	}
	if found.cutOff {
		return nil, versionsCutOff("none of the newest 500 versions contains the fix")
	}
	return nil, nil
}

var (
	releaseList = connection{"Repository", "releases", "orderBy: {field: CREATED_AT, direction: DESC}",
		"name: tagName isDraft isPrerelease target: tagCommit { committedDate }"}
	tagList = connection{"Repository", "refs", `refPrefix: "refs/tags/", orderBy: {field: TAG_COMMIT_DATE, direction: DESC}`,
		"name target { ... on Commit { committedDate } ... on Tag { target { ... on Commit { committedDate } } } }"}

	// versionTag matches v1.2.3, v4, 2026.03, pkg@1.2.3, chart-1.2.3, api/v0.4.0 and 5.1.Final.
	versionTag = regexp.MustCompile(`(?i)(^v?\d+|(^|[^\d.])\d+([._]\d+)+)([.-](final|release|ga)|\.post\d+)?(\+[\w.-]+)?$`)
)

// versionNode is a release or a tag.
type versionNode struct {
	Name                  string
	IsDraft, IsPrerelease bool
	Target                struct {
		CommittedDate time.Time
		Target        struct{ CommittedDate time.Time }
	}
}

func (v versionNode) date() time.Time {
	return cmp.Or(v.Target.CommittedDate, v.Target.Target.CommittedDate)
}

// tagListing holds the stable tags since some time, oldest first, and the others seen.
type tagListing struct {
	tags, unstable []string
	// before is the date of the newest stable one seen that is older.
	before time.Time
	// dates has the date of each one seen.
	dates map[string]time.Time
	// cutOff is true if the listing ended before it reached that time.
	cutOff bool
}

// reaches reports whether the listing went back as far as at.
func (v tagListing) reaches(at time.Time) bool {
	for _, date := range v.dates {
		if !date.After(at) {
			return true
		}
	}
	return false
}

func (c *Client) versionsSince(ctx context.Context, repo pull.Repo, list connection, since time.Time, unstable ...string) (tagListing, error) {
	found := tagListing{dates: map[string]time.Time{}}
	var recent []versionNode
	hasProjectVersions := false
	for pages, cursor := 1, ""; ; pages++ {
		var answer struct{ List *page[versionNode] }
		if err := c.queryRepo(ctx, repo, "Versions", "list: "+list.after(cursor), &answer); err != nil {
			return found, err
		}
		if answer.List == nil {
			return found, missing(nil, list.field)
		}
		reached := false
		for _, v := range answer.List.Nodes {
			if v.date().IsZero() {
				continue // a draft, or a tag of no commit
			}
			reached, found.dates[v.Name] = v.date().Before(since), v.date()
			if v.IsDraft || v.IsPrerelease || slices.Contains(unstable, v.Name) || versions.IsUnstableTag(v.Name) || list == tagList && !versionTag.MatchString(v.Name) {
				found.unstable = append(found.unstable, v.Name)
				continue
			}
			if isProjectVersion(repo, v.Name) && v.date().After(since.Add(-seriesLife)) {
				hasProjectVersions = true
			}
			if !reached {
				recent = append(recent, v)
			} else if v.date().After(found.before) {
				found.before = v.date()
			}
		}
		more := answer.List.PageInfo.HasNextPage
		found.cutOff = more && !reached
		// The last stable version before since may lie behind pages of nightly builds.
		if !more || reached && !found.before.IsZero() || pages == versionPages {
			break
		}
		cursor = answer.List.PageInfo.EndCursor
	}
	slices.Reverse(recent)
	slices.SortStableFunc(recent, func(a, b versionNode) int { return a.date().Compare(b.date()) })
	for _, v := range recent {
		// While the whole project still gets versions, a part's version such as docs@1.0.1 does not release its fixes.
		if !hasProjectVersions || isProjectVersion(repo, v.Name) {
			found.tags = append(found.tags, v.Name)
		}
	}
	return found, nil
}

// isProjectVersion reports whether a tag is a version of the whole repository, as v1.2 is and docs@1.2 is not.
func isProjectVersion(repo pull.Repo, tag string) bool {
	v, ok := versions.ParseTag(tag)
	return ok && v.OfWhole(repo.String())
}
