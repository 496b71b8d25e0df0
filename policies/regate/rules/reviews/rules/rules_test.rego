package regate.rules.reviews.rules_test

import data.regate.fixture
import data.regate.rules.reviews.rules

_billing := {"paths": ["/billing"], "from": ["acme/payments", "auditor"]}

_change := {"files": [fixture.file("billing/invoice.go")], "groups": [{"name": "acme/payments", "members": ["Reviewer", "developer"]}]}

_hold(changes, rule) := holds if {
	holds := rules.hold with input as fixture.pull(fixture.but(_change, changes)) with data.config.reviews.rules as [rule]
}

_held(changes, rule) := fixture.messages(_hold(changes, rule))

_need := "the change to billing/invoice.go needs 1 approval from acme/payments, auditor and has 0"

test_it_says_whose_approval_is_missing if _held({"reviews": [fixture.review("maintainer", "approved")]}, _billing) == {_need}

test_a_member_or_a_named_person_will_do[login] if {
	some login in ["reviewer", "Auditor"]
	_held({"reviews": [fixture.review(login, "approved")]}, _billing) == set()
}

test_the_author_does_not_count if {
	held := _held({"reviews": [fixture.review("developer", "approved")]}, _billing)
	held == {concat("; ", [_need, "the approval by developer does not count, as they worked on it"])}
}

test_the_count if {
	two := fixture.but(_billing, {"count": 2})
	count(_held({"reviews": [fixture.approval]}, two)) == 1
	_held({"reviews": [fixture.approval, fixture.review("auditor", "approved")]}, two) == set()
}

test_other_paths_pass if _held({"files": [fixture.file("a.go")]}, _billing) == set()

test_a_file_that_is_moved_away_counts if {
	_held({"files": [fixture.but(fixture.file("a.go"), {"old_path": "billing/invoice.go", "status": "renamed"})]}, _billing) == {_need}
}

test_a_list_that_is_cut_off_may_hide_the_path if {
	count(_held({"files": [fixture.file("a.go")], "unknown": [{"what": "files", "why": "cut off"}]}, _billing)) == 1
}

test_no_paths_stand_for_all if _held({}, {"from": ["auditor"]}) == {"it needs 1 approval from auditor and has 0"}

test_an_unread_team_approves_nothing if {
	held := _held({"reviews": [fixture.approval], "groups": [], "unknown": [{"what": "teams", "why": "403"}]}, _billing)
	held == {replace(_need, " and has 0", ", and regate cannot read who is in acme/payments")}
}

test_another_unread_team_leaves_the_count if {
	_held({"unknown": [{"what": "teams", "why": "403"}]}, _billing) == {_need}
}

test_it_requests_reviews_if_asked_to if {
	asking := fixture.but(_billing, {"request": true})
	_hold({}, asking) == {{"message": _need, "reviewers": _billing.from}}
	_hold({"pr": {"draft": true}}, asking) == {{"message": _need, "reviewers": []}}
	_hold({}, _billing) == {{"message": _need, "reviewers": []}}
}

test_missing_input_is_held if count(rules.hold) == 1 with input as {} with data.config.reviews.rules as [{"from": ["auditor"]}]
