package regate.rules.rendered.privilege

import data.regate.lib

_gains contains [resource.title, sprintf("now grants its cluster-wide role to %s", [_subjects(resource)])] if {
	some resource in input.resources
	[resource.kind, resource.change] == ["ClusterRoleBinding", "modified"]
}

_gains contains [resource.title, sprintf("now grants %s to %s", [_broad_role(resource), _subjects(resource)])] if {
	some resource in input.resources
	resource.kind in {"RoleBinding", ""}
}

_gains contains [resource.title, sprintf("now grants the role %s", [field.after])] if {
	some resource in input.resources
	resource.change == "modified"
	resource.kind in {"ClusterRoleBinding", "RoleBinding", ""}
	some field in resource.fields
	field.after != ""
	_role_name(resource.kind, field)
	_is_broad(resource.kind, field.after)
}

_role_name(_, field) if field.path == ["roleRef", "name"]

_role_name(kind, field) if [kind != "", field.path, field.item] == [true, ["name"], ""]

_is_broad("ClusterRoleBinding", _) := true

# Kubernetes' own roles that can read secrets.
_is_broad(_, role) if role in {"admin", "cluster-admin", "edit"}

_broad_role(resource) := role if {
	role := _role(resource)
	_is_broad(resource.kind, role)
} else := "a role that is out of view" if not _role(resource)

_role(resource) := max({field.after |
	some field in array.concat(resource.fields, resource.unchanged)
	field.path == ["roleRef", "name"]
})

_subjects(resource) := lib.list(names) if {
	names := {_subject(field) |
		some field in resource.fields
		field.change != "removed"
		field.key in {"kind", "name", "namespace"}
		_in_subjects(resource.kind, field)
	}
	count(names) > 0
}

_subject(field) := sprintf("%s in the namespace %s", [field.item, field.after]) if {
	[field.key, field.change, field.item != ""] == ["namespace", "modified", true]
}

else := field.item if field.item != ""

else := sprintf("a subject with the %s %s", [field.key, field.after])

_in_subjects(_, field) if field.path[0] == "subjects"

# With its parent out of view, a subject is known by the dash before it or, in a binding, by its keys.
_in_subjects(kind, field) if [kind != "", field.rooted, count(field.path)] == [true, false, 1]

_in_subjects("", field) if [field.rooted, field.path, field.after in {"Group", "ServiceAccount", "User"}] == [false, ["kind"], true]
