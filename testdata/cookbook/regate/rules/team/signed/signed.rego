# METADATA
# title: Every commit is signed
# description: This is policy-bot's `has_valid_signatures`, or Mergify's `#commits-unverified`.
# custom:
#   remedy: Sign the commits, and push again.
package regate.rules.team.signed

hold contains sprintf("commit %s has no verified signature", [substring(commit.sha, 0, 7)]) if {
	some commit in input.commits
	not commit.signed
}
