package regate

import data.regate.lib

default _auto_merge := false

_auto_merge if {
	_verdict == "merge"
	input.pr.state == "open"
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
	_label.current
}

# GitHub names the pusher only for a force push. For any other since the label
# was set, everyone who can have made it must be a writer.
_auto_merge_wanted if {
	data.config.merge.auto == "safe"
	lib.writer(input.pr.author_permission)
	every commit in input.commits {
		commit.by_writers
	}
	since := _label.set_at
	[push | some push in input.force_pushes; push.pushed_at >= since; not lib.writer(push.permission)] == []
}

_label := [label | some label in input.labels; lower(label.name) == "automerge"; lib.writer(label.permission)][0]
