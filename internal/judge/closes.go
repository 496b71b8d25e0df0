package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/text"
)

// Memory is the part of the memory in regate's comment that other pull requests read.
type Memory struct {
	// Waiting is set while the pull request is closed or parked for a blocker.
	Waiting *inputs.RawClose `json:"waiting,omitzero"`
	// Successor is the open pull request that has taken a closed one's place.
	Successor int `json:"successor,omitzero"`
}

// Close is a closed pull request with the label [own.ClosedLabel] or [own.HeldLabel].
type Close struct {
	Pull *github.Pull
	// Update is nil unless regate closed it, or its bot dropped it.
	Update *inputs.RawClose
	// Successor is that of its Memory.
	Successor int
}

// Closes reads a repository's closed pull requests with the label, once for
// each value of index, which is the Closed of any of its pull requests, or nil.
// With an error it returns those that it could read.
func (r *Remote) Closes(ctx context.Context, repo github.Repo, index []int) ([]Close, error) {
	if index != nil && len(index) == 0 {
		return nil, nil
	}
	closes, err := r.closed.get(fmt.Sprint(repo, index), func() ([]Close, error) { return r.readCloses(ctx, repo) })
	if index == nil && len(closes) > 0 {
		// They will ask for each other under their own index.
		return r.closed.get(fmt.Sprint(repo, closes[0].Pull.Closed), func() ([]Close, error) { return closes, err })
	}
	return closes, err
}

func (r *Remote) readCloses(ctx context.Context, repo github.Repo) (closes []Close, listErr error) {
	pulls, listErr := r.Client.ClosedOutlines(ctx, repo)
	for _, pull := range pulls {
		policy, err := r.Policy(ctx, pull.Config)
		if err != nil {
			return closes, err
		}
		input := inputs.Build(&pull.Snapshot, policy.Engine.InputOptions())
		if i := slices.IndexFunc(input.Unknown, hidesBlockers); i >= 0 {
			listErr = fmt.Errorf("%s: %s", pull.Ref, input.Unknown[i].Why)
			continue
		}
		closes = append(closes, CloseOf(pull, input))
	}
	return closes, listErr
}

func hidesBlockers(fact inputs.Unknown) bool {
	return slices.Contains([]string{"pull_request", "comments", "reviews", "permissions", "timeline"}, fact.What)
}

// CloseOf describes a closed pull request. The blockers are those that stand
// now, since they can be lifted after the close. The updates are those
// remembered, since an outline shows no diff.
func CloseOf(pull *github.Pull, input *inputs.Input) Close {
	closer := github.ClosedBy(&pull.Snapshot)
	update := input.AsClose()
	if !slices.ContainsFunc(input.PR.Labels, func(l string) bool { return strings.EqualFold(l, own.ClosedLabel) }) {
		if update.Dropped = input.PR.TrustedBot && (closer.Login == input.PR.Author || closer.Type == "Bot"); update.Dropped {
			return Close{Pull: pull, Update: &update}
		}
		return Close{Pull: pull}
	}
	i := slices.IndexFunc(pull.Snapshot.Comments, func(c inputs.RawComment) bool { return c.User.Login == closer.Login && own.Text(c.Body) })
	// Under another token, as in a maintainer's terminal, regate is known by its comment.
	trusted := closer.Type == "Bot" || slices.Contains([]string{"admin", "maintain", "write"}, pull.Snapshot.Permissions[closer.Login])
	// regate never closes what a person has reopened, so that close is another's, even under its own account.
	if input.PR.ReopenedBy != "" || closer.Login != pull.Viewer && (i < 0 || !trusted) {
		return Close{Pull: pull}
	}
	var memory Memory
	if comments := pull.Snapshot.Comments; i >= 0 && cmp.Or(comments[i].EditedBy, closer.Login) == closer.Login {
		memory = own.Recall[Memory](text.Clean(comments[i].Body))
	}
	if memory.Waiting != nil && memory.Waiting.HeadSHA == update.HeadSHA {
		update.Updates = memory.Waiting.Updates
	}
	return Close{Pull: pull, Update: &update, Successor: memory.Successor}
}

// addCloses fills the snapshot's EarlierCloses where the pull request could
// repeat one of them, and reports whether the snapshot has changed.
func (r *Remote) addCloses(ctx context.Context, pull *github.Pull, snapshot *inputs.Snapshot, input *inputs.Input) bool {
	if !input.PR.TrustedBot || input.PR.State == "merged" || (len(pull.Closed) > 0 && pull.Closed[0] >= pull.Ref.Number) {
		return false
	}
	closes, err := r.Closes(ctx, pull.Ref.Repo, pull.Closed)
	for _, closed := range closes {
		if closed.Update != nil && closed.Update.Number < pull.Ref.Number && closed.Update.RepeatedBy(input) {
			snapshot.EarlierCloses = append(snapshot.EarlierCloses, *closed.Update)
		}
	}
	if err != nil {
		why := "it may repeat an update that was closed for a blocker: " + err.Error()
		snapshot.Unknown = append(slices.Clone(snapshot.Unknown), inputs.Unknown{What: "earlier_closes", Why: why})
	}
	return err != nil || len(snapshot.EarlierCloses) > 0
}
