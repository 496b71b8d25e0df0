package regate_test

import data.regate
import data.regate.fixture

_passed(name, event, at) := fixture.but(fixture.check(name, "success"), {"event": event, "started_at": sprintf("2026-03-10T%s:00Z", [at])})

_after_base_change(checks) := decision if {
	pull := fixture.pull({"pr": {"base_changed_at": "2026-03-10T10:00:00Z"}, "checks": checks, "reviews": [fixture.approval]})
	decision := regate.decision with input as pull with data.config.merge.auto as "approved"
}

test_ci_from_before_a_change_of_base_is_not_merged_on[name] if {
	some name, checks in {
		"all of it": [_passed("test", "pull_request", "09:00")],
		"a part": [_passed("test", "pull_request", "09:00"), _passed("lint", "pull_request", "11:00")],
		"a push": [_passed("test", "push", "09:00"), _passed("labeler", "pull_request_target", "11:00")],
		"no time": [fixture.but(_passed("test", "", "11:00"), {"started_at": "0001-01-01T00:00:00Z"})],
	}
	decision := _after_base_change(checks)
	[decision.verdict, decision.auto_merge] == ["merge", false]
	"regate will not merge this itself: CI / test passed before the base was changed to main" in fixture.messages(decision.findings)
}

test_ci_since_a_change_of_base_is_merged_on if {
	old := [_passed("test", "push", "09:00"), _passed("license/cla", "", "09:00")]
	_after_base_change(array.concat(old, [_passed("test", "pull_request", "11:00")])).auto_merge
}
