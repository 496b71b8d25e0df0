# METADATA
# title: No test is left focused
# description: A rule can read the lines of the diff, and point at one.
# custom:
#   remedy: Take out the `.only`.
package regate.rules.team.focused_tests

hold contains {"message": "this test turns all others off", "file": file.path, "line": added.line} if {
	some file in input.files
	endswith(file.path, ".test.ts")
	some added in file.added
	regex.match(`\b(it|test|describe)\.only\(`, added.text)
}
