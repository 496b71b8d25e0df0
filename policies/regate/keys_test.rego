package regate_test

test_a_value_that_cannot_mean_an_action_is_the_rules_own[keys] if {
	some keys in [
		{"method": "GET"},
		{"method": 1, "comment": ["a"], "update_branch": "yes"},
		{"reviewers": {"lead": "reviewer"}, "assignees": ["a", 1], "temporary_labels": "a"},
		{"dismiss_reviews": ["approved", "all"]},
	]
	stale := {"id": 1, "author": "a", "state": "approved", "current": false}
	object.keys(_asking({"reviews": [stale], "pr": {"behind_by": 1}}, keys)) == {"verdict", "auto_merge", "findings"}
}

test_labels_are_read_in_any_letter_case if {
	some finding in _asking({}, {"LABELS": ["a"]}).findings
	finding == {"rule": "team.mine", "effect": "warn", "message": "m", "labels": ["a"]}
}
