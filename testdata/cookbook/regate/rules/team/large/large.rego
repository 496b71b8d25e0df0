# METADATA
# title: Large changes need two approvals
# description: This is policy-bot's `modified_lines`, or Mergify's `#modified-lines`. The limit is a setting under `custom`.
# custom:
#   remedy: Split it up, or get a second approval.
#   pending: true
package regate.rules.team.large

import data.regate.lib

hold contains sprintf("it changes %d lines", [lines]) if {
	not input.pr.trusted_bot
	count(lib.approvers) < 2
	lines := input.pr.additions + input.pr.deletions
	lines > data.config.custom.max_lines
}
