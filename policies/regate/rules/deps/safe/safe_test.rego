package regate.rules.deps.safe_test

import data.regate.fixture
import data.regate.rules.deps.safe

test_a_patch_merges_by_itself if {
	want := {"message": "the diff holds only safe updates: left-pad 1.3.0 → 1.3.1", "auto": true}
	safe.allow == {want} with input as fixture.bot_pull([fixture.patch_update], {})
}

test_an_indirect_step_below_one_does_not_count if {
	indirect := fixture.but(fixture.major_update, {"type": "minor", "announced": false, "direct": false})
	count(safe.allow) == 1 with input as fixture.bot_pull([fixture.patch_update, indirect], {})
}

test_follow_bot[said] if {
	some said, allows in {"enabled": 1, "": 1, "disabled": 0, "unknown": 0}
	pull := fixture.bot_pull([fixture.patch_update], {"bot": {"automerge": said}})
	count(safe.allow) == 1 with input as pull
	count(safe.allow) == allows with input as pull with data.config.deps.follow_bot as true
	count(safe.warn) == 1 - allows with input as pull with data.config.deps.follow_bot as true
}

test_not_allowed[name] if {
	some name, updates in {
		"no updates": [],
		"none announced": [fixture.but(fixture.patch_update, {"announced": false})],
		"one major": [fixture.patch_update, fixture.major_update],
		"a hidden major": [fixture.patch_update, fixture.but(fixture.major_update, {"announced": false})],
		"an indirect major": [
			fixture.patch_update,
			fixture.but(fixture.major_update, {"announced": false, "direct": false}),
		],
		"an install script": [fixture.but(fixture.patch_update, {"install_scripts": ["install"]})],
		"a digest": [fixture.but(fixture.patch_update, {"type": "digest"})],
	}
	count(safe.allow) == 0 with input as fixture.bot_pull(updates, {})
}

test_it_must_be_verified if count(safe.allow) == 0 with input as fixture.bot_pull([fixture.patch_update], {"pr": {"fork": true}})

test_missing_input_allows_nothing if count(safe.allow) == 0 with input as {}

_warnings(updates, changes) := {finding.message | some finding in found} if {
	found := safe.warn with input as fixture.bot_pull(updates, changes)
}

test_it_names_the_setting_that_leaves_an_update_out if {
	pin := [fixture.but(fixture.patch_update, {"type": "pin"})]
	_warnings(pin, {}) == {"deps.auto_merge does not let pin updates merge by themselves: left-pad 1.3.0 → 1.3.1"}
	want := {"deps.packages does not let patch updates merge by themselves: left-pad 1.3.0 → 1.3.1"}
	_warnings([fixture.patch_update], {}) == want with data.config.deps.packages as [{"auto_merge": []}]
}

test_it_says_when_nothing_is_announced if _warnings([], {}) == {"the title and the description name no update that regate can read"}

test_it_warns_of_nothing_else if {
	count(_warnings([fixture.patch_update, fixture.major_update], {})) == 0
	count(_warnings([], {"reviews": [fixture.approval]})) == 0
	count(_warnings([], {"pr": {"trusted_bot": false}})) == 0
}
