# METADATA
# title: Release notes can hold a minor update
# description: An update in production whose notes announce breaking changes waits for an approval, whatever its version says.
# custom:
#   remedy: Read the release notes, then approve.
#   pending: true
package regate.rules.team.breaking_notes

import data.regate.lib

hold contains sprintf("the notes of %s %s announce breaking changes", [update.name, update.to]) if {
	not lib.approved
	some update in input.updates
	update.notes_breaking
	update.scope == "production"
}
