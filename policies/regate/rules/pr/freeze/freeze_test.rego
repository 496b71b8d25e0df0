package regate.rules.pr.freeze_test

import data.regate.fixture
import data.regate.rules.pr.freeze

_held(now, merge) := messages if {
	settings := object.union(data.config.merge, merge)
	messages := freeze.hold with input as fixture.pull({"now": now}) with data.config.merge as settings
}

_office := {"timezone": "Europe/Berlin", "windows": [{"days": ["mon", "tue"], "from": "09:00", "to": "17:00"}]}

test_a_window_follows_the_local_clock[now] if {
	some now, holds in {
		"2026-03-10T07:59:00Z": 1, "2026-03-10T08:00:00Z": 0, "2026-03-10T15:59:59Z": 0, "2026-03-10T16:00:00Z": 1,
		"2026-03-11T12:00:00Z": 1, "2026-07-07T07:00:00Z": 0, "2026-07-07T15:00:00Z": 1,
	}
	count(_held(now, _office)) == holds
}

test_the_hold_names_the_window if {
	_held("2026-03-11T12:00:00Z", _office) == {"merging is allowed only mon, tue from 09:00 to 17:00 (Europe/Berlin)"}
}

test_a_window_can_run_past_midnight[now] if {
	some now, holds in {
		"2026-03-08T21:00:00Z": 1, "2026-03-08T23:00:00Z": 0, "2026-03-09T01:00:00Z": 0,
		"2026-03-09T02:00:00Z": 1, "2026-03-08T01:00:00Z": 1,
	}
	count(_held(now, {"windows": [{"days": ["sun"], "from": "22:00", "to": "02:00"}]})) == holds
}

test_a_freeze_includes_its_last_day[now] if {
	some now, holds in {"2026-12-19T14:59:00Z": 0, "2026-12-19T15:00:00Z": 1, "2027-01-04T14:59:00Z": 1, "2027-01-04T15:00:00Z": 0}
	count(_held(now, {"timezone": "Asia/Tokyo", "freezes": [{"from": "2026-12-20", "to": "2027-01-04"}]})) == holds
}

test_a_freeze_ends_at_its_time if {
	merge := {"freezes": [{"from": "2026-03-10T08:00", "to": "2026-03-10T12:00", "reason": "the launch"}]}
	_held("2026-03-10T11:59:00Z", merge) == {"merging is frozen from 2026-03-10T08:00 to 2026-03-10T12:00 (UTC): the launch"}
	count(_held("2026-03-10T12:00:00Z", merge)) == 0
}

test_it_is_off_by_default if count(freeze.hold) == 0 with input as fixture.pull({})

test_missing_input_is_held if {
	count(freeze.hold) == 2 with input as {}
		with data.config.merge.windows as [{}]
		with data.config.merge.freezes as [{"from": "2026-12-20", "to": "2027-01-04"}]
}
