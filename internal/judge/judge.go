// Package judge turns snapshot files and pull requests on GitHub into Inputs,
// each with the policy that is to decide it. Start at [Opener] for the targets
// of a command line, and at [Remote] for GitHub alone.
package judge

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/sirupsen/logrus"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/workspace"
)

// Subject is a pull request, ready to be decided.
type Subject struct {
	Snapshot *inputs.Snapshot
	Input    *inputs.Input
	*Policy
	// Pull is nil for a snapshot file.
	Pull *github.Pull
}

// Opener opens targets. It reads each file that they share only once.
type Opener struct {
	Paths workspace.Paths
	// Reports are globs of report files to add to every target.
	Reports []string
	Stdin   io.Reader
	Connect Connect
	Log     logrus.FieldLogger

	policy  memo[struct{}, *Policy]
	reports memo[struct{}, []inputs.RawReport]
	stdin   memo[struct{}, *inputs.Snapshot]
	remote  memo[struct{}, *Remote]
	// GitHub asks that one token's requests do not run side by side.
	gathering sync.Mutex
}

// Source returns the local settings and policies, after those that they extend.
func (o *Opener) Source(ctx context.Context) (engine.Source, error) {
	source, err := o.Paths.Source()
	if err != nil {
		return source, err
	}
	return Extend(ctx, o.Connect, source)
}

// Engine returns the engine of the local settings and policies.
func (o *Opener) Engine(ctx context.Context) (*engine.Engine, error) {
	policy, err := o.localPolicy(ctx)
	if err != nil {
		return nil, err
	}
	return policy.Engine, nil
}

func (o *Opener) localPolicy(ctx context.Context) (*Policy, error) {
	return o.policy.get(struct{}{}, func() (*Policy, error) {
		source, err := o.Source(ctx)
		if err != nil {
			return nil, err
		}
		return load(source)
	})
}

// Remote returns the way to GitHub, with the local files as overrides.
func (o *Opener) Remote(ctx context.Context) (*Remote, error) {
	return o.remote.get(struct{}{}, func() (*Remote, error) {
		reports, err := o.readReports()
		if err != nil {
			return nil, err
		}
		client, err := o.Connect(ctx)
		if err != nil {
			return nil, err
		}
		return &Remote{Client: client, Log: o.Log, Override: o.Paths, Reports: reports}, nil
	})
}

func (o *Opener) readReports() ([]inputs.RawReport, error) {
	return o.reports.get(struct{}{}, func() ([]inputs.RawReport, error) { return workspace.ReadReports(o.Reports) })
}

// Open reads a snapshot file, standard input for "-", or else a pull request on GitHub.
func (o *Opener) Open(ctx context.Context, target string) (Subject, error) {
	if _, err := github.ParsePull(target); err == nil {
		if _, err := os.Stat(target); err != nil {
			return o.OpenRemote(ctx, target)
		}
	}
	go o.localPolicy(ctx) //nolint:errcheck // compiles while the snapshot is read; the call below reports the error
	snapshot, err := o.read(target)
	if err != nil {
		return Subject{}, err
	}
	reports, err := o.readReports()
	if err != nil {
		return Subject{}, shared{err}
	}
	policy, err := o.localPolicy(ctx)
	if err != nil {
		return Subject{}, shared{err}
	}
	snapshot = WithReports(snapshot, reports)
	return Subject{Snapshot: snapshot, Input: inputs.Build(snapshot, policy.Engine.InputOptions()), Policy: policy}, nil
}

// OpenRemote is Open for OWNER/REPO#N or a pull request's URL.
func (o *Opener) OpenRemote(ctx context.Context, target string) (Subject, error) {
	remote, err := o.Remote(ctx)
	if err != nil {
		return Subject{}, err
	}
	ref, err := remote.Client.ParsePull(target)
	if err != nil {
		return Subject{}, err
	}
	o.gathering.Lock()
	defer o.gathering.Unlock()
	return remote.Open(ctx, ref)
}

func (o *Opener) read(target string) (*inputs.Snapshot, error) {
	if target == "-" {
		return o.stdin.get(struct{}{}, func() (*inputs.Snapshot, error) { return workspace.ReadSnapshotFrom(o.Stdin) })
	}
	return workspace.ReadSnapshot(target)
}

// WithReports returns a copy of the snapshot with the reports added. One that
// names no commit describes the head.
func WithReports(snapshot *inputs.Snapshot, reports []inputs.RawReport) *inputs.Snapshot {
	added := *snapshot
	added.Reports = slices.Clone(added.Reports)
	for _, report := range reports {
		if report.SHA == "" {
			report.SHA = added.PullRequest.Head.SHA
		}
		added.Reports = append(added.Reports, report)
	}
	return &added
}
