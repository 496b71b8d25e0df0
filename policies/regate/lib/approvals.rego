package regate.lib

# METADATA
# description: Whether a permission, such as a review's or a label's, lets its holder push.
writer(permission) if permission in {"admin", "maintain", "write"}

# METADATA
# description: |
#   The author, all who wrote or committed a commit, update-branch merges aside,
#   and whoever set a coding agent to work on it, in lower case.
contributors := _authors | {lower(commit.committer) |
	some commit in input.commits
	not commit.update_branch
	not commit.committer in {"", "web-flow"}
}

_authors := union({{lower(input.pr.author)}, agent_operators, {lower(commit.author) |
	some commit in input.commits
	not commit.update_branch
	not commit.author in {"", "web-flow"}
}})

# METADATA
# description: The logins of those whose approval counts. See lib.approval_problem.
approvers contains review.author if {
	input.pr.author
	some review in input.reviews
	review.state == "approved"
	not approval_problem(review)
}

# METADATA
# description: |
#   Why an approval does not count, as words to follow "the approval by LOGIN". Undefined for one of
#   this change by a writer, or an App in reviews.bots, who did not work on it and is not asked to review again.
approval_problem(review) := "does not count, as reviews.bots does not name that App" if {
	review.bot
	not reviewer(review)
}

else := "does not count without write permission" if not reviewer(review)

else := "does not count, as they set the coding agent to work" if lower(review.author) in agent_operators

else := "does not count, as they worked on it" if {
	lower(review.author) in contributors
	not _only_rebased(review)
}

else := "is of an earlier change" if not saw_change(review)

else := "does not count, as they have been asked to review again" if {
	some login in input.pr.requested_reviewers
	lower(login) == lower(review.author)
}

# METADATA
# description: Whether a review is by a person with write permission, or by an App in reviews.bots.
# scope: document
reviewer(review) if {
	not review.bot
	writer(review.permission)
}

reviewer(review) if {
	review.bot
	some login in data.config.reviews.bots
	lower(login) == lower(review.author)
}

# METADATA
# description: Whether a review or a label is current, or else of the same diff while reviews.keep_on_same_diff is on.
# scope: document
saw_change(item) if item.current

saw_change(item) if {
	item.same_diff
	data.config.reviews.keep_on_same_diff
}

# A rebase makes whoever did it the committer of every commit.
_only_rebased(review) if {
	review.same_diff
	login := lower(review.author)
	not login in _authors
	[commit | some commit in input.commits; lower(commit.committer) == login; commit.committed_at <= review.submitted_at] == []

	# The rebase has also renewed the date of any commit that they amended before they approved.
	[push | some push in input.force_pushes; lower(push.by) == login; push.pushed_at <= review.submitted_at] == []
}

# METADATA
# description: How many approvals the settings ask of this pull request, which is reviews.required, or more for a coding agent's.
required_approvals := max({data.config.reviews.required, data.config.reviews.agents.required}) if by_agent

else := data.config.reviews.required

# METADATA
# description: |
#   Whether writers or Apps other than the contributors set all of reviews.labels.
#   They must be newer than the head, except approved beside another, which Prow keeps over a push.
#   They do not do for a coding agent's pull request once reviews.agents.required is set.
approved_by_labels if {
	not _agent_needs_approvals
	wanted := {lower(name) | some name in data.config.reviews.labels}
	given := [label | some label in _trusted_labels; lower(label.name) in wanted]
	count(given) == count(wanted)
	count(given) > 0
	{lower(label.name) | some label in given; not label.current} - _lasting(wanted) == set()
}

# METADATA
# description: Whether it has the approvals of lib.required_approvals, and at least one, or else reviews.labels.
# scope: document
approved if count(approvers) >= max({1, required_approvals})

approved if approved_by_labels

# METADATA
# description: Whether the pull request has the label, in any letter case.
has_label(name) if {
	some label in input.pr.labels
	lower(label) == lower(name)
}

_agent_needs_approvals if {
	by_agent
	data.config.reviews.agents.required > 0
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
