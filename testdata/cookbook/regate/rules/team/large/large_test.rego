package regate.rules.team.large_test

import data.regate.rules.team.large

_pull(lines) := {"pr": {"additions": lines, "deletions": 0}}

test_a_large_change_is_held if large.hold == {"it changes 501 lines"} with input as _pull(501)

test_the_limit_itself_passes if count(large.hold) == 0 with input as _pull(500)

test_two_approvals_release_it if count(large.hold) == 0 with input as _pull(501) with data.regate.lib.approvers as {"a", "b"}
