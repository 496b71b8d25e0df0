package regate.rules.rendered.incomplete_test

import data.regate.fixture
import data.regate.rules.rendered.incomplete

_cut := {"name": "flux-local", "kind": "rendered", "current": false, "complete": false, "problem": "it ends inside a code block"}

_named := {"report": "helm-diff", "kind": "Deployment", "title": "Deployment apps/web", "change": "modified", "shown": "none"}

test_a_cut_off_diff_is_held_after_a_push_too if {
	incomplete.hold == {"the flux-local report is not whole: it ends inside a code block"} with input as fixture.pull({"reports": [_cut]})
}

test_whole_diffs_and_other_reports_pass if {
	reports := [fixture.but(_cut, {"complete": true}), fixture.but(_cut, {"kind": "lint"})]
	count(incomplete.hold) == 0 with input as fixture.pull({"reports": reports})
}

test_an_object_that_is_only_named_is_held if {
	messages := fixture.messages(incomplete.hold) with input as fixture.pull({"resources": [_named]})
	messages == {"the helm-diff report does not show the changes to Deployment apps/web"}
}

test_secrets_removals_and_hunks_pass[changes] if {
	some changes in [{"kind": "Secret"}, {"change": "removed"}, {"shown": "part"}]
	count(incomplete.hold) == 0 with input as fixture.pull({"resources": [fixture.but(_named, changes)]})
}

test_a_list_is_held_unless_it_has_no_items[changes] if {
	some changes, want in {
		{"shown": "part"}: 1,
		{"shown": "whole", "object": {"items": [{}]}}: 1,
		{"shown": "whole", "kind": "AccessList", "object": {"spec": {}}}: 0,
	}
	resources := [fixture.but(fixture.but(_named, {"kind": "List"}), changes)]
	count(incomplete.hold) == want with input as fixture.pull({"resources": resources})
}

test_an_approval_releases_it if {
	count(incomplete.hold) == 0 with input as fixture.pull({"reports": [_cut], "resources": [_named], "reviews": [fixture.approval]})
}

test_missing_input_is_left_to_reports_missing if count(incomplete.hold) == 0 with input as {}
