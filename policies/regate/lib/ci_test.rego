package regate.lib_test

import data.regate.fixture
import data.regate.lib

_is_ci(fields) if {
	check := fixture.but(fixture.check("test", "success"), fields)
	lib.ci_checks == {check} with input as fixture.pull({"checks": [check], "pr": {"author": "robot", "trusted_bot": true}})
}

test_a_check_that_tests_nothing_is_not_ci[name] if {
	some name in [
		"renovate/stability-days", "CodeRabbit", "Cursor Bugbot", "copilot-pull-request-reviewer", "claude-review", "Sourcery review",
		"license/cla", "cla/google", "CLAssistant / CLA", "EasyCLA", "DCO", "Pull Request Labeler", "label", "size-label",
		"Check labels", "WIP", "Semantic Pull Request", "Validate PR title", "Dependabot auto-merge", "policy-bot: main",
		"Mergeable", "Graphite / mergeability_check", "pullapprove", "code-review/reviewable", "Dependabot metadata", "claude",
		"Amazon Q Developer", "Seer Code Review", "eclipsefdn/eca", "Signed-off-by", "size/XS", "assign-reviewers", "conventional-commits",
		"dependency-review",
	]
	not _is_ci({"name": name})
	not _is_ci({"workflow": name})
}

test_a_reusable_labeller_is_not_ci if not _is_ci({"name": "triage / label"})

test_a_name_with_the_same_letters_is_ci[name] if {
	some name in ["clang", "declarations", "test (labels)", "label-service tests", "ai-gateway", "swipe", "pre-commit.ci - pr", "review-app"]
	_is_ci({"name": name})
}

test_an_app_that_tests_nothing_is_not_ci if {
	not _is_ci({"app": "coderabbitai[bot]"})
	not _is_ci({"app": "Robot"})
	_is_ci({"app": "circleci"})
}

test_the_settings_add_a_check_and_bring_one_back if {
	not _is_ci({"name": "Notify chat"}) with data.config.checks.not_ci as ["notify*"]
	_is_ci({"name": "labeler"}) with data.config.checks.required as ["labeler"]
}

test_a_workflow_is_ci_only_through_its_jobs if {
	run := fixture.but(fixture.check("CI", "success"), {"kind": "workflow_run"})
	lib.ci_checks == {run} with input.checks as [run]
	count(lib.ci_checks) == 0 with input.checks as [run, fixture.check("label", "success")]
	count(lib.ci_checks) == 2 with input.checks as [run, fixture.check("label", "success"), fixture.check("test", "success")]
}
