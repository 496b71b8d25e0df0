package policybot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
	"github.com/regate-dev/regate/internal/subset"
)

// levels are the permissions, highest first.
var levels = []string{"admin", "maintain", "write", "triage", "read"}

// actors are the people whom a rule or a predicate names.
type actors struct {
	users, teams, organizations []string
	// permissions has the lowest that is named, and all above it.
	permissions []string
}

func readActors(node *document.Node) actors {
	a := actors{users: node.Get("users").Texts(), teams: node.Get("teams").Texts(), organizations: node.Get("organizations").Texts()}
	for _, team := range node.Get("teams").Items() {
		if !strings.Contains(team.Text(), "/") {
			team.Fail("write the team %q as org/team", team.Text())
		}
	}
	count := 0
	for _, item := range node.Get("permissions").Items() {
		level := slices.Index(levels, strings.ToLower(item.Text()))
		if strings.EqualFold(item.Text(), "none") {
			level = len(levels) - 1 // policy-bot never counts someone with no permission
		} else if level < 0 {
			item.Fail("%q is no permission; use %s", item.Text(), joinOr(levels))
		}
		count = max(count, level+1)
	}
	if node.Get("admins").Bool() {
		count = max(count, 1)
	}
	if node.Get("write_collaborators").Bool() {
		count = max(count, 3)
	}
	a.permissions = levels[:count]
	return a
}

func (a actors) groups() []string { return slices.Concat(a.teams, a.organizations) }

func (a actors) empty() bool { return len(a.users)+len(a.groups())+len(a.permissions) == 0 }

func (a actors) words() string {
	names := slices.Concat(a.users, a.teams)
	for _, organization := range a.organizations {
		names = append(names, "the members of "+organization)
	}
	if len(a.permissions) > 0 {
		names = append(names, "those with "+a.permissions[len(a.permissions)-1]+" permission")
	}
	return joinOr(names)
}

// includes returns the expression for a login's being one of the actors. If that
// takes several, it is a call of a helper with the given name.
func (t *translator) includes(p *draft.Package, name string, a actors, login string) string {
	ways := func(login string) (ways []string) {
		if len(a.users) == 1 {
			ways = append(ways, login+" == "+draft.Quote(a.users[0]))
		} else if len(a.users) > 1 || a.empty() {
			ways = append(ways, login+" in "+draft.Set(a.users))
		}
		for _, group := range a.groups() {
			ways = append(ways, t.Member(login, group))
		}
		if len(a.permissions) > 0 {
			ways = append(ways, fmt.Sprintf("facts.has_permission(%s, %s)", login, draft.Set(a.permissions)))
		}
		return ways
	}
	if only := ways(login); len(only) == 1 {
		return only[0]
	}
	return p.Define(name, func(name string) string {
		var bodies []string
		for _, way := range ways("login") {
			if user, ok := strings.CutPrefix(way, "login == "); ok {
				bodies = append(bodies, name+"("+user+")")
			} else {
				bodies = append(bodies, draft.Definition(name+"(login)", way))
			}
		}
		return strings.Join(bodies, "\n\n")
	}) + "(" + login + ")"
}

// makeMember makes a login of a test one of the actors, if that needs no particular
// name, and returns the permission to give it.
func (a actors) makeMember(e *draft.Example, login string) (permission string, ok bool) {
	if groups := a.groups(); len(groups) > 0 {
		e.SetMember(groups[0], login, true)
		return "none", true
	}
	if len(a.permissions) > 0 {
		return a.permissions[len(a.permissions)-1], true
	}
	return "none", false
}

// person returns the nth of the actors for a test, under a name of this role unless they are listed by name.
func (a actors) person(e *draft.Example, role string, n int) (login, permission string) {
	login = fmt.Sprint(role, n+1)
	permission, ok := a.makeMember(e, login)
	if ok || len(a.users) == 0 {
		return login, permission
	}
	// The author comes last, since most rules do not let them approve.
	users := subset.Without(a.users, func(user string) bool { return user == e.Text("pr.author") })
	users = append(users, e.Text("pr.author"))
	return users[n%len(a.users)], permission
}

// arrangeAuthor makes a test's author one of the actors, or not.
func (a actors) arrangeAuthor(e *draft.Example, want bool) {
	if !want {
		e.Set("pr.author", "stranger")
		e.Set("pr.author_permission", "none")
		return
	}
	if permission, ok := a.makeMember(e, e.Text("pr.author")); !ok {
		e.Choose("pr.author", func(login string) bool { return slices.Contains(a.users, login) }, a.users...)
	} else if permission != "none" {
		e.Set("pr.author_permission", permission)
	}
}
