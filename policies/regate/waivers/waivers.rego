# METADATA
# description: Which /regate waive commands count.
package regate.waivers

import data.regate.lib

# METADATA
# description: The waivers in force, by rule id. Of several for one rule, the first stands.
granted[rule] := {"by": first.author, "reason": concat(" ", array.slice(first.args, 1, count(first.args))), "url": first.url} if {
	some command in _valid
	rule := rule_of(command)
	first := [other | some other in _valid; rule_of(other) == rule][0]
}

# METADATA
# description: The id of the rule that a waiver names, without the marks that people put around it.
rule_of(command) := trim(command.args[0], "`:,")

# METADATA
# description: Why a waiver does not count. Undefined for one that does.
refusal(command) := "it needs a rule and a reason" if count(command.args) < 2

else := "it was given for an earlier commit" if not command.current

else := "it needs write permission" if not lib.writer(command.permission)

else := "only an admin can waive a rule on a pull request that they opened or added commits to" if {
	lower(command.author) in lib.contributors
	command.permission != "admin"
}

_valid := [command |
	some command in input.commands
	command.name == "waive"
	not refusal(command)
]
