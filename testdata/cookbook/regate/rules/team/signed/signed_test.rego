package regate.rules.team.signed_test

import data.regate.rules.team.signed

test_it_names_the_unsigned_commit if {
	commits := [{"sha": "1111111111", "signed": true}, {"sha": "2222222222", "signed": false}]
	signed.hold == {"commit 2222222 has no verified signature"} with input as {"commits": commits}
}
