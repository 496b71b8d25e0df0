package regate.rules.deps.safe_test

import data.regate.fixture
import data.regate.rules.deps.safe

test_a_patch_merges_by_itself if {
	want := {"message": "the diff holds only safe updates: left-pad 1.3.0 → 1.3.1", "auto": true}
	safe.allow == {want} with input as fixture.bot_pull([fixture.patch_update], {})
}

test_an_indirect_major_that_comes_along_does_not_count if {
	indirect := fixture.but(fixture.major_update, {"announced": false, "direct": false})
	count(safe.allow) == 1 with input as fixture.bot_pull([fixture.patch_update, indirect], {})
}

test_not_allowed[name] if {
	some name, updates in {
		"no updates": [],
		"none announced": [fixture.but(fixture.patch_update, {"announced": false})],
		"one major": [fixture.patch_update, fixture.major_update],
		"a hidden major": [fixture.patch_update, fixture.but(fixture.major_update, {"announced": false})],
		"a digest": [fixture.but(fixture.patch_update, {"type": "digest"})],
	}
	count(safe.allow) == 0 with input as fixture.bot_pull(updates, {})
}

test_it_must_be_verified if count(safe.allow) == 0 with input as fixture.bot_pull([fixture.patch_update], {"pr": {"fork": true}})

test_missing_input_allows_nothing if count(safe.allow) == 0 with input as {}
