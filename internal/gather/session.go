package gather

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/depsdev"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/queue/store"
	"github.com/regate-dev/regate/internal/workspace"
)

// Sources say where facts and policies come from. They can be kept for any number of sessions.
type Sources struct {
	Client   *github.Client
	Log      logrus.FieldLogger
	Policies *policy.Cache
	// Override's settings file and policy folders, where given, replace the default branch's.
	Override workspace.Paths
	// Admit, unless nil, fails for a default branch's files if their repository is not to be judged.
	Admit func(context.Context, github.Config) error
	// Over, unless nil, lays a repository's resolved files over those that bind it
	// from outside. With an error it still returns the files to fall back on.
	Over func(context.Context, engine.Source) (engine.Source, error)
	// CheckRunID and RunID are those of the Actions job that this is, if any.
	CheckRunID, RunID int64
}

// Session gathers for one request, such as a command or an event. It looks up
// only once what its pull requests share, so it must not outlive that request.
// It is not safe for concurrent use.
type Session struct {
	Sources
	policies memo[*policy.Policy]
	upstream memo[inputs.RawUpstream]
	indexes  memo[*depsdev.Client]
	closed   memo[[]Close]
	queues   memo[*store.Branch]
}

// NewSession returns a session that knows nothing yet.
func (s Sources) NewSession() *Session { return &Session{Sources: s} }

type memo[V any] map[string]func() (V, error)

// get does the work once for each key, but again after a failure that may pass.
func (m *memo[V]) get(key string, work func() (V, error)) (V, error) {
	if known, ok := (*m)[key]; ok {
		return known()
	}
	value, err := work()
	if *m == nil {
		*m = memo[V]{}
	}
	if !pull.IsTransient(err) {
		(*m)[key] = func() (V, error) { return value, err }
	}
	return value, err
}

// Policy compiles a default branch's files. If they do not load, it is the
// built-in policy, which holds for that reason.
func (s *Session) Policy(ctx context.Context, files github.Config) (*policy.Policy, error) {
	return s.policies.get(fmt.Sprintf("%q %q", files.Settings, files.Policies), func() (p *policy.Policy, err error) {
		if s.Admit != nil {
			if err := s.Admit(ctx, files); err != nil {
				return nil, err
			}
		}
		source, err := s.source(files)
		if err == nil {
			source, err = policy.Resolve(ctx, s.Client.ReadConfig, source)
		}
		if source, err = s.over(ctx, source, err); err == nil {
			p, err = s.Policies.Load(source)
		}
		overridden := s.Override.Config != "" || len(s.Override.Policies) > 0
		if err == nil || overridden || pull.IsTransient(err) {
			return p, err
		}
		return s.Policies.Fallback(source, err)
	})
}

// over applies Over, also to a source that failed with cause: the outside
// policy must bind a repository whose own does not load.
func (s *Session) over(ctx context.Context, source engine.Source, cause error) (engine.Source, error) {
	if s.Over == nil {
		return source, cause
	}
	source, err := s.Over(ctx, source)
	return source, cmp.Or(err, cause)
}

func (s *Session) source(files github.Config) (engine.Source, error) {
	source, err := policy.SourceOf(files, "")
	if s.Override.Config != "" {
		source.Settings, err = s.Override.ReadSettings()
	}
	if len(s.Override.Policies) > 0 && err == nil {
		source.Policies, err = s.Override.ReadPolicies()
	}
	return source, err
}

// Queues returns the store of a repository's merge queues. What is saved through
// it shows in the cases that the session gathers afterwards.
func (s *Session) Queues(repo pull.Repo) *store.Branch {
	branch, _ := s.queues.get(repo.String(), func() (*store.Branch, error) { return store.Open(s.Client, repo), nil })
	return branch
}
