# METADATA
# title: Migrations need their own check
# description: This is policy-bot's `has_status` under an `if`, or Mergify's `check-success`.
# custom:
#   remedy: Wait for the check migrate, or start it.
#   pending: true
package regate.rules.team.migration_check

import data.regate.lib

hold contains "the migrations have not been tried" if {
	lib.touches(["/db/migrations"])
	not lib.passed("migrate*")
}
