# METADATA
# title: No conflicts
# description: Holds until GitHub says that the head merges cleanly.
# custom:
#   remedy: Rebase it, or merge the base into it.
package regate.rules.pr.conflict

hold contains sprintf("it conflicts with %s", [input.pr.base_ref]) if input.pr.mergeability == "conflicting"

hold contains {
	"message": "GitHub has not yet worked out whether it merges cleanly",
	"remedy": "Wait a moment.",
	"pending": true,
	"quiet": true,
} if {
	not _known
	not _closed
}

hold contains {
	"message": "it is closed, so GitHub does not say whether it merges cleanly",
	"remedy": "GitHub works that out once it is reopened.",
	"pending": true,
	"quiet": true,
} if {
	not _known
	_closed
}

_closed if input.pr.state == "closed"

_known if input.pr.mergeability in {"mergeable", "conflicting"}

# GitHub gives no mergeability once a pull request is merged.
_known if input.pr.state == "merged"
