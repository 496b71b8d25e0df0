package regate.waivers_test

import data.regate.fixture
import data.regate.waivers

_refusal(login, settings) := why if {
	command := fixture.but(fixture.command(login, "waive checks.failed the runner is down"), {"permission": "admin"})
	why := [refusal | refusal := waivers.refusal(command)] with data.config.waivers as object.union(data.config.waivers, settings)
		with input as fixture.pull({"groups": [{"name": "acme/leads", "members": ["lead"]}]})
}

test_by if {
	_refusal("lead", {"by": ["acme/leads"]}) == []
	_refusal("maintainer", {"by": ["acme/leads"]}) == ["only acme/leads can waive a rule"]
}

test_never if {
	_refusal("lead", {"never": ["lint.*"]}) == []
	_refusal("lead", {"never": ["checks.*"]}) == ["the setting waivers.never names that rule"]
}

test_own if {
	_refusal("developer", {}) == []
	_refusal("lead", {"own": false}) == []
	_refusal("developer", {"own": false}) == ["nobody can waive a rule on a pull request that they worked on"]
}
