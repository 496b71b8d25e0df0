package regate.lib_test

import data.regate.fixture
import data.regate.lib

test_path_globs_match[pair] if {
	some pair in [
		"*.md a.md", "*.md docs/a.md", "docs docs/a/b.md", "docs/ site/docs/a.md", "/docs/* docs/a.md", "./a.go a.go",
		"**/go.mod go.mod", "a/**/b a/b", "a/**/b a/x/y/b", "a/** a/x/y", "*.{yml,yaml} a.yaml", "[id].ts x/[id].ts", "a?c abc",
	]
	[pattern, path] := split(pair, " ")
	lib.matches_path([pattern], path)
}

test_path_globs_do_not_match[pair] if {
	some pair in ["/*.md docs/a.md", "docs/* docs/a/b.md", "docs docsite/a", "a.go axgo", "a/b x/a/b", "a,b a", "*.md a.mdx", "*.md a.md/main.go"]
	[pattern, path] := split(pair, " ")
	not lib.matches_path([pattern], path)
}

test_no_globs_match_nothing if {
	not lib.matches_path([], "")
	not lib.matches_name([], "")
	not lib.touches([]) with input as fixture.pull({})
}

test_name_globs if {
	lib.matches_name(["ci/*"], "CI/prow/unit")
	lib.matches_name(["x", "test (linux, 1.26)"], "test (linux, 1.26)")
	lib.matches_name(["test ({linux,mac}, ${{ x }})"], "test (mac, ${{ x }})")
	not lib.matches_name(["test (*, {1.25,1.26})"], "test (linux, 1.24)")
	not lib.matches_name(["test"], "test-e2e")
}

test_touches_only_needs_a_path_and_counts_renames if {
	moved := fixture.but(fixture.file("docs/a.md"), {"old_path": "main.go", "status": "renamed"})
	lib.touches("docs") with input as fixture.pull({"files": [moved]})
	lib.touches_only(["docs"]) with input as fixture.pull({"files": [fixture.file("docs/a.md")]})
	not lib.touches_only(["docs"]) with input as fixture.pull({"files": [moved]})
	not lib.touches_only(["docs"]) with input as fixture.pull({"files": []})
}

test_passed_needs_a_match_and_no_other_state if {
	pull := fixture.pull({"checks": [fixture.check("e2e-1", "success"), fixture.check("e2e-2", "skipped")]})
	lib.passed("e2e-1") with input as pull
	not lib.passed("e2e-*") with input as pull
	not lib.passed("lint") with input as pull
}

test_time if {
	lib.seconds("1d1h30m") == 91800
	lib.age("2026-03-10T11:00:00Z") == 3600 with input as fixture.pull({})
	not lib.age("0001-01-01T00:00:00Z") with input as fixture.pull({})
	lib.after("2026-03-10T11:00:00Z", "2w") == "2026-03-24T11:00:00Z"
}

test_a_long_list_is_cut if lib.list({"g", "f", "e", "d", "c", "b", "a"}) == "a, b, c, d, e and 2 more"
