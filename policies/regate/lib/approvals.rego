package regate.lib

# METADATA
# description: Whether a permission, such as a review's or a label's, lets its holder push.
writer(permission) if permission in {"admin", "maintain", "write"}

# METADATA
# description: The author and all who wrote or committed a commit, update-branch merges aside, in lower case.
contributors := {lower(input.pr.author)} | {lower(login) |
	some commit in input.commits
	not commit.update_branch
	some login in [commit.author, commit.committer]
	not login in {"", "web-flow"}
}

# METADATA
# description: The logins of the writers who approve the head and are not among its contributors.
approvers contains review.author if {
	some review in input.reviews
	review.state == "approved"
	review.current
	writer(review.permission)
	not lower(review.author) in contributors
}

# METADATA
# description: |
#   Whether writers or Apps other than the contributors set all of reviews.labels.
#   They must be newer than the head, except approved beside another, which Prow keeps over a push.
approved_by_labels if {
	wanted := {lower(name) | some name in data.config.reviews.labels}
	given := [label | some label in _trusted_labels; lower(label.name) in wanted]
	count(given) == count(wanted)
	count(given) > 0
	{lower(label.name) | some label in given; not label.current} - _lasting(wanted) == set()
}

# METADATA
# description: Whether it has the approvals that reviews.required asks for, and at least one, or else reviews.labels.
# scope: document
approved if count(approvers) >= max({1, data.config.reviews.required})

approved if approved_by_labels

# METADATA
# description: Whether the pull request has the label, in any letter case.
has_label(name) if {
	some label in input.pr.labels
	lower(label) == lower(name)
}

_trusted_labels contains label if {
	some label in input.labels
	writer(label.permission)
	not lower(label.by) in contributors
}

_trusted_labels contains label if {
	some label in input.labels
	label.bot
	not lower(label.by) in contributors
}

_lasting(labels) := {"approved" | count(labels) > 1}
