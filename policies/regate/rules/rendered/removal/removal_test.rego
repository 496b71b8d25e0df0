package regate.rules.rendered.removal_test

import data.regate.fixture
import data.regate.rules.rendered.removal

test_losses_are_held[kind] if {
	some kind, want in {
		"Deployment": "x is removed",
		"Job": "x is removed",
		"PersistentVolumeClaim": "x is removed, which can delete its data",
		"CustomResourceDefinition": "x is removed, with every object of that kind",
		"Namespace": "x is removed, with everything in it",
		"": "x is removed, and its kind is out of view",
	}
	_holds([_resource(kind, {})]) == {want}
}

test_other_kinds_and_changes_pass if {
	_holds([_resource("Service", {}), _resource("Deployment", {"change": "modified"}), _resource("Namespace", {"change": "added"})]) == set()
}

test_a_hook_passes if _holds([_resource("Job", {"object": {"metadata": {"annotations": {"helm.sh/hook": "pre-upgrade"}}}})]) == set()

test_a_move_is_named if {
	moved := [_resource("StatefulSet", {}), _resource("StatefulSet", {"change": "added", "parent": "Release b"})]
	_holds(moved) == {"x is removed from Release a and added to Release b, which can delete it first"}
}

test_a_lost_claim_template_is_held[before] if {
	some before, want in {"data": {"x loses the volume claim template data"}, "": set()}
	field := {"path": ["spec", "volumeClaimTemplates", "metadata", "name"], "before": before}
	_holds([_resource("StatefulSet", {"change": "modified", "fields": [field]})]) == want
}

test_a_long_list_is_counted if {
	messages := _holds([_resource("Job", {"title": format_int(i, 10)}) | some i in numbers.range(1, 30)])
	count(messages) == 21
	"the manifests have 30 such removals in all" in messages
}

test_an_approval_releases_it if {
	count(removal.hold) == 0 with input as fixture.pull({"resources": [_resource("Namespace", {})], "reviews": [fixture.approval]})
}

test_missing_input_is_left_to_reports_missing if count(removal.hold) == 0 with input as {}

_holds(resources) := messages if messages := removal.hold with input as fixture.pull({"resources": resources})

_resource(kind, changes) := fixture.but({"kind": kind, "title": "x", "parent": "Release a", "change": "removed", "object": {}, "fields": []}, changes)
