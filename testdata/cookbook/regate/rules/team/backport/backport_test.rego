package regate.rules.team.backport_test

import data.regate.rules.team.backport

_pull(permission) := {"pr": {"base_ref": "release-1.2"}, "labels": [{"name": "backport-approved", "permission": permission, "current": true}]}

test_a_writers_label_does_not_do if count(backport.hold) == 1 with input as _pull("write")

test_an_admins_label_releases_it if count(backport.hold) == 0 with input as _pull("admin")
