# METADATA
# title: The settings and policies work
# description: |
#   Holds every pull request while the repository's own settings or policies do
#   not load, or fail on it. The built-in rules, and what a shared policy locks,
#   run in their place. It also holds, and cannot be waived, when the built-in
#   rules run out of time.
# custom:
#   remedy: >-
#     The fault is in the default branch's policy, and not in this pull request.
#     A maintainer can repair it in a pull request, check that with `regate test`,
#     and comment `/regate waive pr.broken_policy REASON` there.
package regate.rules.pr.broken_policy

import data.regate.locks

hold contains fact.why if {
	not _unwaivable
	some fact in input.unknown
	fact.what == "policy"
}

hold contains {
	"message": fact.why,
	"remedy": "Repair the policy, or the token's access to a shared one. Until then only a change to regate's own files can be waived.",
	"waivable": false,
} if {
	_unwaivable
	some fact in input.unknown
	fact.what == "policy"
}

# A waiver here would be one of each rule that is left out.
_unwaivable if {
	locks.protected_rules_missing
	not locks.may_be_repair
}
