package regate.rules.deps.churn_test

import data.regate.fixture
import data.regate.rules.deps.churn

_pushes(n, at) := [{"pushed_at": at} | some _ in numbers.range(1, n)]

_churning := fixture.bot_pull([], {"checks": [fixture.check("test", "failure")], "force_pushes": _pushes(20, "2026-03-09T12:00:00Z")})

test_renovate_is_parked if {
	churn.hold == {{"message": "it was pushed 20 times in a day, and still fails", "labels": ["stop-updating"]}} with input as _churning
}

test_other_bots_get_no_label if {
	some finding in churn.hold with input as fixture.but(_churning, {"bot": {"format": "dependabot"}})
	finding.labels == []
}

_parked := fixture.but(_churning, {
	"force_pushes": _pushes(20, "2026-03-01T06:00:00Z"),
	"labels": [{"name": "stop-updating", "set_at": "2026-03-01T12:00:00Z"}],
})

test_parking_does_not_lift_by_itself if count(churn.hold) == 1 with input as _parked

test_parking_ends[name] if {
	some name, changes in {
		"label removed": {"labels": []},
		"green": {"checks": [fixture.check("test", "success")]},
		"blocker released": {"blockers": [{"released_in": "v2.0.0"}]},
		"labelled for another reason": {"force_pushes": _pushes(20, "2026-02-01T06:00:00Z")},
	}
	count(churn.hold) == 0 with input as fixture.but(_parked, changes)
}

test_not_held[name] if {
	some name, changes in {
		"19 pushes": {"force_pushes": _pushes(19, "2026-03-10T11:00:00Z")},
		"old pushes": {"force_pushes": _pushes(20, "2026-03-09T11:59:59Z")},
		"green": {"checks": [fixture.check("test", "success")]},
		"person": {"pr": {"trusted_bot": false}},
	}
	count(churn.hold) == 0 with input as fixture.but(_churning, changes)
}

test_missing_input_is_left_to_pr_incomplete if count(churn.hold) == 0 with input as {}
