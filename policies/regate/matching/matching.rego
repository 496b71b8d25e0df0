# METADATA
# description: Turns globs into regular expressions, and searches long lists with them. Rules of your own use the library instead.
package regate.matching

# METADATA
# description: One regular expression for the paths that match any of the globs, which is far quicker than a loop in Rego.
path_pattern(globs) := sprintf("(?s)^(?:%s)$", [concat("|", [_path_alternative(pattern) | some pattern in listed(globs)])])

# METADATA
# description: The same for names, in any letter case.
name_pattern(globs) := sprintf("(?is)^(?:%s)$", [concat("|", [replace(_translate(pattern), "[^/]", ".") | some pattern in listed(globs)])])

# METADATA
# description: A list, or one text as a list.
listed(globs) := [globs] if is_string(globs)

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
