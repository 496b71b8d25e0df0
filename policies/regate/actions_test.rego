package regate_test

import data.regate
import data.regate.fixture

_asking(changes, keys) := _with_rule(changes, {"warn": {object.union({"message": "m"}, keys)}})

_event(name, subject) := {"event": name, "subject": subject, "by": "maintainer"}

test_nothing_is_asked_by_default if object.keys(_decide(_approved)) == {"verdict", "auto_merge", "findings"}

test_the_method if _asking(_approved, {"method": "rebase"}).method == "rebase"

test_two_methods_are_a_hold if {
	decision := _asking(_approved, {"method": "rebase"}) with regate.rules.team.other as {"allow": {{"message": "m", "method": "squash"}}}
	decision.verdict == "hold"
	not decision.method
	"the rules disagree on how to merge: team.mine says rebase, team.other says squash" in fixture.messages(decision.findings)
}

test_each_reviewer_is_requested_once if {
	changes := {
		"pr": {"requested_reviewers": ["waiting"]}, "reviews": [fixture.approval],
		"events": [_event("review_request_removed", "removed"), _event("review_requested", "acme/done"), _event("assigned", "new")],
	}
	names := ["Developer", "reviewer", "Waiting", "removed", "acme/done", "new", "@acme/leads"]
	_asking(changes, {"reviewers": names}).reviewers == ["acme/leads", "new"]
}

test_each_assignee_is_assigned_once if {
	changes := {"pr": {"assignees": ["maintainer"]}, "events": [_event("unassigned", "removed")]}
	_asking(changes, {"assignees": ["Maintainer", "removed", "developer", "Developer"]}).assignees == ["Developer"]
	not _asking({"pr": {"author": "coder[bot]", "author_bot": true}}, {"assignees": ["reviewer"]}).assignees
}

test_a_label_comes_off_unless_a_finding_sets_it if {
	decision := _asking({"pr": {"labels": ["Stale", "wip"]}}, {"remove_labels": ["stale", "wip", "absent"], "temporary_labels": ["WIP"]})
	[decision.remove_labels, decision.temporary_labels] == [["Stale"], ["WIP"]]
}

test_a_rule_has_one_comment if {
	decision := _with_rule({}, {"warn": {{"message": "m", "comment": "Two."}}, "hold": {{"message": "m", "comment": "One."}}})
	decision.comments == [{"rule": "team.mine", "text": "One.\n\nTwo."}]
}

test_stale_reviews_are_dismissed if {
	changes := {"reviews": [
		fixture.but(fixture.approval, {"id": 1}),
		fixture.but(fixture.review("rebased", "approved"), {"id": 2, "current": false, "same_diff": true}),
		fixture.but(fixture.review("stale", "approved"), {"id": 3, "current": false}),
		fixture.but(fixture.review("objector", "changes_requested"), {"id": 4, "current": false}),
	]}
	not _decide(changes).dismiss_reviews
	[review.id | some review in _decide(changes).dismiss_reviews] == [3] with data.config.reviews.dismiss_stale as true
	[review.id | some review in _asking(changes, {"dismiss_reviews": ["changes_requested"]}).dismiss_reviews] == [4]
}

test_a_branch_is_updated_if_it_is_behind if {
	_asking({"pr": {"behind_by": 2}}, {"update_branch": true}).update_branch
	not _asking({"pr": {"behind_by": 0}}, {"update_branch": true}).update_branch
	not _asking({"pr": {"behind_by": 2, "mergeability": "conflicting"}}, {"update_branch": true}).update_branch
	not _asking(fixture.but(_approved, {"pr": {"behind_by": 2}}), {"update_branch": true}).update_branch with data.config.merge.auto as "approved"
}

test_nothing_is_asked_on_unknown_facts_or_of_a_closed_one if {
	not _asking({"unknown": [{"what": "timeline", "why": "403"}]}, {"reviewers": ["reviewer"]}).reviewers
	not _asking({"pr": {"state": "closed"}}, {"comment": "Hello."}).comments
}

test_a_waived_or_warning_rule_asks_nothing if {
	rule := {"hold": {{"message": "m", "reviewers": ["reviewer"], "method": "rebase"}}}
	object.keys(_with_rule(_waived("team.mine", "maintainer"), rule)) == {"verdict", "auto_merge", "findings"}
	object.keys(_with_rule({}, rule)) == {"verdict", "auto_merge", "findings"} with data.config.rules.warn as ["team.mine"]
}

test_the_automerge_label_survives_the_same_diff if {
	label := fixture.but(fixture.label("automerge", "maintainer"), {"current": false, "same_diff": true})
	changes := fixture.but(_approved, {"labels": [label], "pr": {"author_permission": "none"}})
	_decide(changes).auto_merge
	not _decide(changes).auto_merge with data.config.reviews.keep_on_same_diff as false
}

test_the_automerge_label_survives_an_apps_checked_merge if {
	label := fixture.but(fixture.label("automerge", "maintainer"), {"current": false})
	merge := fixture.but(fixture.commit("github-actions[bot]"), {"by_writers": false, "update_branch": true, "same_diff": true})
	_decide(fixture.but(_approved, {"labels": [label], "commits": [merge]})).auto_merge
	not _decide(fixture.but(_approved, {"labels": [label], "commits": [fixture.but(merge, {"same_diff": false})]})).auto_merge
}
