package regate.lib_test

import data.regate.fixture
import data.regate.lib

_approvers(changes) := logins if logins := lib.approvers with input as fixture.pull(changes)

_earlier := fixture.but(fixture.approval, {"current": false, "same_diff": true, "submitted_at": "2026-03-10T09:00:00Z"})

_agent := {"pr": {"author": "coder[bot]", "author_bot": true}, "commits": [fixture.commit("coder[bot]")], "reviews": [fixture.approval]}

test_an_approval_of_the_same_diff_counts_unless_the_setting_is_off if {
	_approvers({"reviews": [_earlier]}) == {"reviewer"}
	_approvers({"reviews": [_earlier]}) == set() with data.config.reviews.keep_on_same_diff as false
	_approvers({"reviews": [fixture.but(_earlier, {"same_diff": false})]}) == set()
}

test_an_approver_may_rebase_but_not_write if {
	rebased := fixture.but(fixture.commit("developer"), {"committer": "reviewer", "committed_at": "2026-03-10T10:00:00Z"})
	_approvers({"reviews": [_earlier], "commits": [rebased]}) == {"reviewer"}
	_approvers({"reviews": [_earlier], "commits": [fixture.but(rebased, {"author": "reviewer"})]}) == set()
	_approvers({"reviews": [_earlier], "commits": [fixture.but(rebased, {"committed_at": "2026-03-10T08:00:00Z"})]}) == set()
	_approvers({"reviews": [fixture.approval], "commits": [rebased]}) == set()
}

test_a_rebase_does_not_clear_an_approver_who_amended if {
	rebased := fixture.but(fixture.commit("developer"), {"committer": "reviewer", "committed_at": "2026-03-10T10:00:00Z"})
	amended := {"by": "Reviewer", "permission": "write", "pushed_at": "2026-03-10T08:00:00Z"}
	_approvers({"reviews": [_earlier], "commits": [rebased], "force_pushes": [amended]}) == set()
}

test_an_approver_who_is_asked_again_has_not_approved if {
	_approvers({"reviews": [fixture.approval], "pr": {"requested_reviewers": ["Reviewer"]}}) == set()
}

test_an_app_approves_only_if_it_is_named if {
	review := fixture.but(fixture.review("helper[bot]", "approved"), {"bot": true})
	_approvers({"reviews": [review]}) == set()
	_approvers({"reviews": [fixture.but(review, {"permission": "none"})]}) == {"helper[bot]"} with data.config.reviews.bots as ["Helper[bot]"]
	_approvers({"reviews": [fixture.but(fixture.approval, {"permission": "read"})]}) == set() with data.config.reviews.bots as ["reviewer"]
}

test_whoever_set_an_agent_to_work_cannot_approve[name] if {
	some name, changes in {
		"assignee": {"pr": {"assignees": ["Reviewer"]}},
		"former assignee": {"events": [{"event": "assigned", "subject": "reviewer", "by": "coder[bot]"}]},
		"co-author": {"commits": [fixture.but(fixture.commit(""), {"co_authors": ["reviewer"]})]},
		"co-author on a person's branch": {
			"pr": {"author": "developer", "author_bot": false},
			"commits": [fixture.but(fixture.commit("coder[bot]"), {"author_bot": true, "co_authors": ["reviewer"]})],
		},
	}
	_approvers(fixture.but(_agent, changes)) == set()
}

test_others_can[name] if {
	some name, changes in {
		"nobody": {},
		"suggester": {"commits": [fixture.but(fixture.commit("developer"), {"co_authors": ["reviewer"]})]},
		"assignee of an update": {"pr": {"author": "renovate[bot]", "assignees": ["reviewer"]}},
		"assignee of a person's": {"pr": {"author": "developer", "author_bot": false, "assignees": ["reviewer"]}},
	}
	_approvers(fixture.but(_agent, changes)) == {"reviewer"}
}

test_an_app_can_be_excepted if {
	_approvers(fixture.but(_agent, {"pr": {"assignees": ["reviewer"]}})) == {"reviewer"} with data.config.reviews.agents.except as ["coder[bot]"]
}

test_an_agent_can_need_more_approvals if {
	pull := fixture.pull(fixture.but(_agent, {"labels": [fixture.label("lgtm", "maintainer")]}))
	not lib.approved with input as pull with data.config.reviews.agents.required as 2 with data.config.reviews.labels as ["lgtm"]
	lib.approved with input as fixture.pull({"reviews": [fixture.approval]}) with data.config.reviews.agents.required as 2
}

test_raising_the_approvals_for_all_lets_no_label_approve_an_agent if {
	pull := fixture.pull(fixture.but(_agent, {"labels": [fixture.label("lgtm", "maintainer")]}))
	reviews := fixture.but(data.config.reviews, {"required": 2, "labels": ["lgtm"]})
	lib.approved with input as pull with data.config.reviews as reviews
	not lib.approved with input as pull with data.config.reviews as fixture.but(reviews, {"agents": {"required": 2}})
}

test_membership if {
	groups := [{"name": "acme", "members": ["Developer"]}, {"name": "acme/leads", "members": ["reviewer", "developer"]}]
	pull := fixture.pull({"groups": groups, "reviews": [fixture.approval, fixture.review("developer", "approved")]})
	lib.member("developer", "@Acme") with input as pull
	not lib.member("reviewer", "acme") with input as pull
	not lib.among("developer", ["acme"]) with input as pull
	lib.approved_by("acme/leads", 1) with input as pull
	not lib.approved_by(["acme/leads"], 2) with input as pull
}
