# METADATA
# description: Helpers that keep rules short.
package regate.lib

# METADATA
# description: |
#   Whether a path matches any of the globs. As in CODEOWNERS, a glob without a
#   slash matches at any depth, and one that names a folder covers all below it.
matches_path(globs, path) if {
	count(globs) > 0
	regex.match(_path_pattern(globs), path)
}

# METADATA
# description: Whether a name matches any of the globs, in any letter case. Here * also matches a slash.
matches_name(globs, name) if {
	count(globs) > 0
	regex.match(_name_pattern(globs), name)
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
changed(globs) := {path |
	count(globs) > 0
	pattern := _path_pattern(globs)
	some path in paths
	regex.match(pattern, path)
}

# METADATA
# description: Whether any changed path matches any of the globs.
touches(globs) if count(changed(globs)) > 0

# METADATA
# description: Whether some path changes, and every one matches one of the globs.
touches_only(globs) if {
	count(paths) > 0
	changed(globs) == paths
}

# One regular expression for all the globs is far quicker than a loop in Rego.
_path_pattern(globs) := sprintf("(?s)^(?:%s)$", [concat("|", [_path_alternative(pattern) | some pattern in _listed(globs)])])

_name_pattern(globs) := sprintf("(?is)^(?:%s)$", [concat("|", [replace(_translate(pattern), "[^/]", ".") | some pattern in _listed(globs)])])

_listed(globs) := [globs] if is_string(globs)

else := globs

_path_alternative(pattern) := concat("", [
	_depth(trim_suffix(pattern, "/")),
	_translate(regex.replace(pattern, `^\.?/|/$`, "")),
	_below(pattern),
])

_depth(pattern) := "" if contains(pattern, "/")

else := "(?:.*/)?"

# A wildcard at the end names files: *.md must not cover a.md/main.go.
_below(pattern) := "" if regex.match(`[*?][^/]*$`, pattern)

else := "(?:/.*)?"

# Brackets stay literal: bots' logins and checks' names have them.
_translate(pattern) := pattern if regex.match(`^[\w /-]*$`, pattern)

else := strings.replace_n(
	{"\u0001": "(?:.*/)?", "\u0002": ".*", "*": "[^/]*", "?": "[^/]"},
	replace(replace(_alternatives(regex.replace(pattern, `[.+^$()|\[\]\\]`, `\$0`)), "**/", "\u0001"), "**", "\u0002"),
)

_alternatives(pattern) := concat("", [_group(part) | some part in regex.find_n(`\{[^{}]*,[^{}]*\}|[^{}]+|[{}]`, pattern, -1)])

_group(part) := sprintf("(%s)", [replace(trim(part, "{}"), ",", "|")]) if regex.match(`^\{.*,`, part)

else := regex.replace(part, `[{}]`, `\$0`)
