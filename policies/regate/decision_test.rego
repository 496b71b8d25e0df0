package regate_test

import data.regate
import data.regate.fixture

_approved := {"reviews": [fixture.approval]}

_decide(changes) := decision if decision := regate.decision with input as fixture.pull(changes)

_with_rule(changes, rule) := decision if decision := _decide(changes) with regate.rules.team.mine as rule

_effects(decision) := {[finding.rule, finding.effect] | some finding in decision.findings}

_waived(rule, login) := {"commands": [fixture.command(login, concat(" ", ["waive", rule, "it is urgent"]))]}

test_precedence if {
	_decide({}).verdict == "hold"
	_decide(_approved).verdict == "merge"
	_with_rule(_approved, {"warn": {"hm"}}).verdict == "merge"
	_with_rule(_approved, {"hold": {"no"}}).verdict == "hold"
	_with_rule(_approved, {"hold": {"no"}, "close": {"never"}}).verdict == "close"
}

test_missing_input_is_held if regate.decision.verdict == "hold" with input as {}

test_a_hold_always_has_a_reason if {
	_effects(_decide({})) == {["regate.default", "hold"]} with data.config.rules.disable as ["reviews.*"]
}

test_a_close_becomes_a_hold[why] if {
	some why, changes in {
		"some facts are unknown": {"unknown": [{"what": "files", "why": "cut off"}]},
		"maintainer reopened it": {"pr": {"reopened_by": "maintainer"}},
	}
	decision := _with_rule(changes, {"close": {"stale"}})
	decision.verdict == "hold"
	sprintf("stale (not closed: %s)", [why]) in fixture.messages(decision.findings)
}

test_an_element_without_a_message_holds if {
	_with_rule({}, {"allow": {false}}).verdict == "hold"
	_with_rule({}, {"close": {"stale"}, "warn": {5}}).verdict == "hold"
}

test_no_setting_lets_unread_facts_through if {
	unread := fixture.but(_approved, {"unknown": [{"what": "statuses", "why": "403"}]})
	_decide(unread).verdict == "hold" with data.config.rules.disable as ["pr.incomplete"]
	_decide(unread).verdict == "hold" with data.config.rules.warn as ["pr.*"]
}

test_a_rule_cannot_forge_a_waiver_or_its_id if {
	decision := _with_rule(_approved, {"warn": {{"message": "m", "rule": "x", "effect": "allow", "waiver": {}}}})
	{"rule": "team.mine", "effect": "warn", "message": "m"} in decision.findings
}

test_disable_and_warn if {
	draft := fixture.but(_approved, {"pr": {"draft": true}})
	_effects(_decide(draft)) == {["reviews.approved", "allow"]} with data.config.rules.disable as ["pr.draft"]
	_effects(_decide(draft)) == {["reviews.approved", "allow"], ["pr.draft", "warn"]} with data.config.rules.warn as ["pr.*"]
}

test_a_broken_policy_cannot_be_turned_off if {
	broken := fixture.but(_approved, {"unknown": [{"what": "policy", "why": "bad"}]})
	_decide(broken).verdict == "hold" with data.config.rules.disable as ["pr.*"]
}

test_a_waived_broken_policy_merges_only_by_hand if {
	broken := object.union_n([_approved, _waived("pr.broken_policy", "maintainer"), {"unknown": [{"what": "policy", "why": "bad"}]}])
	decision := _decide(broken) with data.config.merge.auto as "approved"
	[decision.verdict, decision.auto_merge] == ["merge", false]
}

test_a_waiver_turns_holds_and_closes_into_warnings if {
	decision := _with_rule(fixture.but(_approved, _waived("`team.mine`", "maintainer")), {"hold": {"no"}, "close": {"never"}})
	decision.verdict == "merge"
	waiver := {"by": "maintainer", "reason": "it is urgent", "url": ""}
	{"rule": "team.mine", "effect": "warn", "message": "never", "waiver": waiver} in decision.findings
}

test_only_an_admin_waives_their_own if {
	own := _waived("reviews.required", "developer")
	_decide(own).verdict == "hold"
	_decide({"commands": [fixture.but(own.commands[0], {"permission": "admin"})]}).verdict == "merge"
	_decide({"commands": [fixture.but(own.commands[0], {"author": "triager", "posted_by": "triager", "permission": "triage"})]}).verdict == "hold"
}

test_unknown_reviews_cannot_be_waived if {
	changes := object.union_n([_approved, _waived("pr.incomplete", "maintainer"), {"unknown": [{"what": "reviews", "why": "403"}]}])
	_decide(changes).verdict == "hold"
}

test_a_waiver_of_a_misspelt_rule_is_answered if ["pr.command", "warn"] in _effects(_decide(_waived("review.required", "maintainer")))

test_auto_merge_follows_the_setting if {
	safe := {"allow": {{"message": "safe", "auto": true}}}
	_with_rule({}, safe).auto_merge
	not _with_rule({"pr": {"draft": true}}, safe).auto_merge
	not _with_rule({"pr": {"state": "closed"}}, safe).auto_merge
	not _with_rule({}, safe).auto_merge with data.config.merge.auto as "off"
	not _decide(_approved).auto_merge
	_decide(_approved).auto_merge with data.config.merge.auto as "approved"
}

test_the_automerge_label[name] if {
	fresh := fixture.label("automerge", "maintainer")
	old := fixture.but(fresh, {"current": false})
	some name, [changes, want] in {
		"after the push": [{"labels": [fresh], "pr": {"author_permission": "none"}}, true],
		"by a triager": [{"labels": [fixture.but(fresh, {"permission": "triage"})]}, false],
		"a writer pushed": [{"labels": [old], "force_pushes": [_push("write", "11:30"), _push("none", "09:00")]}, true],
		"a stranger's branch": [{"labels": [old], "pr": {"author_permission": "none"}}, false],
		"a stranger's commit": [{"labels": [old], "commits": [fixture.but(fixture.commit("x"), {"by_writers": false})]}, false],
		"a stranger's force push": [{"labels": [old], "force_pushes": [_push("none", "11:30")]}, false],
	}
	_decide(fixture.but(_approved, changes)).auto_merge == want
}

test_a_label_that_does_not_count_is_explained if {
	label := fixture.but(fixture.label("automerge", "triager"), {"permission": "triage"})
	["regate.automerge", "warn"] in _effects(_decide(fixture.but(_approved, {"labels": [label], "pr": {"labels": ["automerge"]}})))
}

_push(permission, clock) := {"permission": permission, "pushed_at": sprintf("2026-03-10T%s:00Z", [clock])}
