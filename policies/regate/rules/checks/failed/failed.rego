# METADATA
# title: No check failed
# description: Holds when the latest attempt of any check failed, was cancelled or timed out.
# custom:
#   remedy: Fix it and push, or run the check again.
package regate.rules.checks.failed

import data.regate.lib

hold contains object.union({"message": _message(check), "url": check.url}, _remedy(check)) if {
	some check in lib.checks
	check.state == "failure"
	not _explained_by_job(check)
}

_message(check) := sprintf("%s failed", [lib.check_title(check)]) if check.conclusion in {"failure", ""}

else := sprintf("%s ended as %s", [lib.check_title(check), replace(check.conclusion, "_", " ")])

_remedy(check) := {"remedy": sprintf("Fix it and push, or comment `%s` to run it again.", [check.rerun])} if check.rerun != ""

else := {"remedy": "Open it and do what it asks, such as approving the run."} if check.conclusion == "action_required"

else := {}

# A workflow's failure is that of its job, whether that one counts or is ignored.
_explained_by_job(run) if {
	run.kind == "workflow_run"
	[run.workflow, run.event, run.run_id] in _failed_jobs
}

_failed_jobs contains [job.workflow, job.event, job.run_id] if {
	some job in input.checks
	job.kind == "check_run"
	job.state == "failure"
}
