package regate.rules.deps.age_test

import data.regate.fixture
import data.regate.rules.deps.age

_update := {"name": "left-pad", "ecosystem": "npm", "to": "^1.3.1", "type": "patch", "security": false, "announced": true, "direct": true}

_release := {
	"name": "left-pad", "ecosystem": "npm", "to": "^1.3.1", "status": "found", "problem": "", "version": "1.3.1",
	"published_at": "2026-03-07T12:00:00Z", "deprecated": false, "deprecated_reason": "", "advisories": [],
}

_young := {"published_at": "2026-03-07T12:00:01Z"}

_security := {"updates": [fixture.but(_update, {"security": true})]}

_maintenance := fixture.but(_update, {"name": "", "to": "", "type": "lockfile"})

_pull(release, changes) := fixture.pull(fixture.but(
	{"pr": {"trusted_bot": true}, "updates": [_update], "releases": [fixture.but(_release, release)]},
	changes,
))

_holds(release, changes) := found if {
	found := age.hold with input as _pull(release, changes) with data.config.deps.min_age as "3d"
}

test_a_young_release_is_held_until_it_is_old_enough if {
	_holds(_young, {}) == {{
		"message": "left-pad 1.3.1 was published less than 3d ago",
		"remedy": "Wait, or approve the pull request.",
		"until": "2026-03-10T12:00:01Z",
		"quiet": true,
	}}
}

test_a_release_of_exactly_that_age_passes if count(_holds({}, {})) == 0

test_it_is_off_by_default if count(age.hold) == 0 with input as _pull({"deprecated": true}, {})

test_bad_news_holds_even_a_security_update[want] if {
	some want, release in {
		"left-pad 1.3.1 is deprecated": {"deprecated": true},
		"left-pad 1.3.1 is deprecated: use padStart": {"deprecated": true, "deprecated_reason": "use padStart"},
		"left-pad 1.3.1 is affected by GHSA-1, GHSA-2": {"advisories": ["GHSA-1", "GHSA-2"]},
		"the age of left-pad ^1.3.1 is unknown: it timed out": {"status": "failed", "problem": "it timed out"},
		"the age of left-pad ^1.3.1 is unknown: it was not looked up": {"to": "1.3.0"},
	}
	_holds(release, {}) == {want}
	_holds(release, _security) == {want}
}

test_only_a_security_update_skips_the_wait[release] if {
	some release in [_young, {"published_at": "0001-01-01T00:00:00Z"}, {"status": "not_found", "published_at": "0001-01-01T00:00:00Z"}]
	count(_holds(release, {})) == 1
	count(_holds(release, _security)) == 0
}

test_what_it_leaves_alone[changes] if {
	some changes in [{"reviews": [fixture.approval]}, {"pr": {"trusted_bot": false}}, {"updates": [fixture.but(_update, {"type": "removal"})]}]
	count(_holds(_young, changes)) == 0
}

test_what_only_a_lock_file_brings_is_not_judged if {
	count(_holds(_young, {"updates": [fixture.but(_update, {"announced": false, "direct": false})]})) == 0
}

test_lock_file_maintenance_has_no_age if {
	_holds({}, {"updates": [_maintenance]}) == {"the age of what the lock files bring is unknown: it was not looked up"}
}

test_a_replacement_is_judged_by_the_new_package if {
	replaced := fixture.but(_update, {"name": "pad", "replaced_by": "left-pad"})
	_holds({"deprecated": true}, {"updates": [replaced]}) == {"left-pad 1.3.1 is deprecated"}
}

test_an_ecosystem_that_is_not_covered_warns if {
	release := {"status": "unsupported", "published_at": "0001-01-01T00:00:00Z"}
	count(_holds(release, {})) == 0
	count(age.warn) == 1 with input as _pull(release, {}) with data.config.deps.min_age as "3d"
}

test_missing_releases_hold if {
	count(age.hold) == 1 with input as object.remove(_pull({}, {}), ["releases"]) with data.config.deps.min_age as "3d"
}
