package regate

import data.regate.lib

default _auto_merge := false

_auto_merge if {
	_verdict == "merge"
	_auto_merge_wanted

	# Settings that do not load may be the ones that say off.
	not "policy" in {fact.what | some fact in input.unknown}
}

_auto_merge_wanted if data.config.merge.auto == "approved"

_auto_merge_wanted if {
	data.config.merge.auto == "safe"
	some finding in _findings
	finding.effect == "allow"
	finding.auto == true
}

_auto_merge_wanted if {
	data.config.merge.auto == "safe"
	some label in input.labels
	lower(label.name) == "automerge"
	lib.writer(label.permission)
	_only_writers_pushed_since(label)
}

_only_writers_pushed_since(label) if label.current

# GitHub names the pusher only for a force push. For any other, everyone who can
# have made it must be a writer.
_only_writers_pushed_since(label) if {
	lib.writer(input.pr.author_permission)
	every commit in input.commits {
		commit.by_writers
	}
	every push in input.force_pushes {
		_harmless(push, label)
	}
}

_harmless(push, _) if lib.writer(push.permission)

_harmless(push, label) if push.pushed_at < label.set_at
