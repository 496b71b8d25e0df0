# METADATA
# title: Release branches need an admin's label
# description: This is policy-bot's `targets_branch` with `has_labels`, and it also asks who set the label, and for which commit.
# custom:
#   remedy: Ask an admin to set the label backport-approved.
#   pending: true
package regate.rules.team.backport

hold contains sprintf("%s takes only approved backports", [input.pr.base_ref]) if {
	startswith(input.pr.base_ref, "release-")
	not _approved
}

_approved if {
	some label in input.labels
	label.name == "backport-approved"
	label.permission == "admin"
	label.current
}
