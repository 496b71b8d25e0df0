package judge

import (
	"context"
	"errors"
	"strings"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/depsdev"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/target"
)

// lookUp adds to the snapshot the state of the Input's blockers and releases,
// and reports whether it added anything.
func (r *Remote) lookUp(ctx context.Context, snapshot *inputs.Snapshot, input *inputs.Input, settings *config.Settings) bool {
	states := map[string]inputs.RawUpstream{}
	for _, blocker := range input.Blockers {
		if state, err := r.Upstream(ctx, input.Repository, blocker.Target, settings); err == nil {
			states[blocker.Target] = state
		}
	}
	if len(states) > 0 {
		snapshot.Upstream = states
	}
	if input.PR.TrustedBot && settings.Deps.MinAge.Value() > 0 || settings.Deps.Licenses {
		snapshot.Releases = r.index(settings).Releases(ctx, input.Updates)
	}
	return len(states)+len(snapshot.Releases) > 0
}

// Upstream returns the state of a blocker's target, for a pull request of the
// repository home. It logs a failure, once.
func (r *Remote) Upstream(ctx context.Context, home, name string, settings *config.Settings) (inputs.RawUpstream, error) {
	return r.upstream.get(home+" "+name, func() (state inputs.RawUpstream, err error) {
		if state, err = r.resolve(ctx, home, name, settings); err != nil {
			r.Log.Warnf("look up %s: %v", name, err)
		}
		return state, err
	})
}

func (r *Remote) resolve(ctx context.Context, home, name string, settings *config.Settings) (inputs.RawUpstream, error) {
	wanted, err := target.Parse(name, "")
	if err != nil {
		return inputs.RawUpstream{}, err
	}
	if wanted.Kind == target.Package {
		return r.index(settings).Upstream(ctx, wanted)
	}
	repo, err := github.ParseRepo(wanted.Repository)
	if err != nil {
		return inputs.RawUpstream{}, err
	}
	switch ref := (github.PullRef{Repo: repo, Number: wanted.Number}); {
	case wanted.Kind == target.Issue && strings.EqualFold(wanted.Repository, home):
		return r.Client.MergeState(ctx, ref) // a fix needs no release to reach its own repository
	case wanted.Kind == target.Issue:
		return r.Client.Upstream(ctx, ref)
	}
	return r.tagState(ctx, repo, wanted)
}

func (r *Remote) tagState(ctx context.Context, repo github.Repo, wanted target.Target) (inputs.RawUpstream, error) {
	anyVersion, hopeless := wanted, false
	anyVersion.Operator, anyVersion.Version = ">=", "0"
	tag, err := r.Client.FindTag(ctx, repo, func(tags []string) (string, bool) {
		_, whole := anyVersion.First(tags)
		hopeless = hopeless || len(tags) > 0 && !whole
		return wanted.First(tags)
	})
	if tag == "" && err == nil && hopeless {
		// To call that unreleased would close a pull request that nothing brings back.
		return inputs.RawUpstream{}, errors.New("its tags name only parts of the repository; wait for the package instead, as in npm:NAME>=1.2")
	}
	if tag == "" {
		return inputs.RawUpstream{State: "open"}, err
	}
	return inputs.RawUpstream{State: "merged", ReleasedIn: &tag}, nil
}

func (r *Remote) index(settings *config.Settings) *depsdev.Client {
	address := string(settings.Deps.ReleasesURL)
	client, _ := r.indexes.get(address, func() (*depsdev.Client, error) { return depsdev.New(address), nil })
	return client
}
