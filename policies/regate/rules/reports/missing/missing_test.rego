package regate.rules.reports.missing_test

import data.regate.rules.reports.missing

report(fields) := object.union(
	{
		"name": "lint/go.json", "names": ["go.json", "golangci", "lint", "lint/go.json"], "kind": "lint",
		"format": "golangci", "source": "file", "edited_by": "", "url": "", "current": true, "complete": true, "problem": "",
	},
	fields,
)

holds(changes, required) := result if {
	reports := [report(fields) | some fields in changes]
	result := missing.hold with input.reports as reports with data.config.reports.required as required
}

messages(changes, required) := {held.message | some held in holds(changes, required)}

test_passes_by_any_name if holds([{}], ["lint", "GO.json", "golangci", "lint/*"]) == set()

test_passes_when_nothing_is_required if holds([], []) == set()

test_holds_an_absent_report if messages([{}], ["megalinter"]) == {"the required report megalinter has not arrived"}

test_holds_without_the_list if {
	count(missing.hold) == 1 with input as {} with data.config.reports.required as ["lint"]
}

test_a_success_expires_with_its_commit if {
	messages([{"current": false}], ["lint"]) == {"the required report lint has not been renewed for this commit"}
}

test_an_edited_diff_is_not_the_required_one if {
	count(holds([{"kind": "rendered", "complete": false, "edited_by": "stranger"}], ["lint"])) == 1
}

test_waits_quietly_while_ci_runs if {
	result := holds([], ["lint"]) with input.checks as [{"state": "pending"}]
	result == {{
		"message": "the required report lint has not arrived",
		"remedy": "Wait for CI.", "pending": true, "quiet": true,
	}}
}

test_holds_an_unreadable_report_once if {
	result := holds([{"complete": false, "problem": "the JSON is cut off"}], ["lint"])
	result == {{"message": "the report lint/go.json cannot be used: the JSON is cut off", "url": ""}}
}

test_the_remedy_fits_the_cause if {
	result := holds([{"complete": false, "source": "comment"}, {"complete": false, "format": "unknown"}], [])
	{substring(held.remedy, 0, 20) | some held in result} == {"Have the tool report", "Have the tool write "}
}

test_leaves_a_cut_off_diff_to_its_own_rule if holds([{"kind": "rendered", "complete": false}], ["lint"]) == set()

test_stays_small if {
	result := holds([{"complete": false, "name": sprintf("%d", [i])} | some i in numbers.range(1, 40)], [])
	count(result) == 6
	"40 reports in all cannot be used" in result
}
