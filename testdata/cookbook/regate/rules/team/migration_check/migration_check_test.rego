package regate.rules.team.migration_check_test

import data.regate.rules.team.migration_check

_pull(state) := {"files": [{"path": "db/migrations/2.sql"}], "checks": [{"name": "migrate (pg)", "state": state}]}

test_a_skipped_check_does_not_do if count(migration_check.hold) == 1 with input as _pull("skipped")

test_a_success_releases_it if count(migration_check.hold) == 0 with input as _pull("success")
