# METADATA
# title: Not a draft
# description: Holds a draft, and a pull request whose title says WIP.
# custom:
#   remedy: Mark it ready for review.
#   quiet: true
package regate.rules.pr.draft

hold contains "it is a draft" if input.pr.draft

hold contains {"message": "the title marks it as work in progress", "remedy": "Take the mark out of the title."} if {
	regex.match(`(?i)(^\W*|: )wip\b|[\[(]wip[\])]|- wip$|^\W*(draft|work in progress)\s*[:\])]`, input.pr.title)
}
