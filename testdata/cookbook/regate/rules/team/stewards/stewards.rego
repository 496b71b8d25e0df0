# METADATA
# title: Some paths need certain people
# description: |
#   This is policy-bot's `changed_files` with `requires.users`, or Mergify's `approved-reviews-by`.
#   The setting `reviews.rules` does the same.
# custom:
#   remedy: Ask one of them for a review.
#   pending: true
package regate.rules.team.stewards

import data.regate.lib

hold contains sprintf("%s needs an approval from one of %s", [area.path, lib.list(area.logins)]) if {
	some area in data.config.custom.stewards
	lib.touches([area.path])
	[login | some login in area.logins; login in lib.approvers] == []
}
