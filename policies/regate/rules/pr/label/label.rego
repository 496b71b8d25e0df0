# METADATA
# title: No blocking label
# description: Holds for the labels hold, do-not-merge, do-not-merge/* and needs-rebase, in any letter case.
# custom:
#   remedy: Remove the label.
package regate.rules.pr.label

hold contains sprintf("it has the label %s", [label]) if {
	some label in input.pr.labels
	regex.match(`(?i)^(hold|do-not-merge(/.*)?|needs-rebase)$`, label)
}
