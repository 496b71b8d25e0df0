// Package gather turns a pull request on GitHub into a whole Snapshot, and that
// into its Decision. Start at [Session.Decide]: every command, sweep and queue
// reaches a verdict through it. It only reads.
package gather

import (
	"context"
	"slices"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
)

// Case is a pull request with all that was made of it.
type Case struct {
	// Pull is what GitHub gave. It is nil for a snapshot from a file.
	Pull *github.Pull
	*policy.Policy
	// Snapshot is Pull's own, with what the steps have added, unless the case is an outline.
	Snapshot *inputs.Snapshot
	Input    *inputs.Input
	// Decision is zero until [Case.Decide] is called.
	Decision engine.Decision

	// reports are the report files that the caller gave.
	reports []inputs.RawReport
}

// FromSnapshot returns the undecided case of a snapshot, with report files added.
func FromSnapshot(snapshot *inputs.Snapshot, p *policy.Policy, reports []inputs.RawReport) *Case {
	c := newCase(new(*snapshot), p, reports)
	c.Snapshot.Reports = slices.Concat(c.Snapshot.Reports, c.reports)
	c.input()
	return c
}

// newCase takes a report file that names no commit to describe the head.
func newCase(snapshot *inputs.Snapshot, p *policy.Policy, reports []inputs.RawReport) *Case {
	c := &Case{Policy: p, Snapshot: snapshot, reports: slices.Clone(reports)}
	c.Snapshot.Unknown = slices.Clip(c.Snapshot.Unknown)
	for i := range c.reports {
		if c.reports[i].SHA == "" {
			c.reports[i].SHA = snapshot.PullRequest.Head.SHA
		}
	}
	return c
}

// Reports returns the report files that the caller gave, each naming its commit.
func (c *Case) Reports() []inputs.RawReport { return c.reports }

// Decide sets the Decision, unless the snapshot is as it was at the last call.
func (c *Case) Decide(ctx context.Context) (err error) {
	if c.Decision.Verdict == "" {
		c.Decision, err = c.Engine.Decide(ctx, c.input())
	}
	return err
}

// edit returns the snapshot for a step to add to, and drops what was derived from it.
func (c *Case) edit() *inputs.Snapshot {
	c.Input, c.Decision = nil, engine.Decision{}
	return c.Snapshot
}

// editPull is edit for a step in which the client adds to the snapshot.
func (c *Case) editPull() *github.Pull {
	c.edit()
	return c.Pull
}

// input returns the Input of the snapshot so far.
func (c *Case) input() *inputs.Input {
	if c.Input == nil {
		c.Input = inputs.Build(c.Snapshot, c.Engine.InputOptions())
	}
	return c.Input
}

// A scope says how much is gathered. Each has all the steps of the one before.
type scope int

const (
	// outline is what a sweep can afford for every pull request.
	outline scope = iota
	// alone is all that the pull request's own verdict rests on.
	alone
	// whole adds what can keep regate from merging it.
	whole
)

// step adds one kind of fact to a case.
type step struct {
	scope scope
	add   func(*Session, context.Context, *Case) error
}

// steps are in the order in which they build on each other.
func steps() []step {
	return []step{
		{outline, (*Session).addMerging},
		{outline, (*Session).addOwnJob},
		{alone, (*Session).addMemory},
		{alone, (*Session).addPatches},
		{alone, (*Session).addReports},
		{alone, (*Session).addPeople},
		{outline, (*Session).addQueueEntry},
		{alone, (*Session).addPushTime},
		{outline, (*Session).addEarlierCloses},
		{outline, (*Session).addUpstream},
		{outline, (*Session).addReleases},
		{whole, (*Session).addSharedHead},
		{whole, (*Session).addHandMadeStack},
		{whole, (*Session).addProposedPolicy},
	}
}

// Decide gathers all about a pull request, and decides it under the policy of its default branch.
func (s *Session) Decide(ctx context.Context, ref pull.Ref, reports []inputs.RawReport) (*Case, error) {
	read, err := s.Client.Gather(ctx, ref)
	if err != nil {
		return nil, err
	}
	return s.DecideRead(ctx, read, reports)
}

// DecideRead is Decide for a pull request that was read already, as among many.
// If only the deciding fails, it returns the case with the error.
func (s *Session) DecideRead(ctx context.Context, read *github.Pull, reports []inputs.RawReport) (*Case, error) {
	return s.decide(ctx, read, &read.Snapshot, whole, reports)
}

func (s *Session) decide(ctx context.Context, read *github.Pull, snapshot *inputs.Snapshot, scope scope, reports []inputs.RawReport) (*Case, error) {
	p, err := s.Policy(ctx, read.Config)
	if err != nil {
		return nil, err
	}
	c := newCase(snapshot, p, reports)
	c.Pull = read
	for _, step := range steps() {
		if step.scope > scope {
			continue
		}
		if err := step.add(s, ctx, c); err != nil {
			return nil, err
		}
	}
	return c, c.Decide(ctx)
}
