package regate.rules.team.stewards_test

import data.regate.rules.team.stewards

_pull := {"files": [{"path": "billing/tax.go"}]}

test_another_approval_does_not_do if {
	stewards.hold == {"/billing needs an approval from one of accountant, treasurer"} with input as _pull
		with data.regate.lib.approvers as {"reviewer"}
}

test_a_steward_releases_it if count(stewards.hold) == 0 with input as _pull with data.regate.lib.approvers as {"treasurer"}
