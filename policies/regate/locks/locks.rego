# METADATA
# description: What keeps a repository from getting round a shared policy's lock. The engine adds a file to this package.
package regate.locks

import data.regate.lib

# METADATA
# description: By rule id and key, the message for a finding that gets round a lock with that key.
default forbidden := {}

# METADATA
# description: Whether a broken policy has left out rules that may be locked, or that waivers.never names.
default protected_rules_missing := false

# METADATA
# description: Whether the pull request changes only regate's own files, as the repair of a policy does.
# scope: document
default may_be_repair := false

may_be_repair if lib.touches_only(["/.github/regate", "/.github/regate.{yml,yaml}", "/.github/workflows/regate.{yml,yaml}"])

# METADATA
# description: The finding, or in its place a hold if it gets round a lock.
checked(finding) := {"rule": "pr.broken_policy", "effect": "hold", "message": min(messages), "waivable": may_be_repair} if {
	keys := forbidden[finding.rule]
	messages := {message | some key, message in keys; _uses(finding, key)}
	count(messages) > 0
}

else := finding

_uses(finding, key) if _gets_round(key, finding[key])

# With a person's token, regate sets labels as a writer.
_uses(finding, "auto") if {
	some key in {"labels", "temporary_labels"}
	some label in finding[key]
	lower(label) == "automerge"
}

_gets_round(key, value) if {
	key in {"auto", "approve"}
	value == true
}

_gets_round("method", value) if value in ({"squash", "merge", "rebase"} - {data.config.merge.method})

# regate is an App, so a label that it sets can count as an approval.
_gets_round(key, value) if {
	key in {"labels", "temporary_labels"}
	some label in value
	lib.matches_name(data.config.reviews.labels, label)
}

_gets_round("remove_labels", value) if {
	some name in value
	lib.has_label(name)
	some message in data.regate.rules.pr.label.hold
	lower(message) == lower(sprintf("it has the label %s", [name]))
}

_gets_round("dismiss_reviews", value) if "changes_requested" in value
