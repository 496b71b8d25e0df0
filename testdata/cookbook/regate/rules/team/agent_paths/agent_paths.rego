# METADATA
# title: Agents keep out of the workflows
# description: |
#   A coding agent's change to CI needs the platform team, and whoever set the agent to work does not count.
#   To ask more approvals of all their pull requests, set `reviews.agents.required`.
# custom:
#   remedy: Have a member of acme/platform approve it.
#   pending: true
package regate.rules.team.agent_paths

import data.regate.lib

hold contains sprintf("%s changes %s", [input.pr.author, lib.list(paths)]) if {
	lib.by_agent
	paths := lib.changed(["/.github", "CODEOWNERS"])
	count(paths) > 0
	not lib.approved_by(["acme/platform"], 1)
}
