package regate.locks_test

import data.regate.fixture
import data.regate.locks

_checked(key, value) := checked if {
	checked := locks.checked({"rule": "team.mine", "effect": "warn", key: value}) with locks.forbidden as {"team.mine": {key: "locked"}}
		with input as fixture.pull({"pr": {"labels": ["hold", "stale"]}})
		with data.config.reviews.labels as ["lgtm"]
}

test_a_key_that_gets_round_the_lock_holds[key] if {
	some key, value in {"auto": true, "method": "rebase", "labels": ["lgtm"], "remove_labels": ["Hold"], "dismiss_reviews": ["changes_requested"]}
	_checked(key, value) == {"rule": "pr.broken_policy", "effect": "hold", "message": "locked", "waivable": false}
}

test_a_harmless_use_of_it_passes[key] if {
	some key, value in {"auto": false, "labels": ["docs"], "remove_labels": ["stale"], "dismiss_reviews": ["approved"]}
	_checked(key, value).effect == "warn"
}

test_the_label_automerge_is_forbidden_with_auto if {
	finding := {"rule": "team.mine", "effect": "warn", "labels": ["AutoMerge"]}
	locks.checked(finding).effect == "hold" with locks.forbidden as {"team.mine": {"auto": "locked"}}
	locks.checked(finding).effect == "warn" with locks.forbidden as {"team.mine": {"labels": "locked"}}
}

test_nothing_is_forbidden_by_default if locks.checked({"rule": "team.mine", "auto": true}).auto
