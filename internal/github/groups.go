package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/pull"
)

// membersToken is the remedy for a group that cannot be read.
const membersToken = "GITHUB_TOKEN cannot read members; use an App with the organisation permission `members: read`, or a personal token with `read:org`"

// membership is those of the people asked about who are in a group, or why that is not known.
type membership struct {
	members []string
	err     error
}

// AddGroups finds out which of the pull request's participants are in each team,
// as org/team, and each organisation. A group that cannot be read is listed as
// unknown, but one of optional is only left out.
//
// All teams together take one request for 100 pairs of team and person. An
// organisation takes one for each person.
func (c *Client) AddGroups(ctx context.Context, p *Pull, groups, optional []string) error {
	s := &p.Snapshot
	var teams []string
	found, logins := map[string]membership{}, participants(*s)
	if len(logins) == 0 {
		logins = []string{"ghost"} // to ask about somebody still shows whether the group can be read
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(groups, optional)))) {
		if strings.Contains(name, "/") {
			teams = append(teams, name)
		} else {
			found[name] = c.organizationMembers(ctx, name, logins)
		}
	}
	maps.Copy(found, c.teamMembers(ctx, teams, logins))

	var unread gaps
	for _, name := range slices.Sorted(maps.Keys(found)) {
		key, into := "organizations", &s.Organizations
		if slices.Contains(teams, name) {
			key, into = "teams", &s.Teams
		}
		switch err := found[name].err; {
		case err == nil:
			if *into == nil {
				*into = map[string][]string{}
			}
			(*into)[name] = append([]string{}, found[name].members...)
		case isFatal(err):
			return err
		case slices.Contains(groups, name):
			_ = unread.note(unreadableGroup(name, err), key)
		}
	}
	unread.apply(s)
	return nil
}

func unreadableGroup(name string, err error) error {
	if errors.Is(err, pull.ErrRefused) {
		answerOf(err).Remedy = membersToken
	}
	return fmt.Errorf("read the members of %s: %w", name, err)
}

// participants lists the people whom a rule can ask about.
func participants(s inputs.Snapshot) []string {
	users := slices.Concat(s.PullRequest.Assignees, s.PullRequest.RequestedReviewers)
	for _, commit := range s.Commits {
		users = append(users, inputs.RawUser{Login: commit.Commit.Verification.Signer})
		users = append(users, commit.CoAuthors...)
	}
	for _, event := range s.Timeline {
		users = append(users, event.Actor, event.Assignee, event.RequestedReviewer)
	}
	logins := people(s)
	for _, user := range users {
		if isPerson(user.Login) {
			logins = append(logins, user.Login)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(logins)))
}

// teamMembers searches each team for each login, so that a team's size costs
// nothing. The search covers nested teams.
func (c *Client) teamMembers(ctx context.Context, teams, logins []string) map[string]membership {
	var searches []memberSearch
	for _, team := range teams {
		for _, login := range logins {
			searches = append(searches, memberSearch{team, login})
		}
	}
	found := map[string]membership{}
	for batch := range slices.Chunk(searches, 100) {
		var fields strings.Builder
		for i, search := range batch {
			org, slug, _ := strings.Cut(search.team, "/")
			fmt.Fprintf(&fields, "s%d: organization(login: %s) { team(slug: %s) { id %s } }\n", i, literal(org), literal(slug), search.list().first(100))
		}
		var answer map[string]struct{ Team *teamNode }
		ps, err := c.post(ctx, asRead, "query Teams { "+fields.String()+" }", vars{}, &answer)
		for i, search := range batch {
			alias, result := fmt.Sprint("s", i), found[search.team]
			if result.err = cmp.Or(result.err, err, ps.under(alias).err()); result.err == nil {
				var member bool
				if member, result.err = c.hasMember(ctx, search, answer[alias].Team); member {
					result.members = append(result.members, search.login)
				}
			}
			found[search.team] = result
		}
	}
	return found
}

type memberSearch struct{ team, login string }

type teamNode struct {
	ID      string
	Members *page[actor]
}

func (s memberSearch) list() connection {
	return connection{"Team", "members", "membership: ALL, query: " + literal(s.login), "login"}
}

// hasMember looks for the very login, since GitHub also finds a part of a login or of a name.
func (c *Client) hasMember(ctx context.Context, search memberSearch, team *teamNode) (bool, error) {
	if team == nil {
		return false, &Error{Kind: pull.ErrNotFound, Message: "there is no such team, or the token cannot see it"}
	}
	has := func() bool {
		return team.Members != nil && slices.ContainsFunc(team.Members.Nodes, func(a actor) bool { return strings.EqualFold(a.Login, search.login) })
	}
	if has() {
		return true, nil
	}
	err := readRemaining(ctx, c, search.list(), team.ID, "", team.Members)
	return err == nil && has(), err
}

// organizationMembers asks for memberships. The list of members, and the check
// for one, would show only the public ones to a token that may not see all.
func (c *Client) organizationMembers(ctx context.Context, org string, logins []string) membership {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	// A 404 below means no member only if the organisation exists.
	group.Go(func() error {
		return c.query(ctx, "query Organization { organization(login: "+literal(org)+") { __typename } }", vars{}, &struct{}{})
	})
	members := make([]string, len(logins))
	for i, login := range logins {
		group.Go(func() error {
			found, err := result(c.api.Organizations.GetOrgMembership(ctx, login, org))
			switch {
			case answerOf(err).Status == http.StatusNotFound:
				return nil
			case err == nil && found.GetState() == "":
				return missing(nil, "the membership")
			case found.GetState() == "active": // pending is an invitation
				members[i] = login
			}
			return err
		})
	}
	err := group.Wait()
	return membership{slices.DeleteFunc(members, func(login string) bool { return login == "" }), err}
}
