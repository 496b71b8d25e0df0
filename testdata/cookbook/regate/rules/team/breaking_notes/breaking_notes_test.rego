package regate.rules.team.breaking_notes_test

import data.regate.rules.team.breaking_notes

_pull(scope) := {"updates": [{"name": "tabular", "to": "2.4.0", "notes_breaking": true, "scope": scope}]}

test_production_is_held if count(breaking_notes.hold) == 1 with input as _pull("production")

test_development_passes if count(breaking_notes.hold) == 0 with input as _pull("development")
