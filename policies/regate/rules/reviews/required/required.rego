# METADATA
# title: Needs a review
# description: |
#   Holds a pull request that no rule allows, or for which GitHub's branch rules
#   want a review. It says whose, code owners included.
# custom:
#   remedy: Have a writer who did not work on it approve it.
#   pending: true
#   quiet: true
package regate.rules.reviews.required

import data.regate.effects
import data.regate.lib

hold contains concat("; ", array.flatten([_need, _whose, sort(_uncounted)])) if not effects.allowed

hold contains {
	"message": concat("; ", array.flatten(["the branch rules on GitHub want a review", _whose])),
	"approve": _may_approve,
} if {
	effects.allowed
	input.pr.review_decision == "review_required"
}

# regate's approval stands in for nobody's on a change that people are to review.
default _may_approve := false

_may_approve if {
	data.config.merge.approve
	effects.allowed_unseen
}

_need := "it is approved, but the settings do not enforce reviews.approved" if lib.approved

else := concat("", [
	sprintf("%s needs %s and has %d", [_subject, lib.plural(max({1, lib.required_approvals}), "approval"), count(lib.approvers)]),
	_or_labels,
])

default _or_labels := ""

_or_labels := sprintf(", or the labels %s, set since the last push", [lib.list(data.config.reviews.labels)]) if {
	count(data.config.reviews.labels) > 0
	not _agent_needs_approvals
}

_agent_needs_approvals if {
	lib.by_agent
	data.config.reviews.agents.required > 0
}

default _subject := "it"

_subject := "as a coding agent's pull request it" if lib.required_approvals > data.config.reviews.required

_whose := [sprintf("%s: %s", [role, lib.list(names)]) |
	some [role, names] in [["code owners", _owners], ["requested", {name | some name in input.pr.requested_reviewers} - _owners]]
	count(names) > 0
]

_owners contains owner if {
	some [owners, logins] in {[file.owners, file.owner_logins] | some file in input.files}
	{lower(login) | some login in logins} & _approvers == set()
	some owner in owners
	lower(owner) != lower(input.pr.author)
}

_approvers contains lower(login) if some login in lib.approvers

_uncounted contains sprintf("the approval by %s %s", [review.author, lib.approval_problem(review)]) if {
	some review in input.reviews
	review.state == "approved"
}

_uncounted contains sprintf("the label %s, set by %s, %s", [label.name, _setter(label), _why_not_label(label)]) if {
	some label in input.labels
	lib.matches_name(data.config.reviews.labels, label.name)
}

_setter(label) := label.by if label.by != ""

else := "nobody known"

_why_not_label(label) := "does not count without write permission" if {
	not label.bot
	not lib.writer(label.permission)
}

else := "does not count, as they worked on it" if lower(label.by) in lib.contributors

else := "is older than the head" if not label.current
