# METADATA
# title: Not a draft
# description: Holds a draft, and a pull request whose title says WIP, DO NOT MERGE or DNM, or matches stop.titles.
# custom:
#   remedy: Mark it ready for review.
#   quiet: true
package regate.rules.pr.draft

import data.regate.lib

hold contains "it is a draft" if input.pr.draft

hold contains {"message": "the title marks it as work in progress", "remedy": "Take the mark out of the title."} if {
	regex.match(`(?i)(^\W*|: )wip\b|[\[(]wip[\])]|- wip$|^\W*(draft|work in progress)\s*[:\])]`, input.pr.title)
}

hold contains {"message": "the title says not to merge it", "remedy": "Take the mark out of the title."} if _says_stop

_says_stop if lib.matches_name(data.config.stop.titles, input.pr.title)

_says_stop if {
	# Every mark has one of these words, and few titles do.
	regex.match(`(?i)merge|dnm|hold|blocked|land|submit`, input.pr.title)
	some pattern in _marks
	regex.match(pattern, input.pr.title)
}

_phrase := `(?:do[\s_.-]*not|don['’]?t|never)[\s_.-]*merge`

# Within a sentence, as in "fix: do not merge equal keys", the words describe the change.
_marks := [
	sprintf(`(?i)^[\W_]*(?:please\W+)?%s(?:\b|_)`, [_phrase]),
	sprintf(`(?i)(?:\b|_)%s(?:\s*(?:$|[^\w\s])|_|\s+(?:yet|until|till|before|this|me|please|pls)\b)`, [_phrase]),
	sprintf(`(?i)[\[(]\s*(?:%s\b|(?:dnm|no[\s_-]*merge|(?:on[\s_-]*)?hold|not for merge)\s*[\])])`, [_phrase]),
	`(?i)[\[(]\s*(?:blocked|do[\s_-]*not[\s_-]*(?:land|submit))\s*[\])]`,
	`\b(?:DO[\s_-]*NOT|DON['’]?T)[\s_-]*(?:MERGE|LAND|SUBMIT)\b`,
	# DNM-12 is a ticket, and a lower-case dnm within a sentence is a name.
	`(?:^|[^\w@.-])DNM(?:$|[^\w-]|-\D)`,
	`(?i)^\W*dnm(?:$|[^\w-])|[-:,|]\s+dnm\W*$|^\W*(?:no[\s_-]*merge|on hold|hold|not for merge)\s*:`,
]
