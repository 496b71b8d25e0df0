package regate.rules.pr.incomplete_test

import data.regate.fixture
import data.regate.rules.pr.incomplete

test_a_cut_off_list_is_held if {
	unknown := [{"what": "files", "why": "only 3000 of 3200 files are listed"}]
	incomplete.hold == {"only 3000 of 3200 files are listed"} with input as fixture.pull({"unknown": unknown})
}

test_a_missing_report_is_not_mended_by_splitting[what] if {
	some what in ["reports", "held_reports"]
	held := incomplete.hold with input as fixture.pull({"unknown": [{"what": what, "why": "lint.xml held it"}]})
	count(held) == 1
	some finding in held
	startswith(finding.remedy, "Run the job that makes the report again")
}

test_unknown_reviews_cannot_be_waived if {
	some finding in incomplete.hold with input as fixture.pull({"unknown": [{"what": "reviews", "why": "403"}]})
	finding.waivable == false
}

test_files_that_were_not_read_at_all_cannot_be_waived if {
	some finding in incomplete.hold with input as fixture.pull({"unknown": [{"what": "files", "why": "502"}], "files": []})
	finding.waivable == false
}

test_an_empty_change_is_held if {
	fixture.messages(incomplete.hold) == {"it changes no file"} with input as fixture.pull({"files": []})
}

test_a_broken_policy_has_its_own_rule if {
	count(incomplete.hold) == 0 with input as fixture.pull({"unknown": [{"what": "policy", "why": "bad"}]})
}

test_a_whole_pull_request_passes if count(incomplete.hold) == 0 with input as fixture.pull({})

test_missing_input_is_held if count(incomplete.hold) == 1 with input as {}

test_an_unread_team_can_be_waived_only_to_repair_the_policy[path] if {
	some path, waivable in {"a.go": false, ".github/regate.yml": true}
	some finding in incomplete.hold with input as fixture.pull({"files": [fixture.file(path)], "unknown": [{"what": "teams", "why": "403"}]})
	finding.waivable == waivable
}
