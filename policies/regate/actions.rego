package regate

import data.regate.lib

# A finding that is waived, or whose rule only warns, loses these keys.
_action_keys := {
	"labels", "temporary_labels", "remove_labels", "method", "reviewers",
	"assignees", "comment", "dismiss_reviews", "update_branch",
}

_actions.method := min(object.keys(_methods)) if count(_methods) == 1

_actions[key] := sort(values) if {
	_anything_asked
	_may_act
	some key, values in {
		"reviewers": _reviewers, "assignees": _assignees, "remove_labels": _remove_labels,
		"temporary_labels": _asked("temporary_labels"), "comments": _comments, "dismiss_reviews": _dismissals,
	}
	count(values) > 0
}

_actions.update_branch if {
	_anything_asked
	_may_act
	input.pr.behind_by > 0
	input.pr.mergeability == "mergeable"
	not _auto_merge
	some finding in _stated
	finding.update_branch == true
}

# Most decisions ask for nothing, and are spared the rest.
_anything_asked if {
	some finding in _stated
	object.keys(finding) & _action_keys != set()
}

_anything_asked if data.config.reviews.dismiss_stale

_may_act if {
	input.pr.state == "open"
	_verdict != "close"
}

# Who was requested, or what is stale, may be among the facts that are missing.
_facts_known if input.unknown == []

_methods[finding.method] contains finding.rule if {
	some finding in _stated
	finding.method in {"squash", "merge", "rebase"}
}

_findings contains {
	"rule": "regate.method",
	"effect": "hold",
	"message": sprintf("the rules disagree on how to merge: %s", [lib.list(wishes)]),
	"remedy": "Change the rules, or the pull request, so that only one method applies.",
} if {
	count(_methods) > 1
	wishes := [sprintf("%s says %v", [rule, method]) | some method, rules in _methods; some rule in rules]
}

# The names that the findings list under a key, in one spelling each.
_asked(key) := {min(spellings) | some spellings in object.get(_spellings, key, {})}

_spellings[key][lower(name)] contains name if {
	some finding in _stated
	some key in (object.keys(finding) & _action_keys)
	some name in finding[key]
	is_string(name)
	name != ""
}

# Each is requested once. A second request would void an approval, or undo what a person removed.
_reviewers contains name if {
	_facts_known
	some asked in _asked("reviewers")
	name := trim_prefix(asked, "@")
	not lower(name) in _not_to_request
}

_not_to_request contains login if some login in lib.contributors

_not_to_request contains lower(review.author) if some review in input.reviews

_not_to_request contains lower(name) if some name in input.pr.requested_reviewers

_not_to_request contains lower(event.subject) if {
	some event in input.events
	event.event in {"review_requested", "review_request_removed"}
}

# An assignee of a coding agent's pull request could no longer approve it.
_assignees contains name if {
	_facts_known
	not lib.by_agent
	some asked in _asked("assignees")
	name := trim_prefix(asked, "@")
	not lower(name) in _not_to_assign
}

_not_to_assign contains lower(login) if some login in input.pr.assignees

_not_to_assign contains lower(event.subject) if {
	some event in input.events
	event.event in {"assigned", "unassigned"}
}

# A label that some finding sets stays, or it would come and go with every run.
_remove_labels contains label if {
	_facts_known
	some name in _asked("remove_labels")
	not lower(name) in _wanted_labels
	some label in input.pr.labels
	lower(label) == lower(name)
}

_wanted_labels contains lower(name) if some name in (_asked("labels") | _asked("temporary_labels"))

_comments contains {"rule": rule, "text": concat("\n\n", texts)} if some rule, texts in _comment_texts

_comment_texts[finding.rule] contains finding.comment if {
	some finding in _stated
	trim_space(finding.comment) != ""
}

_dismissals contains {"id": review.id, "author": review.author, "message": "The pull request has changed since this review."} if {
	_facts_known
	some state in _states_to_dismiss
	some review in input.reviews
	review.state == state
	review.id != 0
	not lib.saw_change(review)
}

_states_to_dismiss contains "approved" if data.config.reviews.dismiss_stale

_states_to_dismiss contains state if some state in _asked("dismiss_reviews")
