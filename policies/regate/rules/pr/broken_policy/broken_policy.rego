# METADATA
# title: The settings and policies work
# description: |
#   Holds every pull request while the repository's own settings or policies do
#   not load, or fail on it. The built-in rules run in their place.
# custom:
#   remedy: >-
#     Repair them in a pull request, check it with `regate test`, and comment
#     `/regate waive pr.broken_policy REASON` there.
package regate.rules.pr.broken_policy

hold contains fact.why if {
	some fact in input.unknown
	fact.what == "policy"
}
