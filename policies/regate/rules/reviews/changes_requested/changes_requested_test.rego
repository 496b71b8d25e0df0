package regate.rules.reviews.changes_requested_test

import data.regate.fixture
import data.regate.rules.reviews.changes_requested

_request := fixture.but(fixture.review("maintainer", "changes_requested"), {"current": false})

test_a_request_outlives_a_push if {
	pull := fixture.pull({"reviews": [_request], "pr": {"review_decision": "changes_requested"}})
	changes_requested.hold == {"maintainer requested changes"} with input as pull
}

test_github_has_the_last_word if {
	pull := fixture.pull({"pr": {"review_decision": "changes_requested"}})
	changes_requested.hold == {"GitHub reports a request for changes"} with input as pull
}

test_a_strangers_request_passes if {
	count(changes_requested.hold) == 0 with input as fixture.pull({"reviews": [fixture.but(_request, {"permission": "read"})]})
}

test_missing_input_is_left_to_pr_incomplete if count(changes_requested.hold) == 0 with input as {}
