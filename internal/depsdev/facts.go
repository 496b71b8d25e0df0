package depsdev

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"deps.dev/util/semver"
	"golang.org/x/mod/module"
	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/target"
	"github.com/regate-dev/regate/internal/versions"
)

// Upstream returns the state of a target of the kind [target.Package]. A
// package that the index does not know is an error, not an unreleased one.
func (c *Client) Upstream(ctx context.Context, t target.Target) (inputs.RawUpstream, error) {
	if t.Kind != target.Package {
		return inputs.RawUpstream{}, fmt.Errorf("look up %s: it is not a package", t)
	}
	published, err := c.versions(ctx, t.Ecosystem, t.Name)
	if err != nil {
		return inputs.RawUpstream{}, fmt.Errorf("look up %s: %w", t, err)
	}
	if first, ok := t.First(published); ok {
		return inputs.RawUpstream{State: "merged", ReleasedIn: &first}, nil
	}
	if wanted, _ := versions.Parse(t.Version); t.Ecosystem == "go" && wanted.Numbers[0] > 1 {
		major := "v" + strconv.FormatInt(wanted.Numbers[0], 10)
		if prefix, suffix, _ := module.SplitPathVersion(t.Name); strings.TrimLeft(suffix, "/.") != major && !slices.ContainsFunc(published, incompatible) {
			return inputs.RawUpstream{}, fmt.Errorf("look up %s: that version would be of another module, %s/%s", t, prefix, major)
		}
	}
	return inputs.RawUpstream{State: "open"}, nil
}

func incompatible(version string) bool { return strings.HasSuffix(version, "+incompatible") }

// Releases returns the value of a snapshot's releases: one entry for each new
// version, whether or not its look-up worked. It leaves out the indirect updates
// that the bot did not announce, of which a lock file can bring thousands. It sends
// the updates' names to the index, so call it only when deps.min_age or deps.licenses is on.
func (c *Client) Releases(ctx context.Context, updates []inputs.Update) []inputs.Release {
	releases := []inputs.Release{}
	seen := map[[3]string]bool{}
	var wanted []string
	for _, u := range updates {
		name := cmp.Or(u.ReplacedBy, u.Name)
		if key := [3]string{u.Ecosystem, name, u.To}; (u.Announced || u.Direct) && u.To != "" && u.Type != "removal" && !seen[key] {
			seen[key] = true
			releases = append(releases, inputs.Release{Ecosystem: u.Ecosystem, Name: name, To: u.To, Advisories: []string{}, Licenses: []string{}})
			// A lock file can tell which version a range such as ^1.2 stands for.
			if strings.Count(u.Version, ".") >= 2 {
				u.To = u.Version
			}
			wanted = append(wanted, u.To)
		}
	}
	// A group can have hundreds of updates, and an index that is down must not stall the run.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var group errgroup.Group
	group.SetLimit(8)
	for i := range releases {
		group.Go(func() error {
			c.describe(ctx, &releases[i], wanted[i])
			return nil
		})
	}
	_ = group.Wait()
	return releases
}

var systems = map[string]semver.System{
	"cargo": semver.Cargo, "go": semver.Go, "maven": semver.Maven, "npm": semver.NPM,
	"nuget": semver.NuGet, "pypi": semver.PyPI, "rubygems": semver.RubyGems,
}

func (c *Client) describe(ctx context.Context, r *inputs.Release, requirement string) {
	_, covered := systems[r.Ecosystem]
	switch toolchain := r.Ecosystem == "go" && !strings.Contains(r.Name, "."); {
	case r.Ecosystem == "":
		r.Status, r.Problem = "failed", "its ecosystem is not known"
		return
	case !covered || toolchain:
		r.Status = "unsupported"
		return
	}
	switch v, err := c.find(ctx, r.Ecosystem, r.Name, requirement); {
	case errors.Is(err, errNotFound):
		r.Status = "not_found"
	case err != nil:
		r.Status, r.Problem = "failed", err.Error()
	default:
		r.Status, r.Version, r.PublishedAt = "found", v.VersionKey.Version, v.PublishedAt
		r.Deprecated, r.DeprecatedReason = v.IsDeprecated, v.DeprecatedReason
		r.Licenses = append(r.Licenses, v.Licenses...)
		for _, advisory := range v.AdvisoryKeys {
			r.Advisories = append(r.Advisories, advisory.ID)
		}
	}
}

// find looks up the version that a bot names, as in ^1.2.3, or else the highest
// that its range allows, which is the one that gets installed.
func (c *Client) find(ctx context.Context, ecosystem, name, requirement string) (version, error) {
	named := strings.TrimPrefix(strings.TrimLeft(requirement, "=^~> "), "v")
	pinned := strings.HasPrefix(requirement, "=") || named == strings.TrimPrefix(requirement, "v") && ecosystem != "cargo" && ecosystem != "npm"
	if _, plain := versions.ParseTag(named); plain && !strings.HasSuffix(named, ".x") && (pinned || strings.Count(named, ".") >= 2) {
		if ecosystem == "go" {
			named = "v" + named
		}
		return c.version(ctx, ecosystem, name, named)
	}
	system := systems[ecosystem]
	allowed, err := system.ParseConstraint(requirement)
	if err != nil {
		return version{}, fmt.Errorf("%q is neither a version nor a range", requirement)
	}
	published, err := c.versions(ctx, ecosystem, name)
	if err != nil {
		return version{}, err
	}
	if published = slices.DeleteFunc(published, func(v string) bool { return !allowed.Match(v) }); len(published) == 0 {
		return version{}, errNotFound
	}
	return c.version(ctx, ecosystem, name, slices.MaxFunc(published, system.Compare))
}
