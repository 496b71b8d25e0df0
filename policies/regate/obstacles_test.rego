package regate_test

import data.regate
import data.regate.fixture

_year_one := "0001-01-01T00:00:00Z"

_ready(merging, changes) := fixture.pull(object.union(
	{
		"pr": {"head_sha": "a1"},
		"reviews": [fixture.but(fixture.approval, {"submitted_at": "2026-03-10T10:30:00Z"})],
		"labels": [fixture.label("automerge", "reviewer")],
		"checks": [fixture.but(fixture.check("test", "success"), {"started_at": "2026-03-10T10:05:00Z"})],
		"merging": object.union(
			{
				"account": "gate[bot]", "methods": ["squash", "merge"], "behind": false, "merge_queue": false,
				"in_merge_queue": false, "ejected_at": _year_one, "below": [], "shared_head": [], "policy_error": "",
				"released_at": _year_one, "queue": {"head": "", "base": "", "out": false, "damage": "", "retried_at": _year_one},
			},
			merging,
		),
	},
	changes,
))

_retry := {"commands": [fixture.but(fixture.command("reviewer", "retry"), {"created_at": "2026-03-10T11:30:00Z"})]}

_put_out := {"queue": {
	"head": "a1", "base": "main", "out": true,
	"standing": "it is out", "problem": "Push a fix.", "url": "",
}}

# An obstacle never changes the verdict, and regate merges exactly when there is none.
_obstacles_of(pull, settings) := rules if {
	decision := regate.decision with input as pull
		with data.config.merge as object.union(data.config.merge, object.get(settings, "merge", {}))
		with data.config.queue as object.union(data.config.queue, object.get(settings, "queue", {}))
	rules := {finding.rule | some finding in decision.findings; finding.obstacle}
	decision.verdict == "merge"
	unhindered := count(rules) == 0
	decision.auto_merge == unhindered
}

test_each_obstacle_stops_the_merge[rule] if {
	some [rule, merging, settings] in [
		["regate.stack", {"below": [1, 2]}, {}],
		["regate.shared_head", {"shared_head": [{"number": 2, "state": "pending", "description": "no review"}]}, {}],
		["regate.proposed_policy", {"policy_error": "unknown key"}, {}],
		["regate.revived", {"released_at": "2026-03-10T11:00:00Z"}, {}],
		["regate.merge_queue", {"merge_queue": true, "ejected_at": "2026-03-10T11:00:00Z"}, {}],
		["regate.behind", {"behind": true}, {"queue": {"enabled": true}}],
		["regate.method", {}, {"merge": {"method": "rebase"}}],
	]
	_obstacles_of(_ready(merging, {}), settings) == {rule}
}

test_the_queue_has_three_obstacles[merging] if {
	some merging in [{"account": "github-actions[bot]"}, {"queue": {"damage": "bad JSON"}}, _put_out]
	_obstacles_of(_ready(merging, {}), {"queue": {"enabled": true}}) == {"regate.queue"}
	_obstacles_of(_ready(merging, {}), {}) == set()
}

test_what_is_no_obstacle[name] if {
	some name, [merging, changes, settings] in {
		"nothing": [{}, {}, {"merge": {"method": "merge"}}],
		"a neighbour that may merge": [{"shared_head": [{"number": 2, "state": "success", "description": ""}]}, {}, {}],
		"a check since the release": [{"released_at": "2026-03-10T10:05:00Z"}, {}, {}],
		"an approval since the release": [{"released_at": "2026-03-10T10:20:00Z"}, {}, {}],
		"a retry since the release": [{"released_at": "2026-03-10T11:00:00Z"}, _retry, {}],
		"a retry since the ejection": [{"merge_queue": true, "ejected_at": "2026-03-10T11:00:00Z"}, _retry, {}],
		"a retry since it was put out": [_put_out, _retry, {"queue": {"enabled": true}}],
		"another head was put out": [_put_out, {"pr": {"head_sha": "b2"}}, {"queue": {"enabled": true}}],
		"regate updates the branch": [{"behind": true}, {}, {"merge": {"update_branch": true}}],
	}
	_obstacles_of(_ready(merging, changes), settings) == set()
}

test_a_pull_request_that_regate_would_not_merge_has_no_obstacle if {
	decision := regate.decision with input as _ready({"below": [1]}, {"labels": []})
	decision.auto_merge == false
	[finding | some finding in decision.findings; finding.obstacle] == []
}

test_an_input_that_says_nothing_of_merging_has_no_obstacle if {
	_obstacles_of(_ready({"account": "", "methods": []}, {}), {}) == set()
}

test_an_update_of_the_branch_needs_no_new_evidence if {
	_obstacles_of(_ready({"released_at": "2026-03-10T11:00:00Z", "behind": true}, {}), {"merge": {"update_branch": true}}) == set()
}

test_nothing_merges_into_the_records if {
	decision := regate.decision with input as _ready({}, {"pr": {"base_ref": "regate/audit"}})
	decision.verdict == "hold"
}
