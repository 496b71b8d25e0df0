package regate.rules.team.licenses_test

import data.regate.rules.team.licenses

_update := {"ecosystem": "npm", "name": "left-pad", "to": "1.3.1", "type": "patch", "direct": true, "announced": true}

_pull(found) := {"updates": [_update], "releases": [object.union(_update, {"licenses": found})]}

test_an_allowed_licence_passes if count(licenses.hold) == 0 with input as _pull(["MIT"])

test_another_is_held if {
	licenses.hold == {"left-pad 1.3.1 has no licence that is known to be allowed"} with input as _pull(["MIT", "AGPL-3.0"])
}

test_none_is_held if count(licenses.hold) == 1 with input as _pull([])

test_no_look_up_is_held if count(licenses.hold) == 1 with input as {"updates": [_update], "releases": []}
