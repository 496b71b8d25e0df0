package regate.rules.pr.command_test

import data.regate.fixture
import data.regate.rules.pr.command

_warnings(commands) := messages if messages := fixture.messages(command.warn) with input as fixture.pull({"commands": commands})

test_an_unknown_command_is_answered if {
	_warnings([fixture.command("maintainer", "wave x y")]) == {"maintainer wrote /regate wave, which is no command"}
}

test_a_waiver_that_does_not_count_is_answered[why] if {
	some why, given in {
		"of no rule by maintainer does not count: it needs a rule and a reason": fixture.command("maintainer", "waive"),
		"of pr.draft by maintainer does not count: it needs a rule and a reason": fixture.command("maintainer", "waive pr.draft"),
		"of a.b by maintainer does not count: it is in somebody else's comment": _adopted,
		"of pr.draft by maintainer does not count: it was given for an earlier commit": _expired,
	}
	_warnings([given]) == {concat(" ", ["the waiver", why])}
}

test_the_remedy_is_not_to_repeat_what_was_refused[remedy] if {
	some remedy, given in {
		"Comment `/regate waive RULE REASON`.": fixture.command("maintainer", "waive pr.draft"),
		"Do what that rule asks: nobody can waive it.": fixture.command("maintainer", "waive reviews.rules ok"),
		"Have someone who may waive it comment `/regate waive RULE REASON`.": fixture.command("maintainer", "waive a.b ok"),
	}
	some warning in command.warn with input as fixture.pull({"commands": [given]})
		with data.config.waivers as {"never": ["reviews.*"], "by": ["lead"], "own": true}
	warning.remedy == remedy
}

test_a_renewed_waiver_passes if count(_warnings([_expired, fixture.command("maintainer", "waive pr.draft ok")])) == 0

test_missing_input_passes if count(command.warn) == 0 with input as {}

_expired := fixture.but(fixture.command("maintainer", "waive pr.draft ok"), {"current": false})

_adopted := fixture.but(fixture.command("maintainer", "waive a.b ok"), {"posted_by": "stranger"})
