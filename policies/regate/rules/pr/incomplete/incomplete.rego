# METADATA
# title: All facts are known
# description: |
#   Holds when a list is unknown or shorter than its count, or no file changed.
#   A waiver releases a pull request that is too large to list, but never one
#   whose reviews, comments, checks, labels or permissions could not be read.
# custom:
#   remedy: Split it up, or read it yourself and comment `/regate waive pr.incomplete REASON`.
package regate.rules.pr.incomplete

import data.regate.locks

hold contains {
	"message": fact.why,
	"remedy": "Run regate again. If this stays, `regate doctor` finds the permission that its token lacks.",
	"waivable": false,
} if {
	some fact in input.unknown
	not fact.what in ((_waivable | _held_elsewhere) | _groups)
}

# A misspelt team holds every pull request, so the one that repairs the policy can be waived.
hold contains {
	"message": fact.why,
	"remedy": "Check the name, and give regate an App's token with `members: read` or a personal one with `read:org`.",
	"waivable": locks.may_be_repair,
} if {
	some fact in input.unknown
	fact.what in _groups
}

hold contains fact.why if {
	some fact in input.unknown
	fact.what in _waivable
	not fact.what in _reports
}

hold contains {
	"message": fact.why,
	"remedy": "Run the job that makes the report again, or read it yourself and comment `/regate waive pr.incomplete REASON`.",
} if {
	some fact in input.unknown
	fact.what in _reports
}

hold contains {"message": "it changes no file", "remedy": "Push the change, or close it."} if {
	not _has_files
	not "files" in _unknown
}

# A waiver for one run's oversized diff must not cover the next run's failed request.
_waivable contains what if some what in ["updates", "reports", "held_reports"]

_waivable contains "files" if _has_files

_waivable contains "commits" if count(input.commits) > 0

_groups := {"teams", "organizations"}

_reports := {"reports", "held_reports"}

_held_elsewhere := {"policy", "report_content"}

_has_files if count(input.files) > 0

_unknown contains fact.what if some fact in input.unknown
