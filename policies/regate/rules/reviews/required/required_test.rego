package regate.rules.reviews.required_test

import data.regate.fixture
import data.regate.rules.reviews.required

_held(changes) := messages if messages := fixture.messages(required.hold) with input as fixture.pull(changes)

test_it_names_code_owners_and_requested_reviewers if {
	file := fixture.but(fixture.file("db/a.sql"), {"owners": ["acme/data", "developer"], "owner_logins": ["developer"]})
	changes := {"files": [file], "pr": {"requested_reviewers": ["acme/data", "reviewer"]}}
	_held(changes) == {"it needs 1 approval and has 0; code owners: acme/data; requested: reviewer"}
}

test_it_names_the_labels if {
	_held({}) == {"it needs 1 approval and has 0, or the labels lgtm, set since the last push"} with data.config.reviews.labels as ["lgtm"]
}

test_it_says_why_an_approval_does_not_count[why] if {
	some why, review in {
		"reviewer is of an earlier change": fixture.but(fixture.approval, {"current": false}),
		"reviewer does not count without write permission": fixture.but(fixture.approval, {"permission": "none"}),
		"developer does not count, as they worked on it": fixture.review("developer", "approved"),
	}
	_held({"reviews": [review]}) == {concat(" ", ["it needs 1 approval and has 0; the approval by", why])}
}

test_it_says_why_a_label_does_not_count[why] if {
	some why, label in {
		"nobody known, does not count without write permission": fixture.but(fixture.label("lgtm", ""), {"permission": "none"}),
		"developer, does not count, as they worked on it": fixture.label("lgtm", "developer"),
		"reviewer, is older than the head": fixture.but(fixture.label("lgtm", "reviewer"), {"current": false}),
	}
	some message in _held({"labels": [label]}) with data.config.reviews.labels as ["lgtm"]
	endswith(message, concat(" ", ["; the label lgtm, set by", why]))
}

test_github_can_want_a_review_of_an_allowed_one if {
	file := fixture.but(fixture.file("a.go"), {"owners": ["reviewer"], "owner_logins": ["reviewer"]})
	pull := fixture.pull({"files": [file], "reviews": [fixture.approval], "pr": {"review_decision": "review_required"}})
	required.hold == {{"message": "the branch rules on GitHub want a review", "approve": false}} with input as pull
		with data.config.merge.approve as true
}

test_regate_may_approve_only_what_is_safe if {
	some finding in required.hold with input as fixture.pull({"pr": {"review_decision": "review_required"}})
		with data.config.merge.approve as true
		with data.regate.rules.team.mine as {"allow": {{"message": "safe", "auto": true}}}
	finding.approve
}

test_an_allowed_one_passes if count(_held({"reviews": [fixture.approval]})) == 0

test_an_allow_that_is_not_enforced_does_not_count if {
	count(_held({"reviews": [fixture.approval]})) == 1 with data.config.rules.warn as ["reviews.approved"]
}

test_missing_input_is_held if count(required.hold) == 1 with input as {}

test_it_says_that_an_agent_needs_more if {
	held := _held({"pr": {"author": "coder[bot]", "author_bot": true}}) with data.config.reviews.agents.required as 2
	held == {"as a coding agent's pull request it needs 2 approvals and has 0"}
}
