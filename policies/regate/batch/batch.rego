# METADATA
# description: |
#   Judges a staging commit of the merge queue as checks.failed and checks.pending
#   judge a head, even where those are turned off. The Input has only the commit's
#   checks, the base's required checks, and the time of the push.
package regate.batch

import data.regate.lib

# METADATA
# description: The checks that succeeded on the members' heads. The engine puts them here.
default head_checks := []

# METADATA
# description: The outcome is passed, failed, cancelled, timed_out, no_ci, unreported or pending.
# entrypoint: true
result := _result("cancelled", _holds.failed) if {
	count(_holds.failed) > 0
	{check.conclusion | some check in _holds.checks; check.state == "failure"} == {"cancelled"}
}

else := _result("failed", _holds.failed) if count(_holds.failed) > 0

else := {"outcome": "passed"} if {
	input.unknown == []
	count(_waits) == 0
}

# regal ignore:default-over-else
else := _undecided

_undecided := {"outcome": "no_ci", "why": sprintf("no check has started in %s", [data.config.queue.start_timeout])} if {
	_holds.checks == set()
	_older_than(data.config.queue.start_timeout)
}

# regal ignore:default-over-else
else := {"outcome": "unreported"} if _holds.checks == set()

# Only checks.settle is left, and no event will mark its end.
else := {"outcome": "pending", "until": max({wait.until | some wait in _waits})} if {
	input.unknown == []
	every wait in _waits {
		wait.until
	}
}

# Nothing is running, so what is missing is not coming. That is no member's fault, nor the base's.
else := {"outcome": "no_ci", "why": _why(_waits)} if {
	input.unknown == []
	_unfinished == set()
	_older_than(data.config.queue.start_timeout)
}

else := {
	"outcome": "timed_out",
	"why": sprintf("timed out after %s: %s", [data.config.queue.timeout, _why(_waits)]),
	"url": _first_url(_unfinished),
} if {
	input.unknown == []
	_older_than(data.config.queue.timeout)
}

else := _result("pending", _waits | {fact.why | some fact in input.unknown})

_result(outcome, elements) := {"outcome": outcome, "why": _why(elements), "url": _first_url(elements)}

_first_url(elements) := array.concat([element.url | some element in elements; element.url != ""], [""])[0]

_why(elements) := concat("; ", {_message(element) | some element in elements})

_message(element) := element if is_string(element)

else := element.message

_older_than(duration) if lib.age(input.pr.pushed_at) >= lib.seconds(duration)

_unfinished contains check if {
	some check in _holds.checks
	check.state == "pending"
}

_waits := _holds.pending | _not_run

# Else a preview site's green status would pass a batch on which the tests never ran.
_not_run contains sprintf("%s passed on a pull request, but has not run for the batch", [lib.list(names)]) if {
	names := {check.name | some check in _holds.heads; _must_run(check)} - _run
	count(names) > 0
}

_run contains check.name if {
	some check in _holds.checks
	check.kind != "workflow_run"
	check.state != "skipped"
}

# With no check required, only the heads show which ones matter.
_must_run(check) if {
	check.kind in {"check_run", "status"}
	_by_branch == []
	_by_settings == []
}

# checks.pending lets a check that the branch rules require be skipped.
_must_run(check) if {
	check.name in _by_branch
	check.name in _reported
}

_reported contains check.name if some check in _holds.checks

_by_branch := [name | some name in input.required_checks; not _head_only(name)]

_by_settings := [name | some name in data.config.checks.required; lower(name) != "regate"; not _head_only(name)]

# A check in queue.head_only is neither required nor counted.
_holds := holds if {
	settings := object.union(data.config.checks, {
		"required": _by_settings,
		"ignore": array.concat(data.config.checks.ignore, data.config.queue.head_only),
	})

	# regal ignore:with-outside-test-context
	holds := _as_for_a_head with input.required_checks as _by_branch with data.config.checks as settings
}

_heads := checks if {
	# regal ignore:with-outside-test-context
	checks := lib.checks with input.checks as head_checks
}

_as_for_a_head := {
	"checks": lib.checks,
	"heads": _heads,
	"failed": data.regate.rules.checks.failed.hold,
	"pending": data.regate.rules.checks.pending.hold,
}

_head_only(name) if lib.matches_name(data.config.queue.head_only, name)
