package regate.rules.pr.protected_paths_test

import data.regate.fixture
import data.regate.rules.pr.protected_paths

test_own_files_are_held[path] if {
	some path in [
		".github/regate.yml", ".github/regate.yaml", ".github/regate/a/b.rego",
		".github/workflows/regate.yml", ".github/workflows/regate-wake.yml",
	]
	protected_paths.hold == {sprintf("it changes protected paths: %s", [path])} with input as fixture.pull({"files": [fixture.file(path)]})
}

test_a_rename_from_a_protected_path_is_held if {
	file := fixture.but(fixture.file("tmp/a.sql"), {"old_path": "db/a.sql", "status": "renamed"})
	protected_paths.hold == {"it changes protected paths: db/a.sql"} with input as fixture.pull({"files": [file]})
		with data.config.protected_paths as ["db/**"]
}

test_an_approval_releases_it if {
	count(protected_paths.hold) == 0 with input as fixture.pull({"reviews": [fixture.approval]})
		with data.config.protected_paths as ["upload"]
}

test_it_needs_one_approval_even_when_none_is_required if {
	count(protected_paths.hold) == 1 with input as fixture.pull({})
		with data.config.protected_paths as ["*.go"]
		with data.config.reviews.required as 0
}

test_other_paths_pass if count(protected_paths.hold) == 0 with input as fixture.pull({})

test_missing_input_is_left_to_pr_incomplete if count(protected_paths.hold) == 0 with input as {}
