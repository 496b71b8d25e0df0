// Package judge turns the targets of a command line into Inputs, each with the
// engine that is to decide it.
package judge

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/workspace"
)

// Subject is a pull request, ready to be decided.
type Subject struct {
	Snapshot *inputs.Snapshot
	Input    *inputs.Input
	Engine   *engine.Engine
}

// Opener opens targets. It reads each file that they share only once.
type Opener struct {
	paths   workspace.Paths
	reports func() ([]inputs.RawReport, error)
	stdin   func() (*inputs.Snapshot, error)

	load    sync.Once
	engine  *engine.Engine
	loadErr error
}

// NewOpener returns an Opener that adds the report files to every target.
func NewOpener(paths workspace.Paths, reportGlobs []string, stdin io.Reader) *Opener {
	return &Opener{
		paths:   paths,
		reports: sync.OnceValues(func() ([]inputs.RawReport, error) { return workspace.ReadReports(reportGlobs) }),
		stdin:   sync.OnceValues(func() (*inputs.Snapshot, error) { return workspace.ReadSnapshotFrom(stdin) }),
	}
}

// Source returns the local settings and policies.
func (o *Opener) Source(context.Context) (engine.Source, error) {
	return o.paths.Source()
}

// Engine returns the engine of the local settings and policies.
func (o *Opener) Engine(ctx context.Context) (*engine.Engine, error) {
	o.load.Do(func() {
		var source engine.Source
		if source, o.loadErr = o.Source(ctx); o.loadErr == nil {
			o.engine, o.loadErr = engine.Load(source)
		}
	})
	return o.engine, o.loadErr
}

// Open reads a snapshot file, or standard input for "-".
func (o *Opener) Open(ctx context.Context, target string) (Subject, error) {
	go o.Engine(ctx) //nolint:errcheck // compiles while the snapshot is read; the call below reports the error
	snapshot, err := o.read(target)
	if err != nil {
		return Subject{}, err
	}
	reports, err := o.reports()
	if err != nil {
		return Subject{}, shared{err}
	}
	policy, err := o.Engine(ctx)
	if err != nil {
		return Subject{}, shared{err}
	}
	snapshot = WithReports(snapshot, reports)
	return Subject{Snapshot: snapshot, Input: inputs.Build(snapshot, policy.InputOptions()), Engine: policy}, nil
}

func (o *Opener) read(target string) (*inputs.Snapshot, error) {
	if target == "-" {
		return o.stdin()
	}
	return workspace.ReadSnapshot(target)
}

// WithReports returns a copy of the snapshot with the reports added, as those of its head.
func WithReports(snapshot *inputs.Snapshot, reports []inputs.RawReport) *inputs.Snapshot {
	added := *snapshot
	added.Reports = slices.Clone(added.Reports)
	for _, report := range reports {
		report.SHA = added.PullRequest.Head.SHA
		added.Reports = append(added.Reports, report)
	}
	return &added
}
