# METADATA
# title: Rendered diffs are whole
# description: |
#   Holds, until approved, when a rendered diff is cut off or cannot be read, or
#   names an object without showing how it changes, or wraps objects in a List.
#   A Secret may stay hidden.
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
	"message": sprintf("the %s report does not show the changes to %s", [name, lib.list(titles)]),
	"remedy": "Have the tool print the whole diff, or read it yourself and approve the pull request.",
} if {
	not lib.approved
	some name, titles in _hidden
}

hold contains {
	"message": sprintf("the items of %s are not checked one by one", [lib.list(_lists)]),
	"remedy": "Read them yourself and approve the pull request.",
} if {
	count(_lists) > 0
	not lib.approved
}

_lists contains resource.title if {
	some resource in input.resources
	endswith(resource.kind, "List")
	_may_have_items(resource)
}

_may_have_items(resource) if resource.shown != "whole"

_may_have_items(resource) if resource.object.items

_hidden[resource.report] contains resource.title if {
	some resource in input.resources
	resource.shown == "none"
	resource.change != "removed"
	resource.kind != "Secret"
}
