package judge

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/depsdev"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/workspace"
)

// Remote opens pull requests on GitHub, each under the policy of its default
// branch. It remembers policies and look-ups, so make one for each run.
type Remote struct {
	Client *github.Client
	Log    logrus.FieldLogger
	// Override's settings file and policy folders, where given, replace the default branch's.
	Override workspace.Paths
	// Reports are added to each pull request. One that names no commit describes its head.
	Reports []inputs.RawReport
	// CheckRunID and RunID are those of the Actions job that this is, if any.
	CheckRunID, RunID int64

	policies memo[string, *Policy]
	upstream memo[string, inputs.RawUpstream]
	indexes  memo[string, *depsdev.Client]
	closed   memo[string, []Close]
}

// memo does the work for each key once, also when asked from several goroutines.
type memo[K comparable, V any] struct{ results sync.Map }

func (m *memo[K, V]) get(key K, work func() (V, error)) (V, error) {
	once, _ := m.results.LoadOrStore(key, sync.OnceValues(work))
	value, err := once.(func() (V, error))()
	if Passing(err) {
		m.results.Delete(key) // one failed request must not fail all that follow
	}
	return value, err
}

// Connect is a [Connect] for the client in hand.
func (r *Remote) Connect(context.Context) (*github.Client, error) { return r.Client, nil }

// Policy compiles a default branch's files. If they do not load, it is the
// built-in policy, which holds for that reason.
func (r *Remote) Policy(ctx context.Context, files github.Config) (*Policy, error) {
	return r.policies.get(fmt.Sprintf("%q %q", files.Settings, files.Policies), func() (*Policy, error) {
		source, overridden, err := r.source(files)
		if err == nil {
			source, err = Extend(ctx, r.Connect, source)
		}
		var policy *Policy
		if err == nil {
			policy, err = load(source)
		}
		if err == nil || overridden || Passing(err) {
			return policy, err
		}
		return fallback(source, err)
	})
}

func (r *Remote) source(files github.Config) (source engine.Source, overridden bool, err error) {
	source, err = SourceOf(files, "")
	if r.Override.Config != "" {
		overridden = true
		source.Settings, err = r.Override.ReadSettings()
	}
	if len(r.Override.Policies) > 0 && err == nil {
		overridden = true
		source.Policies, err = r.Override.ReadPolicies()
	}
	return source, overridden, err
}

// Open gathers all that the policy asks for about a pull request.
func (r *Remote) Open(ctx context.Context, ref github.PullRef) (Subject, error) {
	pull, err := r.Client.Gather(ctx, ref)
	if err != nil {
		return Subject{}, err
	}
	policy, err := r.Policy(ctx, pull.Config)
	if err != nil {
		return Subject{}, err
	}
	if err := r.addFiles(ctx, pull, policy.Settings); err != nil {
		return Subject{}, err
	}
	if err := gather.AddPeople(ctx, r.Client, pull, policy.Settings, policy.Engine.InputOptions()); err != nil {
		return Subject{}, err
	}
	subject := r.subject(ctx, pull, policy, WithReports(&pull.Snapshot, r.Reports))
	return subject, r.datePush(ctx, &subject)
}

// datePush asks a fork when its head was pushed, if a command or a label is taken
// to have seen that head. The head's first check may be far older: its author
// can have had it checked in another pull request.
func (r *Remote) datePush(ctx context.Context, s *Subject) error {
	pr := s.Input.PR
	vouched := slices.ContainsFunc(s.Input.Commands, func(c inputs.Command) bool { return c.Current }) ||
		slices.ContainsFunc(s.Input.Labels, func(l inputs.Label) bool { return l.Current && l.By != pr.Author })
	fork, err := github.ParseRepo(s.Snapshot.PullRequest.Head.Repo.FullName)
	if !pr.Fork || !vouched || err != nil {
		return nil //nolint:nilerr // a fork that is gone has no name, and takes no more pushes
	}
	pushed, err := r.Client.PushedAt(ctx, fork, pr.HeadRef, pr.HeadSHA)
	if Passing(err) {
		return err
	}
	// A private fork does not answer, and the first check must do.
	if pushed.After(pr.PushedAt) {
		s.Snapshot.HeadSeenAt = pushed
		s.Input = inputs.Build(s.Snapshot, s.Engine.InputOptions())
	}
	return nil
}

// Outline returns what can be made of a pull request's outline. That is no
// ground to act on, but it changes with the facts, and not with regate's own status.
func (r *Remote) Outline(ctx context.Context, pull *github.Pull) (Subject, error) {
	policy, err := r.Policy(ctx, pull.Config)
	if err != nil {
		return Subject{}, err
	}
	outline := pull.Outline()
	if outline.Statuses != nil {
		outline.Statuses = slices.DeleteFunc(slices.Clone(outline.Statuses), func(s inputs.RawStatus) bool { return own.Check(s.Context) })
	}
	return r.subject(ctx, pull, policy, &outline), nil
}

func (r *Remote) addFiles(ctx context.Context, pull *github.Pull, settings *config.Settings) error {
	// Only a bot's diff must be seen whole, to be proved against its updates.
	if settings.TrustsBot(pull.Snapshot.PullRequest.User.Login) {
		if err := r.Client.FillPatches(ctx, pull, func(string) bool { return true }); Passing(err) {
			return err
		} else if err != nil {
			r.Log.Warn(err)
		}
		if err := r.Client.AddContents(ctx, pull, inputs.WantedFiles(&pull.Snapshot, settings.InputOptions())); err != nil {
			return err
		}
	}
	if globs := config.Strings(settings.Reports.Artifacts); len(globs) > 0 {
		if err := r.Client.AddArtifacts(ctx, pull, globs); err != nil {
			return err
		}
	}
	if globs := config.Strings(settings.Reports.Annotations); len(globs) > 0 {
		return r.Client.AddAnnotations(ctx, pull, globs)
	}
	return nil
}

func (r *Remote) subject(ctx context.Context, pull *github.Pull, policy *Policy, snapshot *inputs.Snapshot) Subject {
	for _, run := range snapshot.CheckRuns {
		if run.ID != 0 && run.ID == r.CheckRunID {
			snapshot.OwnJob = inputs.RawJob{Workflow: run.Workflow, Name: run.Name, RunID: r.RunID}
		}
	}
	// What to look up elsewhere shows only in the Input.
	input := inputs.Build(snapshot, policy.Engine.InputOptions())
	if r.addCloses(ctx, pull, snapshot, input) {
		input = inputs.Build(snapshot, policy.Engine.InputOptions())
	}
	if r.lookUp(ctx, snapshot, input, policy.Settings) {
		input = inputs.Build(snapshot, policy.Engine.InputOptions())
	}
	return Subject{Snapshot: snapshot, Input: input, Policy: policy, Pull: pull}
}
