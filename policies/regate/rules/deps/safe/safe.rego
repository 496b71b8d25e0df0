# METADATA
# title: Safe dependency updates merge
# description: |
#   Allows, and merges, a trusted bot's verified pull request whose updates are
#   all of a type in deps.auto_merge. A breaking update counts as major.
#   With deps.follow_bot, the bot's own text must not say otherwise.
#   Where no other rule would, says why a bot's pull request needs a review.
# custom:
#   remedy: To review such updates yourself, take their type out of deps.auto_merge.
package regate.rules.deps.safe

import data.regate.lib
import data.regate.lib.deps

allow contains {"message": sprintf("the diff holds only safe updates: %s", [lib.list(names)]), "auto": true} if {
	deps.verified
	_announced
	not _bot_objects
	every update in deps.counted {
		deps.covered(update)
	}
	names := {deps.describe(update) | some update in deps.counted}
}

warn contains {
	"message": sprintf("%s does not let %s updates merge by themselves: %s", [setting, kind, lib.list(names)]),
	"remedy": sprintf("Approve the pull request, or add %s to that setting.", [kind]),
	"quiet": true,
} if {
	some setting, kinds in _left_out
	some kind, names in kinds
}

warn contains {
	"message": "the title and the description name no update that regate can read",
	"remedy": "Approve the pull request. If the bot's template leaves out its list of updates, put it back.",
	"quiet": true,
} if {
	_unreviewed
	not _announced
}

warn contains {
	"message": sprintf("deps.follow_bot is on, and %s", [_bot_objects]),
	"remedy": "Approve the pull request, or turn automerge on for this update in the bot's own settings.",
	"quiet": true,
} if {
	_unreviewed
}

_bot_objects := _objections[input.bot.automerge] if data.config.deps.follow_bot

_objections := {
	"disabled": "the bot says that this update is not to merge by itself",
	"unknown": "what the bot says of merging is cut off",
}

# deps.breaking speaks for the other types.
_left_out[_setting(update)][update.type] contains deps.describe(update) if {
	_unreviewed
	some update in deps.counted
	update.type in {"patch", "minor", "digest", "pin", "lockfile", "removal"}
	[update.type, update.announced] != ["digest", false]
	not update in deps.breaking
	not update.type in deps.auto_merge(update)
}

_setting(update) := "deps.auto_merge" if deps.auto_merge(update) == data.config.deps.auto_merge

else := "deps.packages"

_unreviewed if {
	deps.verified
	not lib.approved
}

_announced if {
	some update in deps.counted
	update.announced
}
