package regate.rules.upstream.blocked_test

import data.regate.fixture
import data.regate.rules.upstream.blocked

_blocker := {
	"target": "example/plugin#12", "kind": "issue", "same_repository": false, "source": "command", "by": "maintainer", "url": "https://forge.example/1",
	"since": "2026-03-09T08:00:00Z", "reason": "", "updates": [], "earlier_close": 0, "state": "open", "released_in": "", "behind": [],
}

_major := {"name": "eslint", "type": "major", "breaking": true, "announced": true, "direct": true}

_patch := fixture.but(_major, {"name": "left-pad", "type": "patch", "breaking": false})

_bot(blocker, changes) := fixture.pull(fixture.but(
	{
		"pr": {"author": "renovate[bot]", "trusted_bot": true},
		"commits": [fixture.but(fixture.commit("renovate[bot]"), {"signed": true})],
		"updates": [_major, _patch],
		"blockers": [fixture.but(_blocker, blocker)],
	},
	changes,
))

_effects(blocker, changes) := found if {
	found := {"close": blocked.close, "hold": blocked.hold} with input as _bot(blocker, changes)
}

_only_hold(blocker, changes) := finding if {
	found := _effects(blocker, changes)
	count(found.close) == 0
	count(found.hold) == 1
	some finding in found.hold
}

test_an_unreleased_blocker_closes_a_breaking_update if {
	_effects({}, {}) == {"hold": set(), "close": {{
		"message": "waits for example/plugin#12, which is still open (maintainer said so on 2026-03-09)",
		"url": "https://forge.example/1",
		"remedy": concat(" ", [
			"regate will bring this update back when the release is out.",
			"To have it back now, comment `/regate unblock`. To drop it, remove the label `regate/blocked`.",
		]),
		"blocker": "example/plugin#12",
	}}}
}

test_a_close_says_how_far_it_has_come[want] if {
	some want, blocker in {
		"is merged but in no stable release yet (maintainer said so on 2026-03-09: peers)": {"state": "merged", "reason": "peers."},
		"is still open (declared earlier)": {"by": ""},
		"is not released yet (upstream.blocked lists eslint)": {"kind": "package", "source": "settings", "updates": ["eslint"]},
	}
	fixture.messages(_effects(blocker, {}).close) == {concat("", ["waits for example/plugin#12, which ", want])}
}

test_a_close_that_the_decision_will_undo_promises_nothing[changes] if {
	some changes in [{"pr": {"reopened_by": "maintainer"}}, {"unknown": [{"what": "reviews"}]}]
	some finding in _effects({}, changes).close
	startswith(finding.remedy, "Wait for the release")
}

test_anything_less_is_held[name] if {
	some name, [blocker, changes] in {
		"a patch": [{}, {"updates": [_patch]}],
		"no updates": [{}, {"updates": []}],
		"a person": [{}, {"pr": {"trusted_bot": false}}],
		"a foreign commit": [{}, {"commits": [fixture.commit("developer")]}],
		"a setting about the group's patch": [{"source": "settings", "updates": ["left-pad"]}, {}],
		"the same repository": [{"same_repository": true}, {}],
	}
	object.keys(_only_hold(blocker, changes)) == {"message", "url", "blocker"}
}

test_closing_can_be_turned_off if _only_hold({}, {}) with data.config.upstream.close as false

test_a_failed_look_up_is_held if contains(_only_hold({"state": "unknown"}, {}).message, "could not be looked up")

test_a_target_closed_unmerged_needs_a_person if {
	finding := _only_hold({"state": "closed"}, {})
	contains(finding.message, "closed without being merged")
	finding.pending == false
	finding.reopen
}

test_an_unadopted_release_is_named_and_not_parked if {
	finding := _only_hold({"state": "unadopted", "released_in": "v3.0.0", "behind": ["plugin"], "earlier_close": 5}, {})
	finding.remedy == "Update plugin to v3.0.0 or later in this pull request."
	not "labels" in object.keys(finding)
	finding.reopen
}

test_an_update_closed_before_is_parked[state] if {
	some state in ["open", "merged", "closed", "unknown"]
	finding := _only_hold({"source": "inherited", "earlier_close": 5, "state": state}, {})
	finding.labels == ["stop-updating"]
	not "reopen" in object.keys(finding)
	endswith(finding.message, "; parked, since #5 was closed for the same update")
}

test_a_cleared_blocker_passes[blocker] if {
	some blocker in [{"state": "released"}, {"state": "released", "earlier_close": 5}, {"state": "merged", "same_repository": true}]
	_effects(blocker, {}) == {"close": set(), "hold": set()}
}

_attempt := {"source": "prose", "text": "We have to wait.", "problem": "", "target": "", "by": "maintainer", "url": ""}

test_a_malformed_command_is_held if {
	attempt := fixture.but(_attempt, {"source": "command", "text": "/regate blocked-by `x`", "problem": "x is not a target"})
	finding := _only_hold({}, {"blockers": [], "unclear_blockers": [attempt]})
	finding.message == "`/regate blocked-by x` cannot be followed: x is not a target"
	finding.pending == false
}

test_prose_without_a_link_only_warns[named] if {
	some named, suggested in {"": "OWNER/REPO#N", "acme/widgets#3": "acme/widgets#3"}
	pull := fixture.pull({"unclear_blockers": [fixture.but(_attempt, {"target": named})]})
	count(blocked.hold) == 0 with input as pull
	some finding in blocked.warn with input as pull
	finding.remedy == sprintf("To hold it until then, comment `/regate blocked-by %s`.", [suggested])
}

test_missing_input_is_left_to_pr_incomplete if count(((blocked.close | blocked.hold) | blocked.warn)) == 0 with input as {}

test_a_misplaced_command_says_why if {
	pull := fixture.pull({"unclear_blockers": [fixture.but(_attempt, {"problem": "it is misplaced"})]})
	some finding in blocked.warn with input as pull
	contains(finding.message, "but it is misplaced")
}

test_an_edited_blocker_holds_and_never_closes[state] if {
	some state in ["open", "merged", "released", "unknown"]
	finding := _only_hold({"state": state, "edited_by": "triager"}, {})
	endswith(finding.message, "; triager has edited that comment")
	finding.pending == false
}

test_an_edited_blocker_that_is_released_comes_back_held if _only_hold({"state": "released", "edited_by": "triager"}, {}).reopen
