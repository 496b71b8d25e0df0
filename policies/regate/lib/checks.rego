package regate.lib

# METADATA
# description: The checks that count, which are all but those that checks.ignore names and nothing requires.
checks contains check if {
	some check in input.checks
	not _ignored(check)
}

# METADATA
# description: Whether some check matches the glob, and every one that does has succeeded.
passed(pattern) if {check.state | some check in input.checks; matches_name([pattern], check.name)} == {"success"}

# METADATA
# description: A check's name as GitHub shows it, after its workflow's.
check_title(check) := sprintf("%s / %s", [check.workflow, check.name]) if {
	check.kind == "check_run"
	check.workflow != ""
} else := check.name

_ignored(check) if {
	_ignore_list_names(check)
	not check.name in input.required_checks
	not matches_name(data.config.checks.required, check.name)
}

_ignore_list_names(check) if {
	some name in ({check.name, check.workflow, check_title(check)} - {""})
	matches_name(data.config.checks.ignore, name)
}
