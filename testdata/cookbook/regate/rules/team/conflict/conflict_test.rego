package regate.rules.team.conflict_test

import data.regate.rules.team.conflict

test_a_conflict_is_labelled if {
	some finding in conflict.warn with input as {"pr": {"mergeability": "conflicting", "base_ref": "main"}}
	finding.temporary_labels == ["conflict"]
}

test_no_conflict_is_not if count(conflict.warn) == 0 with input as {"pr": {"mergeability": "mergeable", "base_ref": "main"}}
