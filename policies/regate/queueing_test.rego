package regate_test

import data.regate.fixture

_queueing_warnings := {{"message": "a", "priority": -1, "alone": true}, {"message": "b", "priority": 3}}

test_the_highest_priority_counts if {
	decision := data.regate.decision with input as fixture.pull({}) with data.regate.rules.pr.command.warn as _queueing_warnings
	[decision.priority, decision.alone] == [3, true]
}

test_a_rule_that_only_warns_has_no_say if {
	decision := data.regate.decision with input as fixture.pull({})
		with data.regate.rules.pr.command.warn as _queueing_warnings
		with data.config.rules.warn as ["pr.command"]
	object.keys(decision) == {"verdict", "auto_merge", "findings"}
}
