# METADATA
# title: Commands are understood
# description: Warns of a /regate command that is unknown, and of a waiver that does not count.
# custom:
#   remedy: Comment `/regate waive RULE REASON`.
package regate.rules.pr.command

import data.regate.waivers

warn contains {
	"message": sprintf("%s wrote /regate %s, which is no command", [command.author, command.name]),
	"remedy": "The commands are `waive RULE REASON`, `blocked-by TARGET`, `unblock` and `retry`.",
} if {
	some command in input.commands
	command.current
	not command.name in {"waive", "blocked-by", "unblock", "retry"}
}

warn contains {
	"message": sprintf("the waiver of %s by %s does not count: %s", [rule, command.author, waivers.refusal(command)]),
	"remedy": _remedy(command),
} if {
	some command in input.commands
	command.name == "waive"
	rule := _rule(command)
	not rule in _waived
}

_waived := object.keys(waivers.granted)

_remedy(command) := "Comment `/regate waive RULE REASON`." if count(command.args) < 2

else := "Do what that rule asks: nobody can waive it." if waivers.never(waivers.rule_of(command))

else := "Have someone who may waive it comment `/regate waive RULE REASON`."

_rule(command) := waivers.rule_of(command)

_rule(command) := "no rule" if command.args == []
