package regate.lib.deps

import data.regate.matching

_packages := data.config.deps.packages

_listed_ecosystems contains object.get(entry, "ecosystem", "") if some entry in _packages

# The types that the settings let merge for an update, if it is of this ecosystem.
_listed(update, ecosystem) := _packages[last].auto_merge if {
	count(_packages) > 0
	last := max({i | some i in _entries_to_try(update); _applies(_packages[i], update, ecosystem)})
} else := data.config.deps.auto_merge

_applies(entry, update, ecosystem) if {
	object.get(entry, "ecosystem", "") in {"", ecosystem}
	object.get(entry, "scope", "") in {"", update.scope}
	_entry_matches(object.get(entry, "match", ""), update)
}

_entry_matches("", _)

_entry_matches(pattern, update) if _matches([pattern], update)

_matches(globs, update) if data.regate.lib.matches_name(globs, update.name)

_matches(globs, update) if {
	data.regate.lib.matches_name(_plain_globs(update.ecosystem, globs), _plain(update.ecosystem, update.name))
}

_plain_globs(ecosystem, globs) := [_plain(ecosystem, pattern) | some pattern in globs] if ecosystem in {"pypi", "docker"}

# These registries have several spellings for one name.
_plain("pypi", name) := regex.replace(regex.replace(name, `\[.*\]$`, ""), `[-_.]+`, "-")

_plain("docker", name) := regex.replace(name, `^(?:docker\.io/)?(?:library/)?([\w.-]+(?:/[\w.-]+)?)$`, "$1")

_spellings(name) := {name, _plain("pypi", name), _plain("docker", name)}

# The positions of the entries that may apply to an update. A rule can also ask about one that the Input lacks.
_entries_to_try(update) := object.get(_entries_by_name, update.name, set()) if update.name in _update_names

_entries_to_try(update) := _last_entries if not object.get(update, "name", null) in _update_names

_update_names contains update.name if some update in input.updates

_entries_by_name[name] contains i if {
	names := sort(_update_names)
	indexed := matching.index([concat(" ", _spellings(name)) | some name in names])
	some i in _last_entries
	some pattern in _spellings(object.get(_packages[i], "match", ""))
	some position in matching.candidates(pattern, indexed)
	name := names[position]
}

# Of entries with the same conditions, only the last can count.
_last_entries contains max(positions) if some positions in _entries_by_conditions

_entries_by_conditions[object.remove(entry, ["auto_merge"])] contains i if some i, entry in _packages
