# METADATA
# description: Helpers for rules about dependency updates.
package regate.lib.deps

# METADATA
# description: |
#   The updates that count for risk. An indirect one that the bot did not announce
#   counts only if it is a major, a downgrade or a feature release.
# scope: document
counted contains update if {
	some update in input.updates
	[update.announced, update.direct] != [false, false]
}

counted contains update if {
	some update in input.updates
	update.type in {"major", "downgrade"}
}

counted contains update if {
	some update in input.updates
	feature_release(update)
}

# METADATA
# description: The counted updates that are known to be breaking, or are feature releases.
# scope: document
breaking contains update if {
	some update in counted
	update.breaking
	update.type != "unknown"
}

breaking contains update if {
	some update in counted
	feature_release(update)
}

# METADATA
# description: The updates, counted or not, whose name matches any of the globs.
named(globs) := {update |
	some update in input.updates
	data.regate.lib.matches_name(globs, update.name)
}

# METADATA
# description: |
#   The types that may merge by themselves for an update, from the last match in deps.packages, or
#   else deps.auto_merge. If its ecosystem is not known, only those that every ecosystem would allow.
auto_merge(update) := _listed(update, update.ecosystem) if update.ecosystem != ""

else := [kind |
	some kind in _listed(update, "")
	every ecosystem in _listed_ecosystems {
		kind in _listed(update, ecosystem)
	}
]

# METADATA
# description: |
#   Whether the settings let an update merge by itself. A breaking one and a feature release
#   count as major. An unknown one never may, nor a digest that the bot did not announce.
covered(update) if {
	update.type != "unknown"
	[update.type, update.announced] != ["digest", false]
	allowed := auto_merge(update)
	every needed in _types(update) {
		needed in allowed
	}
}

# METADATA
# description: An update as a message names it, such as left-pad 1.3.0 → 1.3.1.
describe(update) := "the lock files" if update.name == ""

else := sprintf("%s → %s", [_with(update.name, update.from), _with(update.replaced_by, update.to)]) if update.replaced_by != ""

else := trim_space(sprintf("%s %s%s", [update.name, _short(update.from), _short(update.to)])) if "" in {update.from, update.to}

else := sprintf("%s %s → %s", [update.name, _short(update.from), _short(update.to)])

_with(name, version) := trim_space(concat(" ", [name, _short(version)]))

_short(version) := regex.replace(version, `^([0-9a-f]{7})[0-9a-f]{33,}$`, "$1")

_types(update) := {update.type} if {
	update.breaking == false
	not feature_release(update)
} else := ({update.type} - {"minor", "patch"}) | {"major"}
