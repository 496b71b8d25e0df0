package regate.rules.team.directory_test

import data.regate.rules.team.directory

_pull(author) := {
	"pr": {"author": author},
	"files": [{"path": "services/billing/invoice.go"}],
	"reviews": [{"author": "treasurer", "state": "approved", "permission": "write", "current": true}],
	"groups": [{"name": "acme/payments", "members": ["accountant", "treasurer"]}],
}

test_a_member_needs_one if count(directory.hold) == 0 with input as _pull("accountant")

test_an_outsider_needs_two if {
	directory.hold == {{"message": "billing needs 2 approvals from acme/payments", "reviewers": ["acme/payments"]}} with input as _pull("developer")
}
