package regate.rules.team.retired_test

import data.regate.rules.team.retired

test_a_retired_base_closes if count(retired.close) == 1 with input as {"pr": {"base_ref": "release-0.9"}}

test_another_base_passes if count(retired.close) == 0 with input as {"pr": {"base_ref": "main"}}
