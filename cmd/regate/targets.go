package main

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/gather"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/ordered"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/trial"
	"github.com/regate-dev/regate/internal/workspace"
)

// localSource returns the local settings and policies, after those that they extend.
func (a *app) localSource(ctx context.Context) (engine.Source, error) {
	source, err := a.paths.Source()
	if err != nil {
		return source, err
	}
	if source, err = policy.Resolve(ctx, a.readConfig, source); err != nil {
		return source, err
	}
	return a.orgPolicy.Bind(ctx, a.readConfig, source)
}

// readConfig is a [policy.Reader] that needs a token only once it is called.
func (a *app) readConfig(ctx context.Context, repo pull.Repo, rev, dir string) (github.Config, error) {
	client, err := a.client(ctx)
	if err != nil {
		return github.Config{}, err
	}
	return client.ReadConfig(ctx, repo, rev, dir)
}

func (a *app) localEngine(ctx context.Context) (*engine.Engine, error) {
	p, err := a.opener(ctx).policy()
	if err != nil {
		return nil, err
	}
	return p.Engine, nil
}

// opener opens the targets of a command line. It reads each file that they share only once.
type opener struct {
	policy  func() (*policy.Policy, error)
	reports func() ([]inputs.RawReport, error)
	stdin   func() (*inputs.Snapshot, error)
	session func() (*gather.Session, error)
	// gathering keeps one token's requests from running side by side, as GitHub asks.
	gathering sync.Mutex
}

func (a *app) opener(ctx context.Context) *opener {
	return &opener{
		policy: sync.OnceValues(func() (*policy.Policy, error) {
			source, err := a.localSource(ctx)
			if err != nil {
				return nil, err
			}
			return policy.Load(source)
		}),
		reports: sync.OnceValues(func() ([]inputs.RawReport, error) { return workspace.ReadReports(a.reports) }),
		stdin:   sync.OnceValues(func() (*inputs.Snapshot, error) { return workspace.ReadSnapshotFrom(a.stdin) }),
		session: sync.OnceValues(func() (*gather.Session, error) {
			client, err := a.client(ctx)
			return a.sources(client).NewSession(), err
		}),
	}
}

// sharedError is an error that every target would repeat, such as a policy that does not load.
type sharedError struct{ error }

func (s sharedError) Unwrap() error { return s.error }

// open reads a snapshot file, standard input for "-", or else a pull request on GitHub.
func (o *opener) open(ctx context.Context, target string) (*gather.Case, error) {
	if _, _, err := pull.ParseRef(target); err == nil {
		if _, err := os.Stat(target); err != nil {
			return o.openRemote(ctx, target)
		}
	}
	go o.policy() //nolint:errcheck // compiles while the snapshot is read; the call below reports the error
	read := o.stdin
	if target != "-" {
		read = func() (*inputs.Snapshot, error) { return workspace.ReadSnapshot(target) }
	}
	snapshot, err := read()
	if err != nil {
		return nil, err
	}
	reports, err := o.reports()
	if err != nil {
		return nil, sharedError{err}
	}
	p, err := o.policy()
	if err != nil {
		return nil, sharedError{err}
	}
	return gather.FromSnapshot(snapshot, p, reports), nil
}

// openRemote is open for OWNER/REPO#N or a pull request's URL.
func (o *opener) openRemote(ctx context.Context, target string) (*gather.Case, error) {
	reports, err := o.reports()
	if err != nil {
		return nil, err
	}
	session, err := o.session()
	if err != nil {
		return nil, err
	}
	ref, err := session.Client.ParsePull(target)
	if err != nil {
		return nil, err
	}
	o.gathering.Lock()
	defer o.gathering.Unlock()
	c, err := trial.Decide(ctx, session, ref, reports)
	if c != nil {
		return c, nil // only the decision can have failed, and a command that needs it decides again
	}
	return nil, err
}

// eachTarget works on the targets on every core, and prints the results in order. One
// target's error does not stop the others. As JSON there is one line a target,
// so among several a failed one has a line too.
func (a *app) eachTarget(ctx context.Context, targets []string, work func(*gather.Case) (show func() error, err error)) error {
	type result struct {
		show func() error
		err  error
	}
	o := a.opener(ctx)
	return ordered.Each(ctx, targets, func(ctx context.Context, target string) (r result) {
		var c *gather.Case
		if c, r.err = o.open(ctx, target); r.err == nil {
			r.show, r.err = work(c)
		}
		return r
	}, func(target string, r result) error {
		if _, shared := errors.AsType[sharedError](r.err); shared {
			return r.err
		}
		if r.err == nil {
			r.err = r.show()
		} else if a.format == "json" && len(targets) > 1 {
			_ = report.JSONLine(a.stdout, map[string]string{"target": target, "error": r.err.Error()}) // the target's own error is reported next
		}
		if r.err != nil {
			a.fail(r.err)
		}
		return nil
	})
}
