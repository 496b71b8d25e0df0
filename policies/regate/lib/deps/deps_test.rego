package regate.lib.deps_test

import data.regate.fixture
import data.regate.lib.deps

test_only_small_unannounced_indirect_updates_do_not_count if {
	updates := [fixture.but(fixture.patch_update, {"breaking": true, "announced": announced, "direct": direct}) |
		some announced in [true, false]
		some direct in [true, false]
	]
	deps.counted == {updates[0], updates[1], updates[2]} with input.updates as updates
	deps.breaking == {updates[0], updates[1], updates[2]} with input.updates as updates
}

test_an_unknown_update_is_not_known_to_break if {
	count(deps.breaking) == 0 with input.updates as [fixture.patch_update, fixture.but(fixture.major_update, {"type": "unknown"})]
}

test_named if {
	deps.named(["LEFT-*"]) == {fixture.patch_update} with input.updates as [fixture.patch_update, fixture.but(fixture.patch_update, {"name": "b"})]
}

test_the_last_matching_package_wins[name] if {
	some name, [entry, want] in {
		"name": [{"match": "left-*"}, []],
		"all three": [{"match": "left-pad", "ecosystem": "npm", "scope": "production"}, []],
		"other name": [{"match": "left"}, ["major"]],
		"other ecosystem": [{"ecosystem": "go"}, ["major"]],
		"other scope": [{"scope": "development"}, ["major"]],
	}
	packages := [{"auto_merge": ["major"]}, fixture.but(entry, {"auto_merge": []})]
	deps.auto_merge(fixture.patch_update) == want with data.config.deps.packages as packages
}

test_an_ecosystem_that_is_not_known_could_be_any if {
	packages := [{"ecosystem": "docker", "auto_merge": ["major", "patch"]}, {"ecosystem": "go", "match": "b", "auto_merge": []}]
	deps.auto_merge(fixture.but(fixture.patch_update, {"ecosystem": ""})) == ["patch"] with data.config.deps.packages as packages
}

test_a_package_matches_in_any_spelling[name] if {
	some [ecosystem, name, pattern, want] in [
		["pypi", "Foo_Bar[x]", "foo-bar", []],
		["docker", "docker.io/library/postgres", "postgres", []],
		["docker", "registry.example/a", "docker.io/*", ["minor", "patch"]],
		["npm", "foo_bar", "foo-bar", ["minor", "patch"]],
	]
	update := fixture.but(fixture.patch_update, {"ecosystem": ecosystem, "name": name})
	deps.auto_merge(update) == want with data.config.deps.packages as [{"match": pattern, "auto_merge": []}]
}

# The Input's own updates are searched for, and any other is tried against every entry.
test_the_search_finds_the_same_package_as_a_scan[match] if {
	updates := [{"name": name, "ecosystem": ecosystem, "scope": "dev"} |
		some name in ["", "nginx", "docker.io/library/nginx", "Foo_Bar[extra]", "foo-bar", "@scope/foo.bar"]
		some ecosystem in ["pypi", "docker"]
	]
	some match in ["", "*", "nginx", "docker.io/library/nginx", "*/ng*", "foo.bar", "FOO__BAR[x]", "@scope/*", "{nginx,foo-bar}", "*bar"]
	packages := [
		{"match": match, "auto_merge": ["major"]},
		{"match": "foo-bar", "ecosystem": "npm", "auto_merge": []},
		{"match": match, "auto_merge": ["patch"]},
	]
	searched := [deps.auto_merge(update) | some update in updates] with input as {"updates": updates} with data.config.deps.packages as packages
	scanned := [deps.auto_merge(update) | some update in updates] with input as {"updates": []} with data.config.deps.packages as packages
	searched == scanned
	["patch"] in searched
}

test_a_digest_is_covered_only_if_announced if {
	digest := fixture.but(fixture.patch_update, {"type": "digest"})
	deps.covered(digest) with data.config.deps.auto_merge as ["digest"]
	not deps.covered(fixture.but(digest, {"announced": false})) with data.config.deps.auto_merge as ["digest"]
}

test_a_breaking_update_counts_as_major if {
	update := fixture.but(fixture.patch_update, {"type": "minor", "breaking": true})
	not deps.covered(update)
	deps.covered(update) with data.config.deps.auto_merge as ["major"]
}

test_a_breaking_downgrade_needs_both_types if {
	update := fixture.but(fixture.major_update, {"type": "downgrade"})
	not deps.covered(update) with data.config.deps.auto_merge as ["major"]
	deps.covered(update) with data.config.deps.auto_merge as ["major", "downgrade"]
}

test_an_unknown_update_is_never_covered if {
	not deps.covered(fixture.but(fixture.patch_update, {"type": "unknown"})) with data.config.deps.auto_merge as ["unknown", "major"]
}

test_describe[want] if {
	some want, changes in {
		"left-pad 1.3.0 → 1.3.1": {},
		"left-pad 1.3.0": {"to": ""},
		"left-pad 1.3.0 → pad 1.3.1": {"replaced_by": "pad"},
		"left-pad 1.3.0 → 0123456": {"to": "0123456789012345678901234567890123456789"},
		"the lock files": {"name": ""},
	}
	deps.describe(fixture.but(fixture.patch_update, changes)) == want
}

_merge := fixture.but(fixture.commit("developer"), {"update_branch": true})

test_verified_allows_update_branch_merges if deps.verified with input as fixture.bot_pull([], {"commits": [fixture.bot_commit, _merge]})

test_not_verified[name] if {
	some name, changes in {
		"person": {"pr": {"trusted_bot": false}},
		"fork": {"pr": {"fork": true}},
		"unexplained": {"unexplained": [{"path": "a"}]},
		"list cut off": {"unknown": [{"what": "updates"}]},
		"no commits": {"commits": []},
		"only a merge": {"commits": [_merge]},
		"foreign commit": {"commits": [fixture.bot_commit, fixture.commit("developer"), fixture.bot_commit]},
	}
	not deps.verified with input as fixture.bot_pull([], changes)
}

test_missing_input_is_not_verified if not deps.verified with input as {}
