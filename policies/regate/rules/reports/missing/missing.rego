# METADATA
# title: Reports are there and readable
# description: |
#   Holds when a report is empty, cut off, in no known format or edited by someone
#   else, or when one in reports.required does not describe the head. A rendered
#   diff that is not whole is left to rendered.incomplete.
# custom:
#   remedy: Run the job that writes it again, and look at its log if that does not help.
package regate.rules.reports.missing

import data.regate.matching

hold contains object.union(
	{"message": sprintf("the report %s cannot be used: %s", [report.name, report.problem]), "url": report.url},
	_remedy(report),
) if {
	some report in array.slice(_unreadable, 0, _shown)
}

hold contains sprintf("%d reports in all cannot be used", [count(_unreadable)]) if count(_unreadable) > _shown

hold contains object.union({"message": _absence(pattern)}, _waiting) if {
	some pattern in data.config.reports.required
	not _present(pattern)
}

_shown := 5

_unreadable := [report |
	some report in input.reports
	not report.complete
	not report.kind == "rendered"
]

_remedy(report) := {"remedy": "Have the tool report again, or delete the comment."} if report.source == "comment"

else := {"remedy": "Have the tool write SARIF or another known format, and keep other files out of its artifact."} if {
	report.format == "unknown"
}

else := {}

_named(pattern) := [input.reports[_names[i][0]] | some i in matching.names(pattern, _index)]

_names := [[i, name] | some i, report in input.reports; some name in report.names]

_index := matching.index([name | some [_, name] in _names])

# A report that is there but not whole has a hold of its own.
_present(pattern) if {
	some report in _named(pattern)
	report.current
	report.edited_by == ""
}

_absence(pattern) := sprintf("the required report %s has not arrived", [pattern]) if _named(pattern) == []

else := sprintf("the required report %s has not been renewed for this commit", [pattern])

default _waiting := {
	"remedy": "Run the job that writes it, and check that reports.artifacts or reports.authors lets it in.",
	"pending": true,
}

_waiting := {"remedy": "Wait for CI.", "pending": true, "quiet": true} if {
	some check in input.checks
	check.state == "pending"
}
