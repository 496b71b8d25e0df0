# METADATA
# title: Safe dependency updates merge
# description: |
#   Allows, and merges, a trusted bot's verified pull request whose updates are
#   all of a type in deps.auto_merge. A breaking update counts as major.
# custom:
#   remedy: To review such updates yourself, take their type out of deps.auto_merge.
package regate.rules.deps.safe

import data.regate.lib
import data.regate.lib.deps

allow contains {"message": sprintf("the diff holds only safe updates: %s", [lib.list(names)]), "auto": true} if {
	deps.verified
	_announced
	every update in deps.counted {
		deps.covered(update)
	}
	names := {deps.describe(update) | some update in deps.counted}
}

_announced if {
	some update in deps.counted
	update.announced
}
