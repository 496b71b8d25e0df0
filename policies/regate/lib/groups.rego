package regate.lib

import data.regate.matching

# METADATA
# description: |
#   Whether someone who takes part in the pull request is in a team, as org/team, or an organisation. Name the group
#   in the Rego or the settings. If it cannot be read, the pull request is held.
member(login, group) if {
	name := lower(trim_prefix(group, "@"))
	_check_read(name)
	lower(login) in _members[name]
}

# METADATA
# description: Whether a login is one of a list of logins and teams, or is in one of those teams.
among(login, names) if lower(login) in _logins(names)

# METADATA
# description: Those of lib.approvers who are among a list of logins and teams. The author and other contributors never are.
approvers_among(names) := {login |
	count(approvers) > 0
	logins := _logins(names)
	some login in approvers
	lower(login) in logins
}

# METADATA
# description: Whether at least n of a list of logins and teams approve.
approved_by(names, n) if count(approvers_among(names)) >= n

_logins(names) := union({_named_logins(lower(trim_prefix(name, "@"))) | some name in matching.listed(names)})

_named_logins(name) := {name} | _members[name] if {
	contains(name, "/")
	_check_read(name)
}

else := {name}

_members[group.name] := {lower(login) | some login in group.members} if some group in input.groups

_read_groups := object.keys(_members)

# A group whose name is computed was never read, and must not pass for an empty
# one. Rego cannot raise an error, so this has a builtin fail with the message.
_check_read(name) if name in _read_groups

else if {
	input.groups
	{fact.what | some fact in input.unknown} & {"teams", "organizations"} == set()
	to_number(sprintf("the group %s was not read; write its whole name in the rule or the settings", [name])) > 0
}
