package inputs

import "github.com/regate-dev/regate/internal/text"

func (b *builder) commits() {
	own := map[string]bool{}
	for _, raw := range b.snap.Commits {
		own[raw.SHA] = true
	}
	b.compareCount("commits", "commits", len(own), b.snap.PullRequest.Commits)
	if !own[b.in.PR.HeadSHA] {
		b.unknown("commits", "the head is not among the listed commits")
	}
	for _, raw := range b.snap.Commits {
		signed := raw.Commit.Verification.Verified
		byGitHub := signed && raw.Committer.Login == gitHubCommitter
		b.in.Commits = append(b.in.Commits, Commit{
			SHA: raw.SHA, Message: text.Clean(raw.Commit.Message),
			Author: raw.Author.Login, Committer: raw.Committer.Login,
			ByWriters: b.writer(raw.Author.Login) && (byGitHub || b.writer(raw.Committer.Login)),
			Signed:    signed, SignedByGitHub: byGitHub,
			Merge: len(raw.Parents) > 1,
			// A parent that is not one of the pull request's commits is on the base.
			UpdateBranch: byGitHub && len(raw.Parents) == 2 && !own[raw.Parents[1].SHA],
			CommittedAt:  raw.Commit.Committer.Date.UTC(),
		})
	}
}
