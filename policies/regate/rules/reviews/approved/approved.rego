# METADATA
# title: Approved
# description: |
#   Allows a pull request that has reviews.required approvals of its head, from
#   writers who wrote none of its commits, or all of reviews.labels.
package regate.rules.reviews.approved

import data.regate.lib

allow contains sprintf("approved by %s", [lib.list(lib.approvers)]) if {
	count(lib.approvers) >= max({1, data.config.reviews.required})
}

allow contains sprintf("approved with the labels %s", [lib.list(data.config.reviews.labels)]) if lib.approved_by_labels

allow contains "the settings require no review" if {
	data.config.reviews.required == 0
	not lib.approved
}
