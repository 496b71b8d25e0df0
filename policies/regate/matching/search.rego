package regate.matching

# Hundreds of globs, each tried on thousands of subjects, would take minutes. So the subjects are joined
# into one text, and a glob is tried only on the lines that have its rarest run of plain characters.

# METADATA
# description: An array of subjects, prepared for the functions below. Its text has a line for each, which ends in its position.
index(subjects) := {"subjects": subjects, "text": _folded(concat("", lines))} if {
	lines := [sprintf("%s\t%d\n", [replace(subject, "\n", " "), i]) | some i, subject in subjects]
}

# METADATA
# description: The positions in an index of all the subjects that match a glob, and perhaps of others.
candidates(pattern, indexed) := {to_number(line[1]) |
	some line in regex.find_all_string_submatch_n(sprintf(`\Q%s\E.*\t(\d+)\n`, [_rarest_run(pattern, indexed.text)]), indexed.text, -1)
}

# METADATA
# description: The paths in an index that match a glob.
paths(pattern, indexed) := {path |
	positions := candidates(pattern, indexed)
	count(positions) > 0
	expression := path_pattern([pattern])
	some i in positions
	path := indexed.subjects[i]
	regex.match(expression, path)
}

# METADATA
# description: The positions in an index of the names that match a glob.
names(pattern, indexed) := {i |
	positions := candidates(pattern, indexed)
	count(positions) > 0
	expression := name_pattern([pattern])
	some i in positions
	regex.match(expression, indexed.subjects[i])
}

# A run has no slash or dot at its ends, where a path's glob can match without one.
_rarest_run(pattern, text) := rarest[1] if {
	runs := regex.find_n(`\w(?:[\w ./-]*\w)?`, _folded(regex.replace(pattern, `\{[^{}]*\}`, "*")), -1)
	rarest := min({[strings.count(text, run), run] | some run in runs})
} else := ""

# Regular expressions take the long s and the Kelvin sign for s and k, and so does this.
_folded(text) := lower(upper(text))
