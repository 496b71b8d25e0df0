package githubtest

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// This file serves what an App's user token can learn about its user.

func init() {
	routes = append(routes,
		route{"GET", "", "metadata: read", (*call).getRepository},
		route{"GET", "/user", "metadata: read", (*call).getUser},
		route{"GET", "/user/installations", "metadata: read", (*call).listUserInstallations},
		route{"GET", "/user/installations/{installation_id}/repositories", "metadata: read", (*call).listUserRepositories},
		route{"GET", "/user/memberships/orgs/{org}", "metadata: read", (*call).getOwnMembership},
		route{"GET", "/user/teams", "metadata: read", (*call).listUserTeams},
	)
}

// SetAdmins names the owners of the installation's organisation. It gives them no role in its repositories.
func (i *Installation) SetAdmins(logins ...string) {
	defer i.app.server.look()()
	i.admins = logins
}

func (c *call) withPermissions(r *Repo) object {
	o := repoJSON(r)
	o["permissions"] = object{"pull": true, "push": r.canWrite(c.token.login), "admin": r.roles[c.token.login] == "admin"}
	return o
}

func (c *call) getRepository() reply {
	o := withAll("network_count subscribers_count", 0, c.withPermissions(c.repo))
	o["has_discussions"] = false
	return reply{http.StatusOK, withAll("pushed_at created_at updated_at", stamp(c.now), o)}
}

func (c *call) getUser() reply {
	o := withAll("bio blog company email hireable location name", nil, userJSON(c.token.login))
	o["user_view_type"] = "public"
	withAll("followers following public_gists public_repos", 0, o)
	return reply{http.StatusOK, withAll("created_at updated_at", stamp(c.now), o)}
}

// withRole returns the installation's repositories in which the user has a role. A public one needs that too.
func (c *call) withRole(i *Installation) []*Repo {
	return slices.DeleteFunc(slices.Clone(i.repos), func(r *Repo) bool { return r.roles[c.token.login] == "" })
}

func (c *call) userInstallations() []*Installation {
	if c.token.userOf == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.token.userOf.installations), func(i *Installation) bool {
		return len(c.withRole(i)) == 0 && !slices.Contains(i.admins, c.token.login)
	})
}

func (c *call) listUserInstallations() reply {
	if c.token.userOf == nil {
		return refuse(http.StatusForbidden, "You must authenticate with an access token authorized to a GitHub App in order to list installations")
	}
	all := c.userInstallations()
	return reply{http.StatusOK, object{"total_count": len(all), "installations": paginate(c, all, installationJSON)}}
}

func (c *call) listUserRepositories() reply {
	for _, i := range c.userInstallations() {
		if i.ID == c.id("installation_id") {
			repos := c.withRole(i)
			return reply{http.StatusOK, object{"total_count": len(repos), "repositories": paginate(c, repos, c.withPermissions)}}
		}
	}
	return notFound()
}

func (c *call) organizationJSON(org string) object {
	return withURLs("repos events hooks issues members public_members avatar", object{"login": org, "id": userID(org), "node_id": "O_" + org, "description": nil})
}

func (c *call) getOwnMembership() reply {
	org, login := c.params["org"], c.token.login
	if !slices.ContainsFunc(c.userInstallations(), func(i *Installation) bool { return i.account == org && slices.Contains(i.admins, login) }) {
		c.params["username"] = login
		answer := c.getMembership()
		delete(c.params, "username")
		return answer
	}
	return reply{http.StatusOK, withURLs("organization", object{"state": "active", "role": "admin", "user": userJSON(login), "organization": c.organizationJSON(org)})}
}

func (c *call) listUserTeams() reply {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.teams)), func(name string) bool { return !slices.Contains(c.membersOf(name), c.token.login) })
	return reply{http.StatusOK, paginate(c, names, func(name string) object {
		org, slug, _ := strings.Cut(name, "/")
		organization := withURLs("html", c.organizationJSON(org))
		withAll("public_repos public_gists followers following", 0, organization)
		withAll("has_organization_projects has_repository_projects", false, organization)
		organization["type"], organization["archived_at"] = "Organization", nil
		return withAll("created_at updated_at", stamp(c.now), withURLs("members html repositories", object{
			"id": userID(name), "node_id": "T_" + name, "name": slug, "slug": slug, "description": nil, "permission": "pull", "type": "organization",
			"members_count": len(c.teams[name]), "repos_count": 0, "organization": withAll("created_at updated_at", stamp(c.now), organization),
		}))
	})}
}
