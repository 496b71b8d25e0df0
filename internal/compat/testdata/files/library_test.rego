# Every helper of the first release, on that release's examples.
package library_test

import data.regate.lib
import data.regate.lib.deps

test_time if {
	lib.after("2026-03-10T09:00:00Z", "3d") == "2026-03-13T09:00:00Z"
	lib.age("2026-03-10T09:00:00Z") == 10800 with input as data.snapshots.major
	lib.seconds("1h30m") == 5400
}

test_words if {
	lib.list({"g", "f", "e", "d", "c", "b", "a"}) == "a, b, c, d, e and 2 more"
	[lib.plural(1, "error"), lib.plural(2, "error")] == ["1 error", "2 errors"]
}

test_globs if {
	lib.matches_name(["Web*"], "webkit/core")
	not lib.matches_name(["web"], "webkit")
	lib.matches_path(["docs"], "a/docs/b.md")
	not lib.matches_path(["/docs"], "a/docs/b.md")
}

test_paths if {
	pull := data.snapshots["prow-labels"]
	lib.paths == {"upload/upload.go"} with input as pull
	lib.changed(["*.go"]) == {"upload/upload.go"} with input as pull
	lib.touches(["/upload"]) with input as pull
	not lib.touches(["*.md"]) with input as pull
	lib.touches_only(["*.go"]) with input as pull
}

test_checks if {
	pull := data.snapshots["group-blocked"]
	{lib.check_title(check) | some check in lib.checks} == {"CI / lint", "CI / test"} with input as pull
	[check.name | some check in lib.named_checks(["CI / t*"])] == ["test"] with input as pull
	lib.passed("lint") with input as pull
	not lib.passed("*") with input as pull
}

test_people if {
	pull := data.snapshots["prow-labels"]
	lib.contributors == {"developer"} with input as pull
	lib.approvers == set() with input as pull
	lib.has_label("LGTM") with input as pull
	not lib.approved with input as pull
	lib.approved with input as pull with data.config.reviews.labels as ["lgtm", "approved"]
	lib.approved_by_labels with input as pull with data.config.reviews.labels as ["lgtm", "approved"]
	lib.writer("maintain")
	not lib.writer("triage")
}

test_updates if {
	pull := data.snapshots.major
	update := pull.updates[0]
	deps.auto_merge(update) == ["minor", "patch"]
	deps.describe(update) == "webkit 3.4.1 → 4.0.0"
	deps.breaking == {update} with input as pull
	deps.counted == {update} with input as pull
	deps.named(["web*"]) == {update} with input as pull
	not deps.covered(update)
	deps.covered(data.snapshots["minor-clean"].updates[0])
	count(deps.foreign_commits) == 0 with input as pull
	deps.verified with input as pull
}
