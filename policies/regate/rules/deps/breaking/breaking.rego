# METADATA
# title: Breaking updates are reviewed
# description: |
#   Holds, until approved, a trusted bot's update that is breaking, of unknown
#   size, a feature release, a downgrade or a replacement, unless deps.auto_merge
#   covers it, and a digest that the bot did not announce.
# custom:
#   remedy: Approve the pull request once you have read the release notes.
#   pending: true
package regate.rules.deps.breaking

import data.regate.lib
import data.regate.lib.deps

hold contains message if some message in array.slice(sort(_messages), 0, _most)

hold contains sprintf("%s may break too", [lib.plural(count(_messages) - _most, "further update")]) if count(_messages) > _most

_most := 20

_messages contains concat("", [deps.describe(update), " ", _what(update), _aside(update)]) if {
	input.pr.trusted_bot
	not lib.approved
	some update in deps.counted
	not deps.covered(update)
}

_what(update) := "is a new dependency" if {
	[update.type, update.announced, update.from] == ["unknown", false, ""]
}

else := _by_type[update.type] if update.type in object.keys(_by_type)

else := "is a feature release, which may break" if deps.feature_release(update)

else := "is a digest, which could be any version" if [update.type, update.announced] == ["digest", false]

else := "may break: before 1.0, even a small step can" if {
	update.breaking
	regex.match(`^(?:[^\d.]*0\.[\d.*]*)+$`, concat(" ", [update.from, update.to]))
}

else := "may break: its suffix marks a pre-release or another build" if {
	update.breaking
	regex.match(`\d[._-]?[A-Za-z]|\d-\d`, concat(" ", [update.from, update.to]))
}

else := "may break: it moves a version that is below 1.0, or a pre-release" if update.breaking

_by_type := {
	"major": "is a major update",
	"downgrade": "is a downgrade",
	"replacement": "is a replacement",
	"unknown": "is a change of unknown size",
}

_aside(update) := sprintf("; the bot did not announce it, but %s has it", [_shown_by(update)]) if not update.announced

else := "; the release notes announce breaking changes" if update.notes_breaking

else := ""

_shown_by(update) := update.manifest if update.manifest != ""

else := "the rendered diff"
