# METADATA
# title: A conflict gets a label and a comment
# description: The label comes off when the conflict is gone, and the comment is posted once. These are Mergify's `toggle` and `comment`.
package regate.rules.team.conflict

warn contains {
	"message": "it conflicts with its base",
	"temporary_labels": ["conflict"],
	"comment": sprintf("Please merge %s into this branch, or rebase it.", [input.pr.base_ref]),
} if {
	input.pr.mergeability == "conflicting"
}
