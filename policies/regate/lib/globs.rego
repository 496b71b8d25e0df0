# METADATA
# description: Helpers that keep rules short.
package regate.lib

import data.regate.matching

# METADATA
# description: |
#   Whether a path matches any of the globs. As in CODEOWNERS, a glob without a
#   slash matches at any depth, and one that names a folder covers all below it.
matches_path(globs, path) if {
	count(globs) > 0
	regex.match(matching.path_pattern(globs), path)
}

# METADATA
# description: Whether a name matches any of the globs, in any letter case. Here * also matches a slash.
matches_name(globs, name) if {
	count(globs) > 0
	regex.match(matching.name_pattern(globs), name)
}

# METADATA
# description: Every path that the pull request changes, with the old paths of renamed files.
paths := {file.path | some file in input.files} | {file.old_path |
	some file in input.files
	file.status != "copied"
	file.old_path != ""
}

# METADATA
# description: The changed paths that match any of the globs.
changed(globs) := union({_changed_by(pattern) | count(globs) > 0; some pattern in matching.listed(globs)})

# METADATA
# description: Whether any changed path matches any of the globs.
touches(globs) if count(changed(globs)) > 0

# METADATA
# description: Whether some path changes, and every one matches one of the globs.
touches_only(globs) if {
	count(paths) > 0
	changed(globs) == paths
}

_changed_by(pattern) := matching.paths(pattern, _path_index)

_path_index := matching.index(sort(paths))
