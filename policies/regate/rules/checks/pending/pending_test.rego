package regate.rules.checks.pending_test

import data.regate.fixture
import data.regate.rules.checks.pending

_held(changes) := messages if messages := fixture.messages(pending.hold) with input as fixture.pull(changes)

_skipped := {"checks": [fixture.check("test", "success"), fixture.check("docs", "skipped")]}

test_an_unfinished_check_is_held if _held({"checks": [fixture.check("test", "pending")]}) == {"waiting for CI / test"}

test_a_missing_required_check_is_held if {
	_held({"required_checks": ["Test", "e2e"]}) == {"the required check e2e has not reported"}
	_held({}) == {"the required check e2e-* has not reported"} with data.config.checks.required as ["t*", "CI / test", "e2e-*", "regate"]
}

test_some_check_must_succeed if _held({"checks": [fixture.check("docs", "skipped")]}) == {"no check has succeeded"}

test_ci_that_does_not_come_is_worth_a_comment[pushed] if {
	some pushed, quiet in {"2026-03-10T11:30:00Z": true, "2026-03-10T10:30:00Z": false}
	some finding in pending.hold with input as fixture.pull({"checks": [], "pr": {"pushed_at": pushed}})
	finding.quiet == quiet
}

test_skipped_passes if count(_held(fixture.but(_skipped, {"required_checks": ["docs"]}))) == 0

test_skipped_does_not_do_under_checks_required if {
	_held(_skipped) == {"CI / docs is skipped, and checks.required wants it to succeed"} with data.config.checks.required as ["docs"]
}

test_a_young_head_is_held_until_it_settles if {
	some finding in pending.hold with input as fixture.pull({"pr": {"pushed_at": "2026-03-10T11:59:01Z"}})
	finding.until == "2026-03-10T12:00:01Z"
}

test_a_settled_head_passes if count(_held({"pr": {"pushed_at": "2026-03-10T11:59:00Z"}})) == 0

test_missing_input_is_held if fixture.messages(pending.hold) == {"no check has succeeded"} with input as {}

test_some_check_that_is_ci_must_succeed if {
	cla := fixture.but(fixture.check("license/cla", "success"), {"kind": "status", "workflow": ""})
	_held({"checks": [cla], "required_checks": ["license/cla"]}) == {"no CI has succeeded: only license/cla passed, which tests nothing"}
	count(_held({"checks": [cla, fixture.check("test", "success")]})) == 0
}

test_an_unfinished_run_is_named_only_without_an_unfinished_job if {
	run := object.union(fixture.check("CI", "pending"), {"kind": "workflow_run"})
	_held({"checks": [run, fixture.check("test", "pending")]}) == {"waiting for CI / test"}
	_held({"checks": [run, fixture.check("test", "success")]}) == {"waiting for CI"}
}
