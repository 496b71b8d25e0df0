# METADATA
# title: Linters found no errors
# description: |
#   Holds when a report has findings of lint.severity or worse, or with a SARIF
#   security-severity of lint.security_severity or more, within lint.scope,
#   other than those of lint.ignore_rules and lint.ignore_paths. It gives their
#   number and the first five. They stand until a newer report replaces theirs.
#   A failed test, and Go code that does not compile, are within every scope.
# custom:
#   remedy: Fix what was found, and push.
package regate.rules.lint.errors

import data.regate.lib
import data.regate.matching

hold contains object.union({"message": message}, _advice) if {
	count(_counted) > 0
	message := sprintf("%s found %s", [
		lib.list({_title(input.lint[i]) | some i, _ in _counted}),
		lib.plural(sum([finding.count | some findings in _counted; some finding in findings]), _noun),
	])
}

hold contains object.union(place, _advice) if {
	some [url, finding] in array.slice(_first_of_each, 0, _shown)
	place := {"message": _describe(finding), "file": finding.path, "line": finding.line, "url": url}
}

_shown := 5

# The findings that count, by their report's index. Reports with none are left out.
# The inner loop may run 100,000 times, so it reads only variables, and this is a
# comprehension because OPA would run a rule with a key again for each key asked for.
# regal ignore:prefer-set-or-object-rule
_counted := {i: findings |
	count(input.lint) > 0
	[severities, grave, unscoped, paths, rules] := [_severities, _grave_scores, _unscoped_rules, _ignored_paths, _ignored_rules]
	some i, report in input.lint
	field := _scope_field(report.format)
	findings := [finding |
		some finding in report.findings
		object.get(grave, object.get(finding, "security_severity", 0), finding.severity in severities)
		object.get(unscoped, finding.rule, object.get(finding, field, true))
		not paths[finding.path]
		not rules[[finding.tool, finding.rule]]
	]
	count(findings) > 0
}

_first_of_each := [[input.lint[i].url, finding] |
	some i in sort(object.keys(_counted))
	some finding in array.slice(_counted[i], 0, _shown)
]

_grave_scores[score] := true if {
	data.config.lint.security_severity > 0
	some score in {finding.security_severity | some report in input.lint; report.format == "sarif"; some finding in report.findings}
	score >= data.config.lint.security_severity
}

default _severities := {"error"}

_severities := {"error", "warning"} if data.config.lint.severity == "warning"

_severities := {"error", "warning", "note"} if data.config.lint.severity == "note"

# The field that must be true of a finding. A test fails far from the change that broke it.
default _scope_field(_) := ""

_scope_field(format) := {"changed_files": "file_changed", "changed_lines": "line_changed"}[data.config.lint.scope] if {
	format != "junit"
}

# golangci-lint reports nothing else while the code does not compile.
_unscoped_rules := {"typecheck": true}

# Each path and each rule is searched once, however many findings share them.
_ignored_paths contains path if {
	count(data.config.lint.ignore_paths) > 0
	indexed := matching.index(sort({finding.path | some report in input.lint; some finding in report.findings} - {""}))
	some pattern in data.config.lint.ignore_paths
	some path in matching.paths(pattern, indexed)
}

_ignored_rules contains ignored if {
	count(data.config.lint.ignore_rules) > 0
	rules := sort({[finding.tool, finding.rule] | some report in input.lint; some finding in report.findings; finding.rule != ""})
	some names in [[rule | some [_, rule] in rules], [concat("/", rule) | some rule in rules]]
	indexed := matching.index(names)
	some pattern in data.config.lint.ignore_rules
	some i in matching.names(pattern, indexed)
	ignored := rules[i]
}

default _noun := "problem"

_noun := "error" if _severities == {"error"}

_title(report) := report.name if report.current

else := sprintf("%s (on an earlier commit)", [report.name])

_describe(finding) := concat(": ", [part |
	some part in [trim_suffix(concat("/", [finding.tool, finding.rule]), "/"), finding.message, _score(finding)]
	part != ""
])

_score(finding) := sprintf("security-severity %v", [finding.security_severity]) if finding.security_severity > 0

else := ""

# Errors of an earlier commit may be fixed already.
default _advice := {"remedy": "Run the linter on the head. If it no longer reports here, delete its old comment."}

_advice := {} if {
	some i, _ in _counted
	input.lint[i].current
}

else := {"remedy": "Wait for the linter's report on the head.", "pending": true} if {
	some check in input.checks
	check.state == "pending"
}
