package regate.rules.team.migrations_test

import data.regate.rules.team.migrations

_pull(state) := {"files": [{"path": "db/migrations/2.sql"}], "checks": [{"name": "migrate (pg)", "state": state}]}

test_a_skipped_check_does_not_do if count(migrations.hold) == 1 with input as _pull("skipped")

test_a_success_releases_it if count(migrations.hold) == 0 with input as _pull("success")
