# METADATA
# title: Releases have settled
# description: |
#   When deps.min_age is set, holds, until approved, a trusted bot's update to a
#   release that is younger than that, deprecated, affected by an advisory, or
#   could not be looked up. A security update need not wait. Warns of the updates
#   in ecosystems that the release index does not cover. Indirect updates that the
#   bot did not announce are not judged.
# custom:
#   remedy: Approve the pull request once you have looked at the release.
#   pending: true
package regate.rules.deps.age

import data.regate.lib
import data.regate.lib.deps

hold contains {
	"message": sprintf("%s %s was published less than %s ago", [release.name, release.version, data.config.deps.min_age]),
	"remedy": "Wait, or approve the pull request.",
	"until": lib.after(release.published_at, data.config.deps.min_age),
	"quiet": true,
} if {
	some update in _waiting
	release := _release(update)
	lib.age(release.published_at) < lib.seconds(data.config.deps.min_age)
}

hold contains trim_suffix(sprintf("%s %s is deprecated: %s", [release.name, release.version, release.deprecated_reason]), ": ") if {
	some update in _judged
	release := _release(update)
	release.deprecated
}

hold contains sprintf("%s %s is affected by %s", [release.name, release.version, lib.list(release.advisories)]) if {
	some update in _judged
	release := _release(update)
	count(release.advisories) > 0
}

hold contains sprintf("the age of %s is unknown: %s", [lib.list(names), why]) if {
	some why, names in _unknown
}

warn contains {
	"message": sprintf("deps.min_age does not apply to %s: the release index does not cover that kind of dependency", [lib.list(names)]),
	"remedy": "Use the bot's own waiting period for these.",
	"quiet": true,
} if {
	names := {update.name | some update in _judged; _release(update).status == "unsupported"}
	count(names) > 0
}

_judged contains update if {
	lib.seconds(data.config.deps.min_age) > 0
	input.pr.trusted_bot
	not lib.approved
	some update in deps.counted
	[update.announced, update.direct] != [false, false]
	update.type != "removal"
}

_waiting contains update if {
	some update in _judged
	not update.security
}

_releases[[release.ecosystem, release.name, release.to]] := release if some release in input.releases

_release(update) := object.get(_releases, [[update.ecosystem, _package(update), update.to]], {"status": "failed", "problem": "it was not looked up"})

_package(update) := update.replaced_by if update.replaced_by != ""

else := update.name

_unknown[release.problem] contains _name(update) if {
	some update in _judged
	release := _release(update)
	not release.status in {"found", "not_found", "unsupported"}
}

_unknown["the release index does not list it, so it is private or very new"] contains _name(update) if {
	some update in _waiting
	_release(update).status == "not_found"
}

_unknown["the release index has no date for it"] contains _name(update) if {
	some update in _waiting
	release := _release(update)
	release.status == "found"
	not lib.age(release.published_at)
}

_name(update) := sprintf("%s %s", [_package(update), update.to]) if update.name != ""

else := "what the lock files bring"
