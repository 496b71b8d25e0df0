package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// ReviewRule is an entry of reviews.rules.
type ReviewRule struct {
	Paths   []glob        `json:"paths,omitzero" jsonschema:"The paths that it is for; any if left out."`
	From    []loginOrTeam `json:"from" jsonschema:"Whose approvals count: logins, and teams as org/team."`
	Count   size          `json:"count,omitzero" jsonschema:"How many of them must approve; 1 if left out."`
	Request bool          `json:"request,omitzero" jsonschema:"Request their reviews, once it is no draft."`
}

// Agents is the reviews.agents section.
type Agents struct {
	Required count   `json:"required" jsonschema:"How many approvals allow an agent's pull request, if that is more than reviews.required."`
	Except   []login `json:"except" jsonschema:"The Apps that are no coding agents, so that their assignees and co-authors can approve."`
}

// Waivers is the waivers section.
type Waivers struct {
	By    []loginOrTeam `json:"by" jsonschema:"The writers who may waive: logins, and teams as org/team. Any writer if empty."`
	Never []glob        `json:"never" jsonschema:"The ids of the rules that nobody can waive."`
	Own   bool          `json:"own" jsonschema:"Let an admin waive a rule on a pull request that they worked on."`
}

type loginOrTeam string

var loginOrTeamForm = regexp.MustCompile(`^[\w-]+(\[bot\]|/[\w.-]+)?$`)

func (l *loginOrTeam) check() error {
	*l = loginOrTeam(strings.TrimPrefix(string(*l), "@"))
	if !loginOrTeamForm.MatchString(string(*l)) {
		return errors.New("write one login, or a team as org/team with the name that its URL has")
	}
	return nil
}

func (l *loginOrTeam) isTeam() bool {
	return strings.Contains(string(*l), "/")
}

func (r *ReviewRule) check() error {
	switch {
	case r.Paths != nil && len(r.Paths) == 0:
		return errors.New("it has no paths; name some, or leave paths out for every change")
	case len(r.From) == 0:
		return errors.New("from names nobody; add a login or a team")
	case int(r.Count) > len(r.From) && !slices.ContainsFunc(r.From, func(name loginOrTeam) bool { return name.isTeam() }):
		return fmt.Errorf("it needs %d approvals, and from names only %d; lower count, or add people", r.Count, len(r.From))
	}
	return nil
}

// teams returns the teams that the settings name.
func (s *Settings) teams() (teams []string) {
	names := slices.Clone(s.Waivers.By)
	for _, rule := range s.Reviews.Rules {
		names = append(names, rule.From...)
	}
	for _, name := range names {
		if name.isTeam() {
			teams = append(teams, strings.ToLower(string(name)))
		}
	}
	slices.Sort(teams)
	return slices.Compact(teams)
}
