package regate.rules.reviews.threads_test

import data.regate.fixture
import data.regate.rules.reviews.threads

_open := fixture.pull({"threads": [
	{"path": "a.go", "resolved": false},
	{"path": "a.go", "resolved": false},
	{"path": "b.go", "resolved": true},
]})

test_unresolved_threads_are_held if {
	threads.hold == {"2 unresolved review threads, in a.go"} with input as _open with data.config.reviews.threads as true
}

test_no_threads_pass if count(threads.hold) == 0 with input as fixture.pull({}) with data.config.reviews.threads as true

test_it_is_off_by_default if count(threads.hold) == 0 with input as _open

test_missing_input_is_left_to_pr_incomplete if count(threads.hold) == 0 with input as {} with data.config.reviews.threads as true
