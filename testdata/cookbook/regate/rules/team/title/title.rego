# METADATA
# title: Titles follow Conventional Commits
# description: This is Mergify's `title~=`, or policy-bot's `title`.
# custom:
#   remedy: "Start the title with a type, as in `fix: retry uploads`."
package regate.rules.team.title

hold contains "the title has no type" if {
	not input.pr.trusted_bot
	not regex.match(`^(feat|fix|docs|test|refactor|chore)(\(.+\))?!?: `, input.pr.title)
}
