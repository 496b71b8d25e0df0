package regate.rules.pr.broken_policy_test

import data.regate.fixture
import data.regate.rules.pr.broken_policy

test_a_broken_policy_is_held if {
	broken_policy.hold == {"bad key"} with input as fixture.pull({"unknown": [{"what": "policy", "why": "bad key"}]})
}

test_other_gaps_pass if {
	count(broken_policy.hold) == 0 with input as fixture.pull({"unknown": [{"what": "files", "why": "cut off"}]})
}

test_missing_input_is_left_to_pr_incomplete if count(broken_policy.hold) == 0 with input as {}
