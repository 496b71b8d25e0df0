package regate.batch_test

import data.regate.batch
import data.regate.fixture

_test := fixture.check("test", "success")

_cancelled := fixture.but(fixture.check("a", "failure"), {"conclusion": "cancelled"})

_staged(checks, pushed, more) := fixture.pull(object.union(
	{"checks": checks, "pr": {"pushed_at": sprintf("2026-03-10T%sZ", [pushed])}},
	more,
))

test_outcomes[name] if {
	some name, [checks, pushed, more, outcome] in {
		"green": [[_test], "11:00:00", {}, "passed"],
		"green late": [[_test], "01:00:00", {}, "passed"],
		"red while others run": [[fixture.check("a", "failure"), fixture.check("b", "pending")], "11:59:59", {}, "failed"],
		"running": [[fixture.check("a", "pending")], "10:00:01", {}, "pending"],
		"running too long": [[fixture.check("a", "pending")], "10:00:00", {}, "timed_out"],
		"none yet": [[], "11:50:01", {}, "unreported"],
		"none at all": [[], "11:50:00", {}, "no_ci"],
		"only ignored": [[fixture.check("tide", "success")], "11:00:00", {}, "no_ci"],
		"only skipped": [[fixture.check("a", "skipped")], "11:00:00", {}, "no_ci"],
		"cancelled": [[_cancelled], "11:00:00", {}, "cancelled"],
		"cancelled for a failure": [[_cancelled, fixture.check("b", "failure")], "11:00:00", {}, "failed"],
		"required late": [[_test], "11:55:00", {"required_checks": ["cla"]}, "pending"],
		"required missing": [[_test], "11:00:00", {"required_checks": ["cla"]}, "no_ci"],
		"unknown": [[_test], "01:00:00", {"unknown": [{"what": "required_checks", "why": "refused"}]}, "pending"],
	}
	result := batch.result with input as _staged(checks, pushed, more)
	result.outcome == outcome
}

test_a_failure_has_its_link if {
	check := fixture.but(fixture.check("a", "failure"), {"url": "https://ci.example/1"})
	result := batch.result with input as _staged([check], "11:00:00", {})
	result == {"outcome": "failed", "why": "CI / a failed", "url": "https://ci.example/1"}
}

test_a_young_commit_waits_for_more_checks if {
	result := batch.result with input as _staged([_test], "11:59:30", {})
	result == {"outcome": "pending", "until": "2026-03-10T12:00:30Z"}
}

test_a_required_check_may_not_be_skipped if {
	result := batch.result with input as _staged([_test, fixture.check("a", "skipped")], "11:00:00", {})
		with data.config.checks.required as ["a"]
	result.outcome == "no_ci"
}

test_what_passed_on_a_head_must_run[name] if {
	site := fixture.check("site", "success")
	skipped := fixture.check("test", "skipped")
	some name, [checks, required, head_only, outcome] in {
		"it ran": [[site, _test], [], [], "passed"],
		"it did not": [[site], [], [], "no_ci"],
		"it was skipped": [[site, skipped], [], [], "no_ci"],
		"it is required, and was skipped": [[site, skipped], ["test"], [], "no_ci"],
		"another is required": [[site], ["site"], [], "passed"],
		"it is for heads only": [[site], [], ["test"], "passed"],
		"its workflow is": [[fixture.but(site, {"workflow": "Site"})], [], ["CI"], "passed"],
	}
	result := batch.result with input as _staged(checks, "11:00:00", {"required_checks": required})
		with batch.head_checks as [_test]
		with data.config.queue.head_only as head_only
	result.outcome == outcome
}

test_head_only_checks_do_not_count if {
	checks := [_test, fixture.check("title", "failure")]
	result := batch.result with input as _staged(checks, "11:00:00", {"required_checks": ["cla"]})
		with data.config.checks.required as ["dco"]
		with data.config.queue.head_only as ["cla", "dco", "title"]
	result.outcome == "passed"
}

test_turning_the_rules_off_passes_nothing if {
	result := batch.result with input as _staged([], "11:59:00", {}) with data.config.rules.disable as ["checks.*"]
	result.outcome == "unreported"
}
