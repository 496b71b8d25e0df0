package regate.rules.team.title_test

import data.regate.rules.team.title

test_no_type_is_held if count(title.hold) == 1 with input as {"pr": {"title": "Retry uploads"}}

test_a_type_passes if count(title.hold) == 0 with input as {"pr": {"title": "fix(upload)!: retry"}}
