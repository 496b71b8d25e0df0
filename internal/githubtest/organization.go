package githubtest

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// membersOf returns the members of a team and of its nested teams.
func (s *Server) membersOf(team string) (logins []string) {
	for _, member := range s.teams[team] {
		if strings.Contains(member, "/") {
			logins = append(logins, s.membersOf(member)...)
		} else {
			logins = append(logins, member)
		}
	}
	return logins
}

func (s *Server) hasOrganization(org string) bool {
	for name := range s.teams {
		if strings.HasPrefix(name, org+"/") {
			return true
		}
	}
	for _, r := range s.repos {
		if r.name.Owner == org && !r.settings.Personal {
			return true
		}
	}
	return false
}

func (c *call) organizationNode(args object) any {
	org := str(args["login"])
	if !c.hasOrganization(org) {
		return unresolved("an Organization with the login of '%s'", org)
	}
	return object{
		"__typename": "Organization",
		"team":       c.guard(nil, "members: read", func(args object) any { return c.teamNode(org + "/" + str(args["slug"])) }),
	}
}

func (c *call) teamNode(name string) object {
	if _, exists := c.teams[name]; !exists {
		return nil
	}
	c.nodes["T_"+name] = func(c *call) object { return c.teamNode(name) }
	return object{"__typename": "Team", "id": "T_" + name, "members": func(args object) any {
		// The query matches a part of a login.
		found := slices.DeleteFunc(c.membersOf(name), func(login string) bool {
			return !strings.Contains(strings.ToLower(login), strings.ToLower(str(args["query"])))
		})
		return window(args, found, position, actorNode)
	}}
}

func (c *call) getMembership() reply {
	org, login := c.params["org"], c.params["username"]
	for name := range c.teams {
		if strings.HasPrefix(name, org+"/") && slices.Contains(c.membersOf(name), login) {
			return reply{http.StatusOK, withURLs("organization", object{
				"state": "active", "role": "member", "user": userJSON(login),
				"organization": withURLs("repos events hooks issues members public_members avatar",
					object{"login": org, "id": userID(org), "node_id": "O_" + org, "description": nil}),
			})}
		}
	}
	return notFound()
}

// Account makes login the owner of a private address.
func (s *Server) Account(login, address string) {
	defer s.look()()
	s.accounts[address] = login
}

var coAuthor = regexp.MustCompile(`(?m)^Co-authored-by: .*<(.*)>$`)

// authorsOf returns a commit's author, then its co-authors.
func (s *Server) authorsOf(one *commit) []object {
	authors := []object{{"email": address(one.author), "user": object{"login": one.author}}}
	for _, line := range coAuthor.FindAllStringSubmatch(one.message, -1) {
		author := object{"email": line[1], "user": nil}
		if login := s.accounts[line[1]]; login != "" {
			author["user"] = object{"login": login}
		}
		authors = append(authors, author)
	}
	return authors
}
