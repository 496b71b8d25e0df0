package gather

import (
	"context"
	"slices"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/shown"
)

// addOwnJob names the Actions job that this is, which must not wait for itself.
func (s *Session) addOwnJob(_ context.Context, c *Case) error {
	for _, run := range c.Snapshot.CheckRuns {
		if run.ID != 0 && run.ID == s.CheckRunID {
			c.edit().OwnJob = inputs.RawJob{Workflow: run.Workflow, Name: run.Name, RunID: s.RunID}
		}
	}
	return nil
}

func (s *Session) addMemory(_ context.Context, c *Case) error {
	c.edit().Memory = shown.Memory(c.Snapshot)
	return nil
}

// addPatches fetches what GitHub left out of a bot's diff, and the lock files of
// which that shows too little. No other diff must be seen whole.
func (s *Session) addPatches(ctx context.Context, c *Case) error {
	if !c.Settings.TrustsBot(c.Snapshot.PullRequest.User.Login) {
		return nil
	}
	err := s.Client.FillPatches(ctx, c.editPull())
	if github.IsPermanentRefusal(err) {
		s.Log.Warn(err) // the update is then held as unverified
	} else if err != nil {
		return err
	}
	return s.Client.AddContents(ctx, c.Pull, inputs.WantedFiles(c.Snapshot, c.Settings.InputOptions()))
}

// addReports adds the artifacts and annotations that the settings name, and the caller's files.
func (s *Session) addReports(ctx context.Context, c *Case) (err error) {
	if globs := config.Strings(c.Settings.Reports.Artifacts); len(globs) > 0 {
		err = s.Client.AddArtifacts(ctx, c.editPull(), globs)
	}
	if globs := config.Strings(c.Settings.Reports.Annotations); len(globs) > 0 && err == nil {
		err = s.Client.AddAnnotations(ctx, c.editPull(), globs)
	}
	c.edit().Reports = slices.Concat(c.Snapshot.Reports, c.reports)
	return err
}

// addPushTime asks a fork when its head was pushed, if a command or a label is
// taken to have seen that head. The head's first check may be far older: its
// author can have had it checked in another pull request.
func (s *Session) addPushTime(ctx context.Context, c *Case) error {
	pr := c.input().PR
	seen := slices.ContainsFunc(c.Input.Commands, func(c inputs.Command) bool { return c.Current }) ||
		slices.ContainsFunc(c.Input.Labels, func(l inputs.Label) bool { return l.Current && l.By != pr.Author })
	fork, err := pull.ParseRepo(c.Snapshot.PullRequest.Head.Repo.FullName)
	if !pr.Fork || !seen || err != nil {
		return nil //nolint:nilerr // a fork that is gone has no name, and takes no more pushes
	}
	pushed, err := s.Client.PushedAt(ctx, fork, pr.HeadRef, pr.HeadSHA)
	if pull.IsTransient(err) {
		return err
	}
	// A private fork does not answer, and the first check must do.
	if pushed.After(pr.PushedAt) {
		c.edit().HeadSeenAt = pushed
	}
	return nil
}
