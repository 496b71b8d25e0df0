# METADATA
# title: Checks are done
# description: |
#   Holds while a check or workflow run is unfinished, a required one is missing,
#   no CI has succeeded, or the head is younger than checks.settle. Skipped and
#   neutral checks pass, except under checks.required. A bot's own status, an AI
#   review, a CLA, a labeller and the checks in checks.not_ci are not CI.
# custom:
#   remedy: Wait for CI.
#   pending: true
#   quiet: true
package regate.rules.checks.pending

import data.regate.lib

hold contains sprintf("waiting for %s", [lib.list(_unfinished)]) if count(_unfinished) > 0

hold contains {
	"message": sprintf("the required check %s has not reported", [name]),
	"remedy": "Wait for it. If it never starts, look at its workflow's triggers and path filters.",
	"quiet": _early,
} if {
	some name in _missing
}

hold contains {
	"message": sprintf("%s is %s, and checks.required wants it to succeed", [lib.check_title(check), check.state]),
	"remedy": "Have it run, or take it out of checks.required.",
	"pending": false,
	"quiet": false,
} if {
	some check in lib.named_checks(data.config.checks.required)
	check.state in {"skipped", "neutral"}
}

hold contains {
	"message": "no check has succeeded",
	"remedy": "Wait for CI. If none runs for this change, comment `/regate waive checks.pending REASON`.",
	"quiet": _early,
} if {
	count(_unfinished) == 0
	count(_succeeded) == 0
}

hold contains {
	"message": sprintf("no CI has succeeded: only %s passed, which tests nothing", [lib.list(_succeeded)]),
	"remedy": concat(" ", [
		"Wait for CI. If none runs for this change, comment `/regate waive checks.pending REASON`.",
		"If that check is your CI, name it in `checks.required`.",
	]),
	"quiet": _early,
} if {
	count(_unfinished) == 0
	count(_succeeded) > 0
	not "success" in {check.state | some check in lib.ci_checks}
}

hold contains {
	"message": sprintf("the head was pushed less than %s ago, so more checks may start", [data.config.checks.settle]),
	"until": lib.after(input.pr.pushed_at, data.config.checks.settle),
} if {
	lib.age(input.pr.pushed_at) < lib.seconds(data.config.checks.settle)
}

# After an hour with nothing running, CI is not coming, and that is worth a comment.
default _early := true

_early := false if {
	count(_unfinished) == 0
	lib.age(input.pr.pushed_at) > 3600
}

_succeeded contains lib.check_title(check) if {
	some check in lib.checks
	check.state == "success"
}

_unfinished contains lib.check_title(check) if {
	some check in lib.checks
	check.state == "pending"
	not _named_by_its_job(check)
}

_named_by_its_job(run) if {
	run.kind == "workflow_run"
	run.name in _workflows_with_unfinished_jobs
}

_workflows_with_unfinished_jobs contains check.workflow if {
	some check in lib.checks
	check.state == "pending"
	check.kind == "check_run"
}

_reported contains lower(check.name) if {
	some check in input.checks
	check.kind != "workflow_run"
}

_missing contains name if {
	some name in input.required_checks
	not lower(name) in _reported
}

_missing contains pattern if {
	some pattern in data.config.checks.required
	lower(pattern) != "regate"
	lib.named_checks([pattern]) == []
}
