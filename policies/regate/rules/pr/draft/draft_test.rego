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
