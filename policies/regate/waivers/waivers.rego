# METADATA
# description: Which /regate waive commands count.
package regate.waivers

import data.regate.lib

# METADATA
# description: The waivers in force, by rule id. Of several for one rule, the first stands.
granted[rule] := {"by": first.author, "reason": concat(" ", array.slice(first.args, 1, count(first.args))), "url": first.url} if {
	some rule, positions in _valid
	first := input.commands[min(positions)]
}

# METADATA
# description: The id of the rule that a waiver names, without the marks that people put around it.
rule_of(command) := trim(command.args[0], "`:,")

# METADATA
# description: Whether the setting waivers.never names a rule.
never(rule) if lib.matches_name(data.config.waivers.never, rule)

# METADATA
# description: Why a waiver does not count. Undefined for one that does.
refusal(command) := "it needs a rule and a reason" if count(command.args) < 2

else := "the setting waivers.never names that rule" if never(rule_of(command))

else := "it was given for an earlier commit" if not command.current

else := "it is in somebody else's comment" if command.posted_by != command.author

else := "it needs write permission" if not lib.writer(command.permission)

else := why if why := _not_listed(command.author)

else := _own_refusal(command.permission) if lower(command.author) in lib.contributors

_not_listed(login) := sprintf("only %s can waive a rule", [lib.list(by)]) if {
	by := data.config.waivers.by
	count(by) > 0
	not lib.among(login, by)
}

_own_refusal(_) := "nobody can waive a rule on a pull request that they worked on" if not data.config.waivers.own

_own_refusal(permission) := "only an admin can waive a rule on a pull request that they opened or added commits to" if {
	data.config.waivers.own
	permission != "admin"
}

# The positions of the waivers that count, by rule id.
_valid[rule_of(command)] contains i if {
	some i, command in input.commands
	command.name == "waive"
	not refusal(command)
}
