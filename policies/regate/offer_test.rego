package regate_test

import data.regate
import data.regate.fixture

_links := [{"target": target, "by": "maintainer", "url": "u"} | some target in ["a/b#1", "c/d#2"]]

_offers(changes) := [finding.remedy | some finding in decision.findings; finding.rule == "upstream.blocked"] if {
	decision := regate.decision with input as fixture.pull(fixture.but({"pr": {"trusted_bot": true}, "upstream_links": _links}, changes))
}

test_links_on_a_held_update_get_one_offer if {
	_offers({}) == ["If this update waits for that, comment `/regate blocked-by a/b#1` or `/regate blocked-by c/d#2`."]
}

test_the_offer_replaces_the_hint_about_the_same_comment if {
	hint := {"source": "prose", "text": "We wait.", "problem": "", "target": "", "by": "maintainer", "url": "u"}
	_offers({"unclear_blockers": [hint]}) == _offers({})
}

test_no_offer if {
	_offers({"pr": {"trusted_bot": false}}) == []
	_offers({"upstream_links": []}) == []
	_offers({}) == [] with data.config.rules.disable as ["upstream.*"]
	_offers({"reviews": [fixture.approval]}) == [] with data.config.rules.disable as ["deps.*"]
}
