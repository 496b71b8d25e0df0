package regate

import data.regate.lib

# CI for a pull request tests its merge with the base, and GitHub does not run it again for a new base.
_ci_is_of_old_base if {
	some check in _passed_before_base_change
	check.event != "push"
}

# A run for a push tests the head alone, so it need not be repeated. But it is not enough.
_ci_is_of_old_base if {
	count(_passed_before_base_change) > 0
	_passed_before_base_change == _passed_ci
}

_passed_ci contains check if {
	some check in lib.ci_checks
	check.state == "success"
}

_passed_before_base_change contains check if {
	not startswith(input.pr.base_changed_at, "0001")
	changed := time.parse_rfc3339_ns(input.pr.base_changed_at)
	some check in _passed_ci
	not _started_after(check, changed)
}

_started_after(check, moment) if {
	not startswith(check.started_at, "0001")
	time.parse_rfc3339_ns(check.started_at) > moment
}

_notes contains {
	"rule": "regate.automerge",
	"effect": "warn",
	"message": sprintf("regate will not merge this itself: %s passed before the base was changed to %s", [
		lib.list({lib.check_title(check) | some check in _passed_before_base_change}),
		input.pr.base_ref,
	]),
	"remedy": "Push a commit or update the branch, so that CI runs against the new base; running it again tests the old one. Or merge it by hand.",
} if {
	_ci_is_of_old_base
	_verdict == "merge"
	input.pr.state == "open"
	_auto_merge_wanted
}
