package regate.rules.pr.label_test

import data.regate.fixture
import data.regate.rules.pr.label

test_a_blocking_label_is_held[name] if {
	some name in [
		"hold", "HOLD", "Do-Not-Merge", "do-not-merge/work-in-progress", "needs-rebase", "do not merge", "DoNotMerge", "DO_NOT_MERGE",
		"don’t merge", "⛔ Do not merge!", ":no_entry: on hold", "status: do-not-merge", "DNM", "[dnm]", "no-merge", "status/blocked", "WIP",
		"blocked: upstream", "S-blocked-on-review", "do_not_land", "DO NOT SUBMIT", "hold-merge", "no-automerge", "ℹ️ on hold", "not ready",
	]
	label.hold == {sprintf("it has the label %s", [name])} with input as fixture.pull({"pr": {"labels": ["bug", name]}})
}

test_other_labels_pass[name] if {
	some name in ["threshold", "holding", "dnmasq", "regate/blocked", "regate/held", "unblocked", "no-merge-commits", "automerge", "wiping"]
	count(label.hold) == 0 with input as fixture.pull({"pr": {"labels": [name]}})
}

test_the_settings_add_labels if {
	count(label.hold) == 2 with input.pr.labels as ["Needs QA", "hold", "bug"] with data.config.stop.labels as ["needs *"]
}

test_missing_input_is_left_to_pr_incomplete if count(label.hold) == 0 with input as {}
