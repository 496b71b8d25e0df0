package regate.rules.pr.label_test

import data.regate.fixture
import data.regate.rules.pr.label

test_a_blocking_label_is_held[name] if {
	some name in ["hold", "HOLD", "Do-Not-Merge", "do-not-merge/work-in-progress", "needs-rebase"]
	label.hold == {sprintf("it has the label %s", [name])} with input as fixture.pull({"pr": {"labels": ["bug", name]}})
}

test_other_labels_pass if count(label.hold) == 0 with input as fixture.pull({"pr": {"labels": ["threshold", "holding"]}})

test_missing_input_is_left_to_pr_incomplete if count(label.hold) == 0 with input as {}
