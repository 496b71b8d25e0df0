# METADATA
# title: Documentation merges itself
# description: |
#   A writer's change to the docs alone needs no review. This is policy-bot's
#   `only_changed_files`, or Mergify's `files~=` with a merge action.
package regate.rules.team.docs_only

import data.regate.lib

allow contains {"message": "only documentation changes", "auto": true} if {
	lib.writer(input.pr.author_permission)
	lib.touches_only(["/docs", "*.md"])
}
