# METADATA
# title: Rendered diffs are whole
# description: |
#   Holds, until approved, when a rendered diff is cut off or cannot be read, or
#   names an object without showing how it changes. A Secret may stay hidden.
# custom:
#   remedy: Raise the tool's size limit, or read the whole diff yourself and approve the pull request.
#   pending: true
package regate.rules.rendered.incomplete

import data.regate.lib

hold contains sprintf("the %s report is not whole: %s", [report.name, report.problem]) if {
	not lib.approved
	some report in input.reports
	report.kind == "rendered"
	not report.complete
}

hold contains {
	"message": sprintf("the %s report does not show the changes to %s", [name, lib.list(labels)]),
	"remedy": "Have the tool print the whole diff, or read it yourself and approve the pull request.",
} if {
	not lib.approved
	some name, labels in _hidden
}

_hidden[resource.report] contains resource.label if {
	some resource in input.resources
	resource.shown == "none"
	resource.change != "removed"
	resource.kind != "Secret"
}
