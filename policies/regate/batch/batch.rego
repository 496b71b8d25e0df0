# METADATA
# description: |
#   Judges a staging commit of the merge queue as checks.failed and checks.pending
#   judge a head, even where those are turned off. The Input has only the commit's
#   checks, the base's required checks, and the time of the push.
package regate.batch

import data.regate.lib

# METADATA
# description: The outcome is passed, failed, timed_out, no_ci, unreported or pending.
# entrypoint: true
result := _result("failed", _failures) if count(_failures) > 0

else := {"outcome": "passed"} if {
	input.unknown == []
	count(_waits) == 0
}

else := {"outcome": "no_ci", "why": sprintf("no check has started in %s", [data.config.queue.start_timeout])} if {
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

else := {
	"outcome": "timed_out",
	"why": sprintf("timed out after %s: %s", [data.config.queue.timeout, _why(_waits)]),
	"url": _first_url({check | some check in _holds.checks; check.state == "pending"}),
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

_failures contains failure if some failure in _holds.failed

_failures contains wait if {
	some wait in _waits
	wait.pending == false
}

_waits := _holds.pending

# A check in queue.head_only is neither required nor counted.
_holds := holds if {
	by_branch := [name | some name in input.required_checks; not _head_only(name)]
	settings := object.union(data.config.checks, {
		"required": [name | some name in data.config.checks.required; not _head_only(name)],
		"ignore": array.concat(data.config.checks.ignore, data.config.queue.head_only),
	})

	# regal ignore:with-outside-test-context
	holds := _as_for_a_head with input.required_checks as by_branch with data.config.checks as settings
}

_as_for_a_head := {
	"checks": lib.checks,
	"failed": data.regate.rules.checks.failed.hold,
	"pending": data.regate.rules.checks.pending.hold,
}

_head_only(name) if lib.matches_name(data.config.queue.head_only, name)
