# METADATA
# title: Dependencies have a known licence
# description: |
#   With `deps.licenses`, regate asks deps.dev about each new or updated dependency, but for the indirect ones that
#   only a lock file shows. A look-up that failed holds too.
# custom:
#   remedy: Have a member of acme/legal approve it.
#   pending: true
package regate.rules.team.licenses

import data.regate.lib
import data.regate.lib.deps

hold contains sprintf("%s %s has no licence that is known to be allowed", [update.name, update.to]) if {
	not lib.approved_by(["acme/legal"], 1)
	some update in deps.counted
	update.ecosystem in {"cargo", "go", "maven", "npm", "nuget", "pypi", "rubygems"}
	update.type != "removal"
	not _allowed(update)
}

_allowed(update) if {
	some release in input.releases
	[release.ecosystem, release.name, release.to] == [update.ecosystem, update.name, update.to]
	count(release.licenses) > 0
	every license in release.licenses {
		license in data.config.custom.licenses
	}
}
