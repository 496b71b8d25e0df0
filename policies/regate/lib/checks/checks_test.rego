package regate.lib.checks_test

import data.regate.fixture
import data.regate.lib.checks

test_passed_needs_a_match_and_no_other_state if {
	pull := fixture.pull({"checks": [fixture.check("e2e-1", "success"), fixture.check("e2e-2", "skipped")]})
	checks.passed("e2e-1") with input as pull
	not checks.passed("e2e-*") with input as pull
	not checks.passed("lint") with input as pull
}
