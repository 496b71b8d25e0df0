package regate.rules.rendered.privilege

import data.regate.lib

_gains contains [resource.title, _right(resource.kind, grant)] if {
	some resource in input.resources
	some grant in resource.grants
}

_gains contains [resource.title, "is new, and its rules are out of view"] if {
	some resource in input.resources
	[resource.kind, resource.change, resource.shown] == ["Role", "added", "part"]
	resource.grants == []
}

_gains contains [resource.title, "now shares rules with other cluster-wide roles"] if {
	some resource in input.resources
	resource.change == "modified"
	resource.kind in {"ClusterRole", ""}
	some field in resource.fields
	not field.after in {"", "false"}
	_aggregates(field)
}

_aggregates(field) if "clusterRoleSelectors" in field.path

_aggregates(field) if contains(field.key, "/aggregate-to-")

_right(kind, grant) := concat("", ["can now ", _action(grant), " ", _objects(grant), _where(kind, grant)]) if _dangerous(grant)

else := sprintf("gains %s in a rule whose resources are not all in view, and may include secrets", [_verbs(grant)]) if {
	"resources" in grant.unseen
}

else := sprintf("gains %s in a rule whose verbs are not all in view", [lib.list(grant.resources)]) if {
	"verbs" in grant.unseen
	some name in grant.resources
	_verbs_matter(grant, name)
}

_dangerous(grant) if count(_sensitive(grant)) > 0

_dangerous(grant) if "*" in array.flatten([grant.api_groups, grant.verbs, grant.non_resource_urls])

_dangerous(grant) if {
	some verb in grant.verbs
	verb in {"bind", "escalate", "impersonate"}
}

_verbs_matter(grant, _) if grant.verbs == []

# bind, escalate and impersonate mean something for these alone.
_verbs_matter(_, name) if name in {"clusterroles", "groups", "roles", "serviceaccounts", "users"}

_sensitive(grant) := {name | some name in grant.resources; _is_sensitive(grant, name)}

_is_sensitive(_, name) if contains(name, "*")

# Each of these leads to a pod's secrets.
_is_sensitive(_, name) if name in {"nodes/proxy", "pods/attach", "pods/exec", "serviceaccounts/token"}

_is_sensitive(grant, "secrets") if "" in grant.api_groups

_is_sensitive(grant, "secrets") if "*" in grant.api_groups

_is_sensitive(grant, "secrets") if "api_groups" in grant.unseen

_action(grant) := "do anything to" if "*" in grant.verbs

else := "access" if grant.verbs == []

else := concat(" and ", {object.get(_actions, verb, verb) | some verb in grant.verbs})

_actions := {
	"get": "read", "list": "read", "watch": "read",
	"create": "write", "update": "write", "patch": "write", "delete": "delete", "deletecollection": "delete",
}

_objects(grant) := concat(" ", ["the URLs", lib.list(grant.non_resource_urls)]) if grant.non_resource_urls != []

else := concat("", ["every resource", _groups(grant)]) if "*" in grant.resources

else := concat("", [lib.list(_sensitive(grant)), _names(grant)]) if count(_sensitive(grant)) > 0

else := "resources (out of view)" if grant.resources == []

else := concat("", [lib.list(grant.resources), _names(grant), _groups(grant)])

_names(grant) := concat(" ", [" named", lib.list(grant.resource_names)]) if grant.resource_names != []

else := ""

_groups(grant) := " of every API group" if "*" in grant.api_groups

else := "" if grant.api_groups == []

else := concat(" ", [" of", lib.list({object.get({"": "the core API"}, group, group) | some group in grant.api_groups})])

_where(kind, grant) := " in every namespace" if [kind, grant.non_resource_urls] == ["ClusterRole", []]

else := ""

_verbs(grant) := "rights" if grant.verbs == []

else := lib.list(grant.verbs)
