package regate

# A rule may give a finding keys of its own, and some of those have since become the keys of actions.
# Where the value cannot mean the action, the key is still the rule's own. The engine checks the rest.
_read_keys(element) := element if object.keys(element) - _common_keys == set()

else := object.union(
	{lower(key): element[key] | some key in _other_case(element)},
	object.remove(element, union({{"waiver", "obstacle"}, _other_case(element), _own_keys(element)})),
)

_common_keys := {"message", "remedy", "url", "file", "line", "auto", "pending", "quiet"}

# These two work in any letter case. The locks must see them in one.
_other_case(element) := {key |
	some key in (object.keys(element) - {"labels", "approve"})
	is_string(key)
	lower(key) in {"labels", "approve"}
}

_own_keys(element) := {key | some key in (object.keys(element) & _action_keys); not _means_action(key, element[key])}

_means_action("labels", _)

_means_action("update_branch", value) if is_boolean(value)

_means_action(key, value) if {
	key in {"comment", "method"}
	is_string(value)
}

_means_action(key, value) if {
	key in {"reviewers", "assignees", "remove_labels", "temporary_labels"}
	type_name(value) in {"array", "set"}
	every name in value {
		is_string(name)
	}
}

_means_action("dismiss_reviews", value) if {
	type_name(value) in {"array", "set"}
	{state | some state in value} - {"approved", "changes_requested"} == set()
}
