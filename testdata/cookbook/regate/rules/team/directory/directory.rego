# METADATA
# title: A team looks after its directory
# description: |
#   Its members need one approval from the team, and anybody else two. Where the number is the same for everyone,
#   `reviews.rules` does this with no Rego.
# custom:
#   remedy: Wait for the team, whose review is requested.
#   pending: true
package regate.rules.team.directory

import data.regate.lib

hold contains {"message": sprintf("billing needs %s from acme/payments", [lib.plural(_needed, "approval")]), "reviewers": ["acme/payments"]} if {
	lib.touches(["/services/billing"])
	not lib.approved_by(["acme/payments"], _needed)
}

default _needed := 2

_needed := 1 if lib.member(input.pr.author, "acme/payments")
