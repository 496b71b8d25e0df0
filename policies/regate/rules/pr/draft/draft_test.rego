package regate.rules.pr.draft_test

import data.regate.fixture
import data.regate.rules.pr.draft

test_a_draft_is_held if draft.hold == {"it is a draft"} with input as fixture.pull({"pr": {"draft": true}})

test_a_wip_title_is_held[title] if {
	some title in ["WIP: retry", "[wip] retry", "Retry (WIP)", "🚧 wip retry", "Draft: retry", "feat: WIP retry", "Retry - WIP", "Work in progress: x"]
	fixture.messages(draft.hold) == {"the title marks it as work in progress"} with input as fixture.pull({"pr": {"title": title}})
}

test_other_titles_pass[title] if {
	some title in ["Wipe the cache", "Draft the policy", "Swipe left"]
	count(draft.hold) == 0 with input as fixture.pull({"pr": {"title": title}})
}

test_missing_input_is_left_to_pr_incomplete if count(draft.hold) == 0 with input as {}

test_a_title_that_says_stop_is_held[title] if {
	some title in [
		"[DO NOT MERGE] Retry", "Do not merge: retry", "do-not-merge retry", "Retry (don't merge)", "Retry, do not merge", "DO_NOT_MERGE_retry",
		"Retry - please don’t merge yet", "fix: DO NOT MERGE retry", "DNM: retry", "[dnm] retry", "Retry DNM", "Retry - dnm", "[WIP/DNM] retry",
		"[HOLD] retry", "⛔ DoNotMerge retry", "[do not land] retry", "DO NOT SUBMIT: retry", "[BLOCKED] retry",
	]
	"the title says not to merge it" in fixture.messages(draft.hold) with input.pr.title as title
}

test_the_same_letters_in_a_title_pass[title] if {
	some title in [
		"fix: do not merge equal keys", "Bump dnm from 1.0 to 1.1", "DNM-12: retry",
		"Add DNMT3A", "Hold the lock longer", "Undo not merged rows", "Do not submit the form twice", "Retry blocked uploads",
	]
	count(draft.hold) == 0 with input.pr.title as title
}

test_the_settings_add_titles if {
	count(draft.hold) == 1 with input.pr.title as "Retry [Experiment]" with data.config.stop.titles as ["*[experiment]*"]
}
