package regate.rules.pr.conflict_test

import data.regate.fixture
import data.regate.rules.pr.conflict

test_a_conflict_is_held if {
	conflict.hold == {"it conflicts with main"} with input as fixture.pull({"pr": {"mergeability": "conflicting"}})
}

test_unknown_mergeability_is_pending if {
	some finding in conflict.hold with input as fixture.pull({"pr": {"mergeability": "unknown"}})
	finding.pending
}

test_a_clean_merge_passes if count(conflict.hold) == 0 with input as fixture.pull({})

test_missing_input_is_held if count(conflict.hold) == 1 with input as {}

test_a_merged_one_passes if {
	count(conflict.hold) == 0 with input as fixture.pull({"pr": {"state": "merged", "mergeability": "unknown"}})
}

test_a_closed_one_is_not_told_to_wait if {
	held := fixture.messages(conflict.hold) with input as fixture.pull({"pr": {"state": "closed", "mergeability": "unknown"}})
	held == {"it is closed, so GitHub does not say whether it merges cleanly"}
}
