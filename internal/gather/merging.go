package gather

import (
	"context"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/policy"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/report"
)

// This file holds the steps for the facts that can keep regate from merging a
// pull request that may merge.

func (s *Session) addMerging(_ context.Context, c *Case) error {
	read := c.Pull
	c.edit().Account = read.Viewer
	c.edit().Merging = inputs.RawMerging{
		Methods: read.Methods, Behind: read.MergeState == "behind", BaseTip: read.BaseTip,
		MergeQueue: read.HasQueue, InMergeQueue: read.Queued, DeletesBranch: read.DeletesBranch, Below: numbers(read.Below),
	}
	return nil
}

func numbers(heads []github.Head) (numbers []int) {
	for _, head := range heads {
		numbers = append(numbers, head.Number)
	}
	return numbers
}

func (s *Session) addQueueEntry(ctx context.Context, c *Case) error {
	if !c.Settings.Queue.Enabled || c.Snapshot.PullRequest.State != "open" {
		return nil
	}
	stored, err := s.Queues(c.Pull.Ref.Repo).Last(ctx)
	if err != nil {
		return err
	}
	c.edit().Merging.Queue = stored.Entry(c.Pull.Ref.Number)
	return nil
}

// addSharedHead decides the other pull requests at the commit, since a status belongs to the commit.
func (s *Session) addSharedHead(ctx context.Context, c *Case) error {
	for _, number := range c.Pull.SharesHead {
		read, err := s.Client.Gather(ctx, pull.Ref{Repo: c.Pull.Ref.Repo, Number: number})
		if err != nil {
			return err
		}
		other, err := s.decide(ctx, read, &read.Snapshot, alone, c.reports)
		if err != nil {
			return err
		}
		if other.Input.PR.State == "open" {
			status, merging := report.Status(other.Decision), &c.edit().Merging
			merging.SharedHead = append(merging.SharedHead, inputs.SharedHead{Number: number, State: status.State, Description: status.Description})
		}
	}
	return nil
}

// wouldMerge reports whether regate would merge on the facts so far. A failure
// to decide is reported once all steps are done.
func (c *Case) wouldMerge(ctx context.Context) bool {
	return c.Decide(ctx) == nil && c.Decision.AutoMerge
}

// addHandMadeStack looks for the pull request whose branch is this one's base.
func (s *Session) addHandMadeStack(ctx context.Context, c *Case) error {
	pr, repo := c.input().PR, c.Pull.Ref.Repo
	if pr.BaseRef == pr.DefaultBranch || pr.TrustedBot || !c.wouldMerge(ctx) {
		return nil
	}
	below, err := s.Client.FindByBranch(ctx, repo, repo.Owner, pr.BaseRef)
	if len(below) > 0 {
		c.edit().Merging.Below = numbers(below)
	}
	return err
}

// addProposedPolicy compiles the settings and policies at the head. Compiling
// cannot be stopped, so it is done only for a change that regate is about to merge.
func (s *Session) addProposedPolicy(ctx context.Context, c *Case) error {
	if !policy.EditedBy(c.input()) || !c.wouldMerge(ctx) {
		return nil
	}
	source, err := policy.Proposed(ctx, s.Client.ReadConfig, c.Pull.Ref.Repo, c.Input.PR, c.Settings)
	if source, err = s.over(ctx, source, err); err == nil {
		_, err = s.Policies.Load(source)
	}
	if err == nil || pull.IsTransient(err) {
		return err
	}
	c.edit().Merging.PolicyError = err.Error()
	return nil
}
