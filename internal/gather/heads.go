package gather

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/github"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/subset"
)

// addEarlierHeads reads the diffs that show whether a review or the label
// automerge saw this change, if keep is set, and whether somebody resolved a
// conflict when they merged the base.
func addEarlierHeads(ctx context.Context, client *github.Client, read *github.Pull, keep bool) error {
	s := &read.Snapshot
	var earlierHeads []string
	label, labelled := automergeLabel(s)
	labelled = labelled && keep && wasUpdated(s)
	if labelled {
		if err := client.AddPushes(ctx, read); err != nil {
			return err
		}
		earlierHeads = append(earlierHeads, s.HeadAt(label.CreatedAt))
	}
	if keep {
		earlierHeads = append(earlierHeads, reviewedHeads(s)...)
	}
	var commits []string
	add := func(shas ...string) {
		for _, sha := range shas {
			if !slices.Contains(commits, sha) {
				commits = append(commits, sha)
			}
		}
	}
	for _, sha := range earlierHeads {
		if mayHaveSameDiff(s, sha) {
			add(s.PullRequest.Head.SHA, sha)
		}
	}
	merges := subset.Where(s.Commits, func(commit inputs.RawCommit) bool {
		return len(commit.Parents) == 2 && commit.Committer.Login == "web-flow"
	})
	// Whoever resolved a conflict in a merge has contributed. The pull request's author has anyway.
	for _, merge := range merges {
		if merge.Author.Type != "Bot" && !strings.EqualFold(merge.Author.Login, s.PullRequest.User.Login) {
			add(merge.SHA, merge.Parents[0].SHA)
		}
	}
	// The label outlasts writers' pushes, and must outlast regate's own merges between those.
	for _, merge := range merges {
		if labelled && merge.Author.Type == "Bot" && s.HeadAt(label.CreatedAt) != s.PullRequest.Head.SHA {
			add(merge.SHA, merge.Parents[0].SHA)
		}
	}
	return client.AddDiffDigests(ctx, read, commits)
}

// automergeLabel returns the event that last set the label, if the pull request has it.
func automergeLabel(s *inputs.Snapshot) (inputs.RawEvent, bool) {
	isAutomerge := func(label inputs.RawLabel) bool { return strings.EqualFold(label.Name, "automerge") }
	for _, event := range slices.Backward(s.Timeline) {
		if event.Event == "labeled" && isAutomerge(event.Label) {
			return event, slices.ContainsFunc(s.PullRequest.Labels, isAutomerge)
		}
	}
	return inputs.RawEvent{}, false
}

// wasUpdated reports whether the branch has ever been rebased or had the base merged in.
func wasUpdated(s *inputs.Snapshot) bool {
	return slices.ContainsFunc(s.Commits, isMerge) ||
		slices.ContainsFunc(s.Timeline, func(event inputs.RawEvent) bool { return event.Event == "head_ref_force_pushed" })
}

func isMerge(commit inputs.RawCommit) bool { return len(commit.Parents) > 1 }

// reviewedHeads returns the commits of the standing approvals and requests for
// changes of writers and Apps. Anyone can review, and must not cost requests.
func reviewedHeads(s *inputs.Snapshot) []string {
	standing := map[string]string{}
	for _, review := range s.Reviews {
		login := review.User.Login
		switch {
		case own.Text(review.Body):
		case review.User.Type != "Bot" && !pull.CanWrite(s.Permissions[login]):
		case review.State == "APPROVED", review.State == "CHANGES_REQUESTED":
			standing[login] = review.CommitID
		case review.State == "DISMISSED":
			delete(standing, login)
		}
	}
	return slices.Sorted(maps.Values(standing))
}

// mayHaveSameDiff is false for the head itself, and for a commit that only ordinary commits have followed.
func mayHaveSameDiff(s *inputs.Snapshot, sha string) bool {
	if sha == "" || sha == s.PullRequest.Head.SHA {
		return false
	}
	i := slices.IndexFunc(s.Commits, func(commit inputs.RawCommit) bool { return commit.SHA == sha })
	return i < 0 || slices.ContainsFunc(s.Commits[i+1:], isMerge)
}
