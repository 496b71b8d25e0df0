# METADATA
# title: A failing update stops being rebased
# description: |
#   Holds a trusted bot's failing pull request that was pushed 20 times in a day.
#   Renovate's gets the label stop-updating, so that CI stops running for it,
#   and is held for as long as it has that label and fails.
# custom:
#   remedy: Fix the failing check or close the pull request, and remove any stop-updating label.
package regate.rules.deps.churn

import data.regate.lib

hold contains {"message": sprintf("it was pushed %d times in a day, and still fails", [pushes]), "labels": _labels} if {
	input.pr.trusted_bot
	_failing
	pushes := count([push | some push in input.force_pushes; lib.age(push.pushed_at) <= _parked_for + lib.seconds("1d")])
	pushes >= 20
}

# Parking stops the pushes, so the day that counts is the one before it. Else
# the hold would lift a day later, and the pushes would start again.
default _parked_for := 0

_parked_for := lib.age(label.set_at) if {
	some label in input.labels
	label.name in _labels

	# The release that it waited for deserves another try.
	every blocker in input.blockers {
		blocker.released_in == ""
	}
}

default _labels := []

_labels := ["stop-updating"] if input.bot.format == "renovate"

_failing if {
	some check in lib.checks
	check.state == "failure"
}
