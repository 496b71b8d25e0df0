# METADATA
# title: No blocking label
# description: |
#   Holds for the labels do not merge, DNM, hold, on hold, blocked, WIP and needs-rebase,
#   in any spelling, and for those in stop.labels.
# custom:
#   remedy: Remove the label.
package regate.rules.pr.label

import data.regate.lib

hold contains sprintf("it has the label %s", [label]) if {
	some label in input.pr.labels
	_stops(label)
}

_stops(label) if lib.matches_name(data.config.stop.labels, label)

# These say so wherever they stand in a label.
_stops(label) if regex.match(`\b(?:(?:do ?not|don ?t|never) ?(?:(?:auto ?)?merge|land|submit)|dnm|d n m)\b`, _words(label))

# These do at the start, where a reason may follow: "blocked: upstream".
_stops(label) if regex.match(sprintf(`^%s(?:blocked|on ?hold)\b`, [_prefix]), _words(label))

# These do only as the whole label: regate/blocked and no-merge-commits mean other things.
_stops(label) if {
	whole := `hold(?: merge)?|wip|work in progress|no ?(?:auto ?)?merge|not ready|not? (?:ready )?(?:for|to) merge|needs ?rebase`
	regex.match(sprintf(`^%s(?:%s)$`, [_prefix, whole]), _words(label))
}

_prefix := `(?:(?:status|state|s|pr|merge) )?`

# Emoji, as characters or as a leading or trailing :name:, and all punctuation become spaces. Unicode calls ℹ a letter.
_words(label) := trim_space(regex.replace(regex.replace(lower(label), `^:\w+:\s*\b|\b\s*:\w+:$`, ""), `(?:[^\pL\pN]|ℹ)+`, " "))
