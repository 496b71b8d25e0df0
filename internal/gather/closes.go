package gather

import (
	"context"
	"fmt"
	"slices"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/shown"
	"github.com/regate-dev/regate/internal/text"
)

// Close is a closed pull request with the label [own.ClosedLabel] or [own.HeldLabel].
type Close struct {
	Pull *github.Pull
	// Update is nil unless regate closed it, or its bot dropped it.
	Update *inputs.RawClose
	// Successor is the open pull request that was last seen to have its place.
	Successor int
}

// Closes reads a repository's closed pull requests with those labels. index is
// their numbers as some read of the repository gave them, or nil if unknown; for
// the same numbers they are read only once. With an error it returns those that it could read.
func (s *Session) Closes(ctx context.Context, repo pull.Repo, index []int) ([]Close, error) {
	if index != nil && len(index) == 0 {
		return nil, nil
	}
	return s.closed.get(fmt.Sprint(repo, index), func() ([]Close, error) { return s.readCloses(ctx, repo) })
}

func (s *Session) readCloses(ctx context.Context, repo pull.Repo) (closes []Close, listErr error) {
	pulls, listErr := s.Client.ClosedOutlines(ctx, repo)
	for _, read := range pulls {
		p, err := s.Policy(ctx, read.Config)
		if err != nil {
			return closes, err
		}
		input := inputs.Build(&read.Snapshot, p.Engine.InputOptions())
		if i := slices.IndexFunc(input.Unknown, hidesBlockers); i >= 0 {
			listErr = fmt.Errorf("%s: %s", read.Ref, input.Unknown[i].Why)
			continue
		}
		closes = append(closes, CloseOf(read, input))
	}
	return closes, listErr
}

// hidesBlockers reports whether, without this fact, a closed pull request could seem to have no blocker to hand on.
func hidesBlockers(fact inputs.Unknown) bool {
	return slices.Contains([]string{"pull_request", "labels", "comments", "reviews", "permissions", "timeline"}, fact.What)
}

// CloseOf describes a closed pull request. The blockers are those that stand
// now, since they can be lifted after the close. The updates are those
// remembered, since an outline shows no diff.
func CloseOf(read *github.Pull, input *inputs.Input) Close {
	closer, update := shown.ClosedBy(&read.Snapshot), input.AsClose()
	if !text.ContainsFold(input.PR.Labels, own.ClosedLabel) {
		update.Dropped = input.PR.TrustedBot && (closer.Login == input.PR.Author || closer.Type == "Bot")
		if update.Dropped {
			return Close{Pull: read, Update: &update}
		}
		return Close{Pull: read}
	}
	// Under another token, as in a maintainer's terminal, regate is known by its comment.
	comments := shown.CommentsBy(&read.Snapshot, closer.Login)
	trusted := closer.Type == "Bot" || pull.CanWrite(read.Snapshot.Permissions[closer.Login])
	byRegate := closer.Login == read.Viewer || trusted && len(comments) > 0
	// regate never closes what a person has reopened, so that close is another's, even under its own account.
	if input.PR.ReopenedBy != "" || !byRegate {
		return Close{Pull: read}
	}
	var memory inputs.RawMemory
	if len(comments) > 0 && !shown.EditedByAnother(comments[0]) {
		memory = own.Recall[inputs.RawMemory](comments[0].Body)
	}
	if memory.Waiting != nil && memory.Waiting.HeadSHA == update.HeadSHA {
		update.Updates = memory.Waiting.Updates
	}
	return Close{Pull: read, Update: &update, Successor: memory.Successor}
}

// addEarlierCloses adds the closed pull requests that a bot's could repeat.
func (s *Session) addEarlierCloses(ctx context.Context, c *Case) error {
	input, ref, index := c.input(), c.Pull.Ref, c.Pull.Closed
	if !input.PR.TrustedBot || input.PR.State == "merged" || (len(index) > 0 && index[0] >= ref.Number) {
		return nil
	}
	closes, err := s.Closes(ctx, ref.Repo, index)
	for _, closed := range closes {
		if closed.Update != nil && closed.Update.Number < ref.Number && closed.Update.RepeatedBy(input) {
			snapshot := c.edit()
			snapshot.EarlierCloses = append(snapshot.EarlierCloses, *closed.Update)
		}
	}
	if err != nil {
		why := "it may repeat an update that was closed for a blocker: " + err.Error()
		snapshot := c.edit()
		snapshot.Unknown = append(snapshot.Unknown, inputs.Unknown{What: "earlier_closes", Why: why})
	}
	return nil
}
