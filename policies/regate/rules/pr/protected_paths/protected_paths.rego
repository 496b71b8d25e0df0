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
	paths := _own | lib.changed(data.config.protected_paths)
	count(paths) > 0
}

_own contains path if {
	some path in lib.paths
	regex.match(`^\.github/(regate(\.ya?ml$|/|$)|workflows/regate(-wake)?\.ya?ml$)`, path)
}
