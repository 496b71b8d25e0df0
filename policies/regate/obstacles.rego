package regate

import data.regate.lib

# An obstacle keeps regate from merging a pull request that may merge. Obstacles are
# not rules: a person can still merge, and no setting or waiver lifts one.
_notes contains object.union(obstacle, {"effect": "warn", "obstacle": true}) if {
	_would_merge
	some obstacle in _obstacles
}

# GitHub would merge a stack's lower pull requests too, at heads that cannot be
# pinned. In a stack made by hand, the one below would get a new head to review.
_obstacles contains {
	"rule": "regate.stack",
	"message": sprintf("its turn comes after #%d below it in the stack", [array.reverse(input.merging.below)[0]]),
	"quiet": true,
}

_obstacles contains {
	"rule": "regate.shared_head",
	"message": sprintf("#%d is at the same commit and may not merge: %s", [other.number, other.description]),
	"quiet": true,
} if {
	some other in input.merging.shared_head
	other.state != "success"
}

_obstacles contains {
	"rule": "regate.proposed_policy",
	"message": sprintf("its settings or policies do not load: %s", [input.merging.policy_error]),
	"remedy": "Once merged, they would hold every pull request. Repair them, and check them with `regate test`.",
} if {
	input.merging.policy_error != ""
}

_obstacles contains {
	"rule": "regate.revived",
	"message": "its checks are older than the release that it waited for",
	"remedy": "It merges after a new check or approval, or a comment `/regate retry`.",
} if {
	input.merging.released_at != _never
	not _evidence_since(input.merging.released_at)

	# An update of the branch is no merge, and brings the new checks.
	not _updates_branch
}

_obstacles contains {
	"rule": "regate.merge_queue",
	"message": "it left the merge queue unmerged",
	"remedy": "Push a fix, or comment `/regate retry` to queue it again.",
} if {
	input.merging.merge_queue
	not input.merging.in_merge_queue
	input.merging.ejected_at != _never
	not _retried_since(input.merging.ejected_at)
}

_obstacles contains {
	"rule": "regate.behind",
	"message": "the branch rules want it up to date with its base",
	"remedy": concat("", ["Update the branch, or set `merge.update_branch: true`.", _behind_in_queue]),
} if {
	_merges_directly
	input.merging.behind
	not data.config.merge.update_branch
}

_obstacles contains {
	"rule": "regate.method",
	"message": sprintf("the merge method is %s, and the repository and its branch rules allow only: %s", [
		_wanted_method,
		concat(", ", input.merging.methods),
	]),
	"remedy": "Allow that method, or change `merge.method` or the rule that asks for it.",
} if {
	_merges_directly
	_methods_known
	not _method_allowed
}

_obstacles contains {
	"rule": "regate.queue",
	"message": "the queue needs an App's token",
	"remedy": concat(" ", [
		"It cannot test anything, because pushes made with `GITHUB_TOKEN` start no CI.",
		"Give regate a GitHub App's token, or set `queue.enabled: false`.",
	]),
} if {
	_uses_own_queue
	input.merging.account == "github-actions[bot]"
}

_obstacles contains {"rule": "regate.queue", "message": sprintf("the queue cannot be read: %s", [damage])} if {
	_uses_own_queue
	damage := input.merging.queue.damage
	damage != ""
}

_obstacles contains {"rule": "regate.queue", "message": entry.standing, "remedy": entry.problem, "url": entry.url} if {
	_uses_own_queue
	entry := input.merging.queue
	entry.out
	[entry.head, entry.base] == [input.pr.head_sha, input.pr.base_ref]
	not _retried_since(entry.retried_at)
}

_findings contains {
	"rule": "regate.records",
	"effect": "hold",
	"message": "its base, regate/audit, holds regate's records and takes no pull requests",
	"remedy": "Change its base, or close it.",
} if {
	input.pr.base_ref == "regate/audit"
}

_never := "0001-01-01T00:00:00Z"

_merges_directly if input.merging.merge_queue == false

_updates_branch if {
	_merges_directly
	input.merging.behind
	data.config.merge.update_branch
}

# An Input that an earlier release stored, or that a program filled in, may lack both.
_methods_known if count(input.merging.methods) > 0

_methods_known if input.merging.account != ""

_uses_own_queue if {
	_merges_directly
	data.config.queue.enabled
}

default _behind_in_queue := ""

_behind_in_queue := " With that rule no batch can land whole. The queue tests against the base's tip, so turn the rule off." if {
	data.config.queue.enabled
}

_wanted_method := min(object.keys(_methods)) if count(_methods) > 0

else := data.config.merge.method

_method_allowed if _wanted_method in input.merging.methods

_method_allowed if {
	_wanted_method == "auto"
	count(input.merging.methods) > 0
}

_retried_since(at) if {
	some command in input.commands
	command.name == "retry"
	command.created_at > at
}

_evidence_since(at) if _retried_since(at)

_evidence_since(at) if {
	some check in input.checks
	check.state == "success"
	check.started_at >= at
}

_evidence_since(at) if {
	some review in input.reviews
	review.state == "approved"
	lib.writer(review.permission)
	review.author != input.merging.account
	review.submitted_at >= at
}
