package gather

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/config"
)

// addPeople adds what it takes to tell whose word counts, and the costly facts
// that the policy reads. It makes no request for an ordinary pull request.
func (s *Session) addPeople(ctx context.Context, c *Case) error {
	client, pull, settings, options := s.Client, c.editPull(), c.Settings, c.Engine.InputOptions()
	if err := client.AddCoAuthors(ctx, pull, unresolvedCoAuthors(c.Snapshot, settings, options)); err != nil {
		return err
	}
	if err := addEarlierHeads(ctx, client, pull, settings.Reviews.KeepOnSameDiff); err != nil {
		return err
	}
	if slices.Contains(options.Reads, "checks.workflow_path") {
		if err := client.AddWorkflowPaths(ctx, pull); err != nil {
			return err
		}
	}
	// reviews.required names the code owners while GitHub wants a review.
	needsOwners := c.Snapshot.ReviewDecision == "REVIEW_REQUIRED" ||
		slices.Contains(options.Reads, "files.owners") || slices.Contains(options.Reads, "files.owner_logins")
	var owners []string
	if needsOwners && c.Snapshot.CodeOwners != "" {
		owners = owningTeams(c.input().Files)
	}
	return client.AddGroups(ctx, c.editPull(), options.Groups, owners)
}

const maxOwningTeams = 50

// owningTeams returns the first teams, as org/team in lower case, that own any of the files.
func owningTeams(files []inputs.File) []string {
	teams := map[string]bool{}
	for _, file := range files {
		for _, owner := range file.Owners {
			if strings.Contains(owner, "/") {
				teams[strings.ToLower(owner)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(teams))[:min(len(teams), maxOwningTeams)]
}

var coAuthorLine = regexp.MustCompile(`(?im)^[ \t]*co-authored-by:.*$`)

// unresolvedCoAuthors returns the commits whose co-authors matter and take GitHub
// to name. A no-reply address has the login in it, which does unless their groups are to be read.
func unresolvedCoAuthors(s *inputs.Snapshot, settings *config.Settings, options inputs.Options) (commits []string) {
	isAgent := func(user inputs.RawUser) bool {
		return (user.Type == "Bot" || user.Login == "Copilot") && !settings.TrustsBot(user.Login)
	}
	needsGitHub := func(line string) bool { return !strings.Contains(line, "@users.noreply.") || len(options.Groups) > 0 }
	all := isAgent(s.PullRequest.User) || slices.Contains(options.Reads, "commits.co_authors")
	for _, commit := range s.Commits {
		if (all || isAgent(commit.Author)) && slices.ContainsFunc(coAuthorLine.FindAllString(commit.Commit.Message, -1), needsGitHub) {
			commits = append(commits, commit.SHA)
		}
	}
	return commits
}
