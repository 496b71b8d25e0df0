package regate.rules.team.agent_paths_test

import data.regate.rules.team.agent_paths

_pull(assignees) := {
	"pr": {"author": "coder[bot]", "author_bot": true, "assignees": assignees},
	"files": [{"path": ".github/workflows/ci.yml"}],
	"reviews": [{"author": "operator", "state": "approved", "permission": "write", "current": true}],
	"groups": [{"name": "acme/platform", "members": ["operator"]}],
}

test_the_team_releases_it if count(agent_paths.hold) == 0 with input as _pull([])

test_whoever_set_it_to_work_does_not if {
	agent_paths.hold == {"coder[bot] changes .github/workflows/ci.yml"} with input as _pull(["operator"])
}
