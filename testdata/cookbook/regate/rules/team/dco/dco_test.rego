package regate.rules.team.dco_test

import data.regate.rules.team.dco

_commit(signer) := {"sha": "1111111111", "author_email": "dev@example.com", "trailers": [{"key": "signed-off-by", "value": signer}]}

test_the_author_signs_off if count(dco.hold) == 0 with input as {"commits": [_commit("Developer <Dev@example.com>")]}

test_somebody_else_does_not_do if {
	dco.hold == {"commit 1111111 is not signed off by dev@example.com"} with input as {"commits": [_commit("Other <other@example.com>")]}
}

test_a_merge_needs_none if count(dco.hold) == 0 with input as {"commits": [object.union(_commit(""), {"merge": true})]}
