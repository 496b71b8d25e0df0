package regate.rules.deps.breaking_test

import data.regate.fixture
import data.regate.rules.deps.breaking

test_held[want] if {
	some want, changes in {
		"left-pad 1.3.0 → 2.0.0 is a major update": {},
		"left-pad 1.3.0 → 2.0.0 is a major update; the release notes announce breaking changes": {"notes_breaking": true},
		"left-pad 1.3.0 → 2.0.0 is a major update; the bot did not announce it, but package.json has it": {"announced": false},
		"left-pad 0.4.2 → 0.5.0 may break: before 1.0, even a small step can": {"from": "0.4.2", "to": "0.5.0", "type": "minor"},
		"left-pad 1.3.0 → 1.4.0-rc.1 may break: its suffix marks a pre-release or another build": {"to": "1.4.0-rc.1", "type": "minor"},
		"left-pad 1.3.0 → 1.2.0 is a downgrade": {"to": "1.2.0", "type": "downgrade", "breaking": false},
		"left-pad 1.3.0 → next is a change of unknown size": {"to": "next", "type": "unknown", "breaking": false},
		"left-pad <1.0 → <1.1 may break: it moves a version that is below 1.0, or a pre-release": {"from": "<1.0", "to": "<1.1", "type": "minor"},
		"left-pad 2.0.0 is a new dependency; the bot did not announce it, but package.json has it": {"from": "", "type": "unknown", "announced": false},
		"left-pad 1.3.0 → 2.0.0 is a digest, which could be any version; the bot did not announce it, but package.json has it": {
			"type": "digest",
			"announced": false,
		},
		"left-pad 1.3.0 → pad 2.0.0 is a replacement": {"replaced_by": "pad", "type": "replacement", "breaking": false},
	}
	breaking.hold == {want} with input as fixture.bot_pull([fixture.patch_update, fixture.but(fixture.major_update, changes)], {})
}

test_it_counts_those_past_twenty if {
	updates := [fixture.but(fixture.major_update, {"name": sprintf("p%d", [i])}) | some i in numbers.range(1, 22)]
	held := breaking.hold with input as fixture.bot_pull(updates, {})
	count(held) == 21
	"2 further updates may break too" in held
}

test_not_held[name] if {
	some name, changes in {
		"approved": {"reviews": [fixture.approval]},
		"person": {"pr": {"trusted_bot": false}},
		"digest": {"updates": [fixture.but(fixture.patch_update, {"type": "digest"})]},
	}
	count(breaking.hold) == 0 with input as fixture.bot_pull([fixture.major_update], changes)
}

test_the_settings_can_cover_it if {
	count(breaking.hold) == 0 with input as fixture.bot_pull([fixture.major_update], {})
		with data.config.deps.packages as [{"match": "left-pad", "auto_merge": ["major"]}]
}

test_missing_input_is_left_to_pr_incomplete if count(breaking.hold) == 0 with input as {}

test_a_feature_release_that_only_the_rendered_diff_shows if {
	image := {"name": "python", "ecosystem": "docker", "from": "3.12", "to": "3.14", "type": "minor", "manifest": ""}
	update := fixture.but(fixture.patch_update, object.union(image, {"announced": false, "direct": false}))
	some message in breaking.hold with input as fixture.bot_pull([update], {})
	startswith(message, "python 3.12 → 3.14 is a feature release")
	endswith(message, "but the rendered diff has it")
}
