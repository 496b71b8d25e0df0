package regate.rules.lint.errors_test

import data.regate.rules.lint.errors

finding(fields) := object.union(
	{
		"tool": "vet", "rule": "R1", "severity": "error", "message": "unused", "path": "api/a.go", "line": 2,
		"count": 1, "file_changed": true, "line_changed": true,
	},
	fields,
)

report(findings) := {
	"name": "go.json", "format": "golangci", "url": "", "current": true,
	"findings": [finding(f) | some f in findings],
}

holds(findings, settings) := result if {
	lint := object.union(data.config.lint, settings)
	reports := [report(findings)]
	result := errors.hold with input.lint as reports with data.config.lint as lint
}

summary(findings, settings) := {held.message | some held in holds(findings, settings); not "file" in object.keys(held)}

test_gives_a_summary_and_the_place if {
	holds([{}], {}) == {
		{"message": "go.json found 1 error"},
		{"message": "vet/R1: unused", "file": "api/a.go", "line": 2, "url": ""},
	}
}

test_passes_a_clean_report if holds([], {}) == set()

test_passes_without_reports if count(errors.hold) == 0 with input as {}

test_severity_is_the_lowest_that_holds if {
	findings := [{"severity": "warning"}, {"severity": "note"}]
	holds(findings, {}) == set()
	summary(findings, {"severity": "warning"}) == {"go.json found 1 problem"}
	summary(findings, {"severity": "note"}) == {"go.json found 2 problems"}
}

test_scope_narrows if {
	findings := [{}, {"line_changed": false}, {"line_changed": false, "file_changed": false}]
	summary(findings, {}) == {"go.json found 3 errors"}
	summary(findings, {"scope": "changed_files"}) == {"go.json found 2 errors"}
	summary(findings, {"scope": "changed_lines"}) == {"go.json found 1 error"}
}

test_failed_tests_and_builds_are_in_every_scope[format] if {
	some format, rule in {"junit": "TestUpload", "golangci": "typecheck"}
	reports := [object.union(report([{"rule": rule, "line_changed": false, "file_changed": false}]), {"format": format})]
	count(errors.hold) == 2 with input.lint as reports with data.config.lint.scope as "changed_lines"
}

test_a_bare_count_survives_every_filter if {
	settings := {"scope": "changed_lines", "ignore_paths": ["**"], "ignore_rules": ["*"]}
	summary([{"path": "", "rule": "", "count": 29}], settings) == {"go.json found 29 errors"}
}

test_ignores_rules_with_or_without_their_tool if {
	holds([{}], {"ignore_rules": ["R?"]}) == set()
	holds([{}], {"ignore_rules": ["vet/*"]}) == set()
	summary([{}], {"ignore_rules": ["other/R1"]}) == {"go.json found 1 error"}
}

test_ignores_paths if {
	summary([{}, {"path": "lib/b.go"}], {"ignore_paths": ["api"]}) == {"go.json found 1 error"}
}

test_stays_small if {
	reports := [report([{"line": (100 * i) + j} | some j in numbers.range(1, 9)]) | some i in numbers.range(0, 11)]
	result := errors.hold with input.lint as reports
	{"message": "go.json found 108 errors"} in result
	{held.line | some held in result} == {1, 2, 3, 4, 5}
}

test_errors_of_an_earlier_commit_stand if {
	reports := [object.union(report([{}]), {"current": false})]
	result := errors.hold with input as {"lint": reports, "checks": []}
	{
		"message": "go.json (on an earlier commit) found 1 error",
		"remedy": "Run the linter on the head. If it no longer reports here, delete its old comment.",
	} in result
}

test_errors_of_an_earlier_commit_are_pending_while_ci_runs if {
	reports := [object.union(report([{}]), {"current": false})]
	result := errors.hold with input as {"lint": reports, "checks": [{"state": "pending"}]}
	[held.pending | some held in result] == [true, true]
}

scan(score, settings) := {held.message | some held in result} if {
	reports := [object.union(report([{"severity": "note", "security_severity": score}]), {"format": "sarif"})]
	lint := object.union(data.config.lint, settings)
	result := errors.hold with input.lint as reports with data.config.lint as lint
}

test_a_high_security_severity_counts_at_any_level if {
	scan(7, {}) == {"go.json found 1 error", "vet/R1: unused: security-severity 7"}
	count(scan(9.8, {})) == 2
	scan(6.9, {}) == set()
	scan(9.8, {"security_severity": 0}) == set()
	scan(9.8, {"ignore_rules": ["R1"]}) == set()
}
