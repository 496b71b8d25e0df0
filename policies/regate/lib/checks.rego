package regate.lib

# METADATA
# description: The checks that count, which are all but those that checks.ignore names and nothing requires.
checks contains check if {
	some check in input.checks
	not _ignored(check)
}

# METADATA
# description: Whether some check matches the glob, and every one that does has succeeded.
passed(pattern) if {check.state | some check in named_checks([pattern])} == {"success"}

# METADATA
# description: The checks whose names, alone or after their workflow's, match any of the globs.
named_checks(globs) := [check |
	count(globs) > 0
	pattern := _name_pattern(globs)
	some check in input.checks
	true in {regex.match(pattern, check.name), regex.match(pattern, check_title(check))}
]

# METADATA
# description: A check's name as GitHub shows it, after its workflow's.
check_title(check) := sprintf("%s / %s", [check.workflow, check.name]) if {
	check.kind == "check_run"
	check.workflow != ""
} else := check.name

_ignored(check) if {
	_ignore_list_names(check)
	not check.name in input.required_checks
	not check in _required_by_settings
}

_ignore_list_names(check) if {
	some name in ({check.name, check.workflow, check_title(check)} - {""})
	matches_name(data.config.checks.ignore, name)
}

_required_by_settings contains check if some check in named_checks(data.config.checks.required)
