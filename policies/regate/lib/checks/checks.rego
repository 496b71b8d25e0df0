# METADATA
# description: Helpers for rules about checks.
package regate.lib.checks

import data.regate.lib

# METADATA
# description: The checks that count, which are all but those that checks.ignore names and nothing requires.
counted contains check if {
	some check in input.checks
	not _ignored(check)
}

# METADATA
# description: Whether some check matches the glob, and every one that does has succeeded.
passed(pattern) if {check.state | some check in input.checks; lib.matches_name([pattern], check.name)} == {"success"}

# METADATA
# description: A check's name as GitHub shows it, after its workflow's.
title(check) := sprintf("%s / %s", [check.workflow, check.name]) if {
	check.kind == "check_run"
	check.workflow != ""
} else := check.name

_ignored(check) if {
	some name in {check.name, check.workflow, title(check)}
	name != ""
	lib.matches_name(data.config.checks.ignore, name)
	not check.name in input.required_checks
	not lib.matches_name(data.config.checks.required, check.name)
}
