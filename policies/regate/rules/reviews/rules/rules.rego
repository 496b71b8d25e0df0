# METADATA
# title: The right people approve
# description: |
#   Holds a change to the paths of an entry of reviews.rules, renames and safe
#   updates included, until enough of the people whom it names approve.
# custom:
#   remedy: >-
#     Ask one of them for an approval. It counts if they have write permission
#     and did not work on the pull request.
#   pending: true
package regate.rules.reviews.rules

import data.regate.lib

hold contains {"message": concat("; ", array.concat([need], _uncounted(rule))), "reviewers": _to_request(rule)} if {
	some rule in data.config.reviews.rules
	subject := _subject(rule)
	wanted := object.get(rule, "count", 1)
	given := count(lib.approvers_among(rule.from))
	given < wanted
	need := sprintf("%s needs %s from %s%s", [subject, lib.plural(wanted, "approval"), lib.list(rule.from), _has(rule, given)])
}

_has(rule, _) := sprintf(", and regate cannot read who is in %s", [lib.list(unread)]) if {
	unread := _unread_teams(rule)
	count(unread) > 0
}

_has(rule, given) := sprintf(" and has %d", [given]) if count(_unread_teams(rule)) == 0

_unread_teams(rule) := [name |
	"teams" in {fact.what | some fact in input.unknown}
	some name in rule.from
	contains(name, "/")
	not lower(trim_prefix(name, "@")) in _read_groups
]

_read_groups contains group.name if some group in input.groups

_subject(rule) := "it" if object.get(rule, "paths", []) == []

else := sprintf("the change to %s", [lib.list(lib.changed(rule.paths))]) if lib.touches(rule.paths)

else := sprintf("it may change %s, so it", [lib.list(rule.paths)]) if "files" in {fact.what | some fact in input.unknown}

_uncounted(rule) := [problem | some [login, problem] in _problems; lib.among(login, rule.from)]

_problems := [[review.author, sprintf("the approval by %s %s", [review.author, lib.approval_problem(review)])] |
	some review in input.reviews
	review.state == "approved"
]

_to_request(rule) := [name | rule.request; not input.pr.draft; some name in rule.from]
