package regate.rules.checks.failed_test

import data.regate.fixture
import data.regate.rules.checks.failed

_lint := fixture.check("lint", "failure")

_run := fixture.but(fixture.check("CI", "failure"), {"kind": "workflow_run"})

test_a_failure_is_held_once if {
	failed.hold == {{"message": "CI / lint failed", "url": ""}} with input as fixture.pull({"checks": [_lint, _run]})
}

test_a_workflow_that_failed_with_no_job_is_held if {
	run := fixture.but(_run, {"conclusion": "action_required"})
	some finding in failed.hold with input as fixture.pull({"checks": [run]})
	finding.message == "CI ended as action required"
	contains(finding.remedy, "approving the run")
}

test_an_ignored_job_of_an_older_run_explains_nothing if {
	pull := fixture.pull({"checks": [_lint, fixture.but(_run, {"run_id": 2})]})
	fixture.messages(failed.hold) == {"CI failed"} with input as pull with data.config.checks.ignore as ["lint"]
}

test_the_rerun_command_is_the_remedy if {
	some finding in failed.hold with input as fixture.pull({"checks": [fixture.but(_lint, {"rerun": "/test lint"})]})
	finding.remedy == "Fix it and push, or comment `/test lint` to run it again."
}

test_an_ignored_check_passes[pattern] if {
	some pattern in ["LINT", "l*", "CI", "CI / lint"]
	count(failed.hold) == 0 with input as fixture.pull({"checks": [_lint, _run]}) with data.config.checks.ignore as [pattern]
}

test_a_required_check_cannot_be_ignored if {
	count(failed.hold) == 1 with input as fixture.pull({"checks": [_lint], "required_checks": ["lint"]})
		with data.config.checks.ignore as ["lint"]
	count(failed.hold) == 1 with input as fixture.pull({"checks": [_lint]})
		with data.config.checks as {"ignore": ["lint"], "required": ["l*"]}
}

test_green_checks_pass if count(failed.hold) == 0 with input as fixture.pull({})

test_missing_input_is_left_to_checks_pending if count(failed.hold) == 0 with input as {}
