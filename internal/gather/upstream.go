package gather

import (
	"context"
	"errors"
	"strings"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/depsdev"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/target"
)

// addUpstream adds the state of each blocker's target. One that cannot be looked up is left out, and so unknown.
func (s *Session) addUpstream(ctx context.Context, c *Case) error {
	input, states := c.input(), map[string]inputs.RawUpstream{}
	for _, blocker := range input.Blockers {
		if state, err := s.lookUp(ctx, input.Repository, blocker.Target, c.Settings); err == nil {
			states[blocker.Target] = state
		}
	}
	if len(states) > 0 {
		c.edit().Upstream = states
	}
	return nil
}

// addReleases asks the release index about the updates' new versions, if a setting needs that.
func (s *Session) addReleases(ctx context.Context, c *Case) error {
	if input := c.input(); input.PR.TrustedBot && c.Settings.Deps.MinAge.Value() > 0 || c.Settings.Deps.Licenses {
		c.edit().Releases = s.index(c.Settings).Releases(ctx, input.Updates)
	}
	return nil
}

// lookUp returns the state of a blocker's target, for a pull request of the
// repository home. It logs a failure, once.
func (s *Session) lookUp(ctx context.Context, home, name string, settings *config.Settings) (inputs.RawUpstream, error) {
	return s.upstream.get(home+" "+name, func() (state inputs.RawUpstream, err error) {
		if state, err = s.resolve(ctx, home, name, settings); err != nil {
			s.Log.WithField("blocker", name).Warn(err)
		}
		return state, err
	})
}

func (s *Session) resolve(ctx context.Context, home, name string, settings *config.Settings) (inputs.RawUpstream, error) {
	wanted, err := target.Parse(name, "")
	if err != nil {
		return inputs.RawUpstream{}, err
	}
	if wanted.Kind == target.Package {
		return s.index(settings).Upstream(ctx, wanted)
	}
	repo, err := pull.ParseRepo(wanted.Repository)
	if err != nil {
		return inputs.RawUpstream{}, err
	}
	switch ref := (pull.Ref{Repo: repo, Number: wanted.Number}); {
	case wanted.Kind == target.Issue && strings.EqualFold(wanted.Repository, home):
		return s.Client.FixState(ctx, ref) // a fix needs no release to reach its own repository
	case wanted.Kind == target.Issue:
		return s.Client.Upstream(ctx, ref)
	}
	return s.tagState(ctx, repo, wanted)
}

func (s *Session) tagState(ctx context.Context, repo pull.Repo, wanted target.Target) (inputs.RawUpstream, error) {
	anyVersion, onlyPartTags := wanted, false
	anyVersion.Operator, anyVersion.Version = ">=", "0"
	tag, err := s.Client.FindTag(ctx, repo, func(tags []string) (string, bool) {
		_, hasVersion := anyVersion.First(tags)
		onlyPartTags = onlyPartTags || len(tags) > 0 && !hasVersion
		return wanted.First(tags)
	})
	if tag == "" && err == nil && onlyPartTags {
		// To call that unreleased would close a pull request that nothing brings back.
		return inputs.RawUpstream{}, errors.New("its tags name only parts of the repository; wait for the package instead, as in npm:NAME>=1.2")
	}
	if tag == "" {
		return inputs.RawUpstream{State: "open"}, err
	}
	return inputs.RawUpstream{State: "merged", ReleasedIn: &tag}, nil
}

func (s *Session) index(settings *config.Settings) *depsdev.Client {
	address := string(settings.Deps.ReleasesURL)
	client, _ := s.indexes.get(address, func() (*depsdev.Client, error) { return depsdev.New(address), nil })
	return client
}
