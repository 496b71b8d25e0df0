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

test_without_the_shared_policy_only_a_repair_can_be_waived[path] if {
	some path, waivable in {"a.go": false, ".github/regate.yml": true}
	pull := fixture.pull({"files": [fixture.file(path)], "unknown": [{"what": "policy", "why": "404"}]})
	some finding in broken_policy.hold with input as pull with data.regate.locks.protected_rules_missing as true
	is_string(finding) == waivable
}
