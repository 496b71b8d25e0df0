# METADATA
# title: Has a release note
# description: |
#   With release_notes, holds a pull request whose description has no
#   release-note block with text in it. The label release-note-none does
#   instead, and trusted bots need neither.
# custom:
#   remedy: Add a fenced code block of the language release-note to the description, with the note or NONE in it.
package regate.rules.pr.release_note

import data.regate.lib

hold contains "the description has no release note" if {
	data.config.release_notes
	not _noted
}

_noted if {
	some note in input.release_notes
	note.text != ""
}

_noted if lib.has_label("release-note-none")

_noted if input.pr.trusted_bot
