# METADATA
# title: Retired branches take no changes
# description: This is Mergify's `close` action. regate never closes it again once a person has reopened it.
# custom:
#   remedy: Open it against a supported branch.
package regate.rules.team.retired

close contains sprintf("%s is no longer maintained", [input.pr.base_ref]) if {
	input.pr.base_ref in data.config.custom.retired_branches
}
