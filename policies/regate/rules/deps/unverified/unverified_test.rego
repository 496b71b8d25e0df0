package regate.rules.deps.unverified_test

import data.regate.fixture
import data.regate.rules.deps.unverified

_unsigned := fixture.but(fixture.bot_commit, {"committer": "renovate[bot]", "signed": false})

_forged := fixture.but(fixture.bot_commit, {"committer": "developer"})

test_held[want] if {
	some want, changes in {
		"its head is in a fork, where others can push": {"pr": {"fork": true}},
		"commit 1a2b3c4 is by developer, not renovate[bot]": {"commits": [fixture.but(fixture.bot_commit, {"author": "developer"})]},
		"commit 1a2b3c4 is by an address with no account, not renovate[bot]": {"commits": [fixture.but(fixture.bot_commit, {"author": ""})]},
		"commit 1a2b3c4 names renovate[bot] as its author, but developer committed it": {"commits": [_forged]},
		"commit 1a2b3c4 is not signed, so anyone can have made it": {"commits": [_unsigned]},
		"a.sh: the file is added": {"unexplained": [{"path": "a.sh", "line": 0, "why": "the file is added"}]},
	}
	fixture.messages(unverified.hold) == {want} with input as fixture.bot_pull([], changes)
}

test_it_names_the_first_ten_lines if {
	changes := {"unexplained": [{"path": "a", "line": line, "why": "new"} | some line in numbers.range(1, 12)]}
	held := unverified.hold with input as fixture.bot_pull([], changes)
	count(held) == 11
	{"message": "a:1: new", "file": "a", "line": 1} in held
	"no update explains 2 further changes either" in held
}

test_signatures_can_be_optional if {
	count(unverified.hold) == 0 with input as fixture.bot_pull([], {"commits": [_unsigned]})
		with data.config.deps.require_signed as false
}

test_not_held[name] if {
	some name, changes in {
		"verified": {},
		"approved": {"pr": {"fork": true}, "reviews": [fixture.approval]},
		"person": {"pr": {"fork": true, "trusted_bot": false}},
	}
	count(unverified.hold) == 0 with input as fixture.bot_pull([], changes)
}

test_missing_input_is_left_to_pr_incomplete if count(unverified.hold) == 0 with input as {}

test_an_install_script_holds if {
	update := fixture.but(fixture.patch_update, {"install_scripts": ["postinstall"]})
	want := "left-pad 1.3.0 → 1.3.1 adds or changes an install script: postinstall"
	fixture.messages(unverified.hold) == {want} with input as fixture.bot_pull([update], {})
}
