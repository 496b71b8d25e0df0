package regate

import data.regate.effects
import data.regate.lib

default _auto_merge := false

_auto_merge if {
	_would_merge
	count(_obstacles) == 0
}

_would_merge if {
	_verdict == "merge"
	input.pr.state == "open"
	_auto_merge_wanted
	not _ci_is_of_old_base

	# Settings that do not load may be the ones that say off.
	not "policy" in {fact.what | some fact in input.unknown}
}

_auto_merge_wanted if data.config.merge.auto == "approved"

_auto_merge_wanted if {
	data.config.merge.auto == "safe"
	effects.allowed_unseen
}

_auto_merge_wanted if {
	data.config.merge.auto == "safe"
	lib.saw_change(_label)
}

# GitHub names the pusher only for a force push. For any other since the label
# was set, everyone who can have made it must be a writer.
_auto_merge_wanted if {
	data.config.merge.auto == "safe"
	lib.writer(input.pr.author_permission)
	every commit in input.commits {
		_keeps_label(commit)
	}
	since := _label.set_at
	[push | some push in input.force_pushes; push.pushed_at >= since; not lib.writer(push.permission)] == []
}

_keeps_label(commit) if commit.by_writers

_keeps_label(commit) if {
	commit.same_diff
	data.config.reviews.keep_on_same_diff
}

_label := [label | some label in input.labels; lower(label.name) == "automerge"; lib.writer(label.permission)][0]

_notes contains {
	"rule": "regate.automerge",
	"effect": "warn",
	"message": "the label automerge does not count: no writer set it, or somebody else may have pushed since",
	"remedy": "Have a writer take the label off and set it again.",
} if {
	_verdict == "merge"
	data.config.merge.auto == "safe"
	lib.has_label("automerge")
	not _auto_merge_wanted
}
