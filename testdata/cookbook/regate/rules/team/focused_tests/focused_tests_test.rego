package regate.rules.team.focused_tests_test

import data.regate.rules.team.focused_tests

test_it_points_at_the_line if {
	file := {"path": "a.test.ts", "added": [{"line": 3, "text": "it(1)"}, {"line": 4, "text": "it.only(2)"}]}
	focused_tests.hold == {{"message": "this test turns all others off", "file": "a.test.ts", "line": 4}} with input as {"files": [file]}
}
