package inputs

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/text"
)

// Trailer is a line such as "Signed-off-by: NAME <ADDRESS>" at the end of a commit's message.
type Trailer struct {
	Key   string `json:"key" jsonschema:"What stands before the colon, in lower case."`
	Value string `json:"value" jsonschema:"What stands after it."`
}

// maxTrailers bounds one commit's share of the Input, in which a trailer of five bytes becomes an object.
const maxTrailers = 1000

func (b *builder) commits() {
	listed := map[string]bool{}
	for _, raw := range b.snap.Commits {
		listed[raw.SHA] = true
	}
	b.compareCount("commits", "commits", len(listed), b.snap.PullRequest.Commits)
	if !listed[b.in.PR.HeadSHA] {
		b.addUnknown("commits", "the head is not among the listed commits")
	}
	for _, raw := range b.snap.Commits {
		commit := b.newCommit(raw)
		// A parent that is not one of the pull request's commits is on the base.
		if commit.SignedByGitHub && len(raw.Parents) == 2 && !listed[raw.Parents[1].SHA] {
			commit.UpdateBranch = !b.editedInMerge(raw)
			commit.SameDiff = b.sameDiff(raw.Parents[0].SHA, raw.SHA)
		}
		b.in.Commits = append(b.in.Commits, commit)
	}
}

func (b *builder) newCommit(raw RawCommit) Commit {
	signature, message := raw.Commit.Verification, text.Clean(raw.Commit.Message)
	byGitHub := signature.Verified && raw.Committer.Login == gitHubCommitter
	found := trailers(message)
	if len(found) > maxTrailers {
		b.addUnknown("commits", "the commit %.7s has more than %d trailers", raw.SHA, maxTrailers)
		found = found[:maxTrailers]
	}
	commit := Commit{
		SHA: raw.SHA, Message: message, Trailers: ListOf(found), CoAuthors: ListOf(coAuthors(raw, message)),
		Author: raw.Author.Login, AuthorBot: raw.Author.bot(), AuthorEmail: raw.Commit.Author.Email,
		Committer: raw.Committer.Login, CommitterEmail: raw.Commit.Committer.Email,
		ByWriters: b.isWriter(raw.Author.Login) && (byGitHub || b.isWriter(raw.Committer.Login)),
		Signed:    signature.Verified, SignedByGitHub: byGitHub,
		AuthorPermission: b.permission(raw.Author.Login), CommitterPermission: b.permission(raw.Committer.Login),
		Merge:       len(raw.Parents) > 1,
		CommittedAt: raw.Commit.Committer.Date.UTC(),
	}
	if signature.Verified {
		commit.Signer, commit.KeyID = signature.Signer, signature.KeyID
	}
	var parents []string
	for _, parent := range raw.Parents {
		parents = append(parents, parent.SHA)
	}
	commit.Parents = ListOf(parents)
	return commit
}

var (
	paragraphBreak = lazy.New(`\n\s*\n`)
	trailerKey     = lazy.New(`^[A-Za-z][A-Za-z0-9-]*$`)
	noReplyAddress = lazy.New(`(?i)^(?:\d+\+)?([^@]+)@users\.noreply\.`)
	plainLogin     = lazy.New(`^[\w-]+$`)
)

// trailers reads the last paragraphs that have such lines, since tools that add
// one often put a blank line before it. The subject is never one.
func trailers(message string) (found []Trailer) {
	for _, paragraph := range slices.Backward(paragraphBreak().Split(strings.TrimSpace(message), -1)[1:]) {
		before := len(found)
		for _, line := range slices.Backward(strings.Split(paragraph, "\n")) {
			key, rest, _ := strings.Cut(line, ":")
			if value := strings.TrimSpace(rest); value != "" && (rest[0] == ' ' || rest[0] == '\t') && trailerKey.Match(key) {
				found = append(found, Trailer{Key: strings.ToLower(key), Value: value})
			}
		}
		if len(found) == before {
			break
		}
	}
	slices.Reverse(found)
	return found
}

// coAuthors prefers the accounts that GitHub found. Without those, a no-reply
// address gives the login, and a name of one word is taken for one.
func coAuthors(raw RawCommit, message string) (logins []string) {
	for _, user := range raw.CoAuthors {
		logins = append(logins, user.login())
	}
	for line := range strings.Lines(message) {
		key, value, _ := strings.Cut(strings.TrimLeft(line, " \t"), ":")
		name, rest, _ := strings.Cut(value, "<")
		address, _, closed := strings.Cut(rest, ">")
		if !closed || !strings.EqualFold(key, "co-authored-by") {
			continue
		}
		if m := noReplyAddress.Groups(address); m != nil {
			logins = append(logins, m[1])
		} else if name = strings.TrimSpace(name); raw.CoAuthors == nil && plainLogin.Match(name) {
			logins = append(logins, name)
		}
	}
	slices.Sort(logins)
	return slices.Compact(logins)
}
