# METADATA
# title: Approved
# description: |
#   Allows a pull request that has reviews.required approvals of its head, from
#   writers who did not work on it, or all of reviews.labels. A coding agent's
#   needs reviews.agents.required, if that is more.
package regate.rules.reviews.approved

import data.regate.lib

allow contains sprintf("approved by %s", [lib.list(lib.approvers)]) if {
	count(lib.approvers) >= max({1, lib.required_approvals})
}

allow contains sprintf("approved with the labels %s", [lib.list(data.config.reviews.labels)]) if lib.approved_by_labels

allow contains "the settings require no review" if {
	lib.required_approvals == 0
	not lib.approved
}
