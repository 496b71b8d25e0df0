package githubtest

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
)

// ActionsSettings are those under Settings > Actions. The zero value lets everything run.
type ActionsSettings struct {
	Off bool
	// Allowed is all unless it is local_only or selected.
	Allowed string
	MustPin bool
	// Disabled maps a workflow's path to a state such as disabled_inactivity.
	Disabled map[string]string
}

func (c *call) listWorkflows() reply {
	r := c.repo
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(r.git.files(r.git.tree(r.resolve("HEAD"))))), func(name string) bool {
		return path.Dir(name) != ".github/workflows"
	})
	return reply{http.StatusOK, object{"total_count": len(paths), "workflows": paginate(c, paths, func(name string) object {
		url := webURL + r.name.String() + "/actions/workflows/" + path.Base(name)
		return object{
			"id": slices.Index(paths, name) + 1, "node_id": "W_" + name, "name": name, "path": name,
			"state": cmp.Or(r.settings.Actions.Disabled[name], "active"), "url": url, "html_url": url, "badge_url": url + "/badge.svg",
			"created_at": stamp(c.now), "updated_at": stamp(c.now),
		}
	})}}
}

func (c *call) getActionsPermissions() reply {
	s := c.repo.settings.Actions
	return c.forAdmins(object{"enabled": !s.Off, "allowed_actions": cmp.Or(s.Allowed, "all"), "sha_pinning_required": s.MustPin})
}

func (c *call) getWorkflowPermissions() reply {
	return c.forAdmins(object{"default_workflow_permissions": "read", "can_approve_pull_request_reviews": c.repo.settings.ActionsCanApprove})
}

func (c *call) forAdmins(body object) reply {
	if c.token.grants == nil && c.repo.roles[c.token.login] != "admin" {
		return refuse(http.StatusForbidden, "Must have admin rights to Repository.")
	}
	return reply{http.StatusOK, body}
}

// viewerPermission is null for an App.
func (c *call) viewerPermission(r *Repo) any {
	if c.token.grants != nil {
		return nil
	}
	return enum(cmp.Or(r.baseRole(c.token.login), "read"))
}
