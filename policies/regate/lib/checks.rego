package regate.lib

import data.regate.matching

# METADATA
# description: The checks that count, which are all but those that checks.ignore names and nothing requires.
checks contains check if {
	some check in input.checks
	not check in _ignored
}

# METADATA
# description: Whether some check matches the glob, and every one that does has succeeded.
passed(pattern) if {check.state | some check in named_checks([pattern])} == {"success"}

# METADATA
# description: The checks whose names, alone or after their workflow's, match any of the globs.
named_checks(globs) := [input.checks[i] | some i in sort(_positions(globs, ["name"]))]

# METADATA
# description: A check's name as GitHub shows it, after its workflow's.
check_title(check) := sprintf("%s / %s", [check.workflow, check.name]) if {
	check.kind == "check_run"
	check.workflow != ""
} else := check.name

# The positions of the checks whose title, or the text under one of the keys, matches any of the globs.
_positions(globs, keys) := {i |
	count(globs) > 0
	some pattern in matching.listed(globs)
	candidates := matching.candidates(pattern, _check_index)
	count(candidates) > 0
	expression := matching.name_pattern([pattern])
	some i in candidates
	check := input.checks[i]
	some name in ({check_title(check)} | ({value | some value in object.filter(check, keys)} - {""}))
	regex.match(expression, name)
}

_check_index := matching.index([text |
	some check in input.checks
	text := concat(" ", [object.get(check, "workflow", ""), "/", object.get(check, "name", ""), object.get(check, "app", "")])
])

_ignored contains check if {
	some i in _positions(data.config.checks.ignore, ["name", "workflow"])
	check := input.checks[i]
	not check.name in input.required_checks
	not check in _required_by_settings
}

_required_by_settings contains check if some check in named_checks(data.config.checks.required)
