package regate.rules.reviews.approved_test

import data.regate.fixture
import data.regate.rules.reviews.approved

_allowed(changes) := messages if messages := approved.allow with input as fixture.pull(changes)

_prow := [fixture.but(fixture.label(name, "prow[bot]"), {"permission": "none", "bot": true}) | some name in ["lgtm", "approved"]]

test_an_approval_allows if _allowed({"reviews": [fixture.approval]}) == {"approved by reviewer"}

test_too_few_approvals_do_not if count(_allowed({"reviews": [fixture.approval]})) == 0 with data.config.reviews.required as 2

test_an_approval_that_does_not_count[name] if {
	some name, changes in {
		"old": {"reviews": [fixture.but(fixture.approval, {"current": false})]},
		"triager": {"reviews": [fixture.but(fixture.approval, {"permission": "triage"})]},
		"dismissed": {"reviews": [fixture.review("reviewer", "dismissed")]},
		"co-author": {"reviews": [fixture.approval], "commits": [fixture.commit("Reviewer")]},
	}
	count(_allowed(changes)) == 0
}

test_updating_the_branch_is_not_writing if {
	merge := fixture.but(fixture.commit("reviewer"), {"update_branch": true})
	count(_allowed({"reviews": [fixture.approval], "commits": [merge]})) == 1
}

test_all_the_labels_allow if {
	labels := [_prow[0], fixture.but(fixture.label("Approved", "maintainer"), {"current": false})]
	_allowed({"labels": labels}) == {"approved with the labels approved, lgtm"} with data.config.reviews.labels as ["lgtm", "approved"]
}

test_labels_that_do_not_count[name] if {
	some name, labels in {
		"an old lgtm": [fixture.but(_prow[0], {"current": false}), _prow[1]],
		"one of two": [_prow[0]],
		"by the author": [_prow[0], fixture.label("approved", "developer")],
		"by a triager": [_prow[0], fixture.but(fixture.label("approved", "triager"), {"permission": "triage"})],
		"before the push": [fixture.but(label, {"current": false}) | some label in _prow],
	}
	count(_allowed({"labels": labels})) == 0 with data.config.reviews.labels as ["lgtm", "approved"]
}

test_no_labels_in_the_settings_allow_nothing if count(_allowed({"labels": _prow})) == 0

test_a_solo_repository_needs_no_review if _allowed({}) == {"the settings require no review"} with data.config.reviews.required as 0

test_missing_input_allows_nothing if count(approved.allow) == 0 with input as {}
