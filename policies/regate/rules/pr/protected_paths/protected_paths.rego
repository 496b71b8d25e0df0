# METADATA
# title: Protected paths are reviewed
# description: |
#   Holds, until approved, a change to protected_paths or to regate's own
#   settings, policies and workflows, renames included.
# custom:
#   remedy: Have a writer who did not work on it approve it. If there is none, comment `/regate waive pr.protected_paths REASON`.
#   pending: true
package regate.rules.pr.protected_paths

import data.regate.lib

hold contains sprintf("it changes protected paths: %s", [lib.list(paths)]) if {
	not lib.approved
	paths := lib.changed(array.concat(_own, data.config.protected_paths))
	count(paths) > 0
}

_own := [".github/regate.{yml,yaml}", ".github/regate", ".github/workflows/regate{,-wake}.{yml,yaml}"]
