package regate

import data.regate.effects
import data.regate.locks
import data.regate.metadata
import data.regate.waivers

# METADATA
# description: |
#   Any close wins, then any hold, then any allow gives merge. With none of
#   them it is a hold.
# entrypoint: true
decision := object.union_n([{"verdict": _verdict, "auto_merge": _auto_merge, "findings": _findings | _notes}, _queueing, _actions])

default _verdict := "hold"

_verdict := "close" if "close" in _effects

_verdict := "merge" if _effects - {"warn"} == {"allow"}

_effects contains finding.effect if some finding in _findings

_raised contains [group, name, "allow", element] if some [group, name, element] in effects.raised_allows

_raised contains [group, name, "hold", element] if {
	some group, name, element
	data.regate.rules[group][name].hold[element]
}

_raised contains [group, name, "close", element] if {
	some group, name, element
	data.regate.rules[group][name].close[element]
}

_raised contains [group, name, "warn", element] if {
	some group, name, element
	data.regate.rules[group][name].warn[element]
}

_findings contains finding if some finding in _stated

_findings contains {"rule": "reviews.required", "effect": "allow", "message": "no review is needed", "waiver": waiver} if {
	waiver := waivers.granted["reviews.required"]
}

_stated contains _enforced(locks.checked(_finding(concat(".", [group, name]), effect, element)), mode) if {
	some [group, name, effect, element] in _raised
	mode := _mode(group, name, element)
	mode != "off"
}

# No setting lets a pull request through whose facts could not be read.
_mode(group, name, element) := "enforce" if {
	[group, name] == ["pr", "incomplete"]
	element.waivable == false
}

# Nor does one make regate forget that a report file has held the commit.
else := "enforce" if {
	[group, name] == ["pr", "incomplete"]
	{"what": "held_reports", "why": element.message} in input.unknown
}

else := effects.mode(group, name)

_finding(rule, effect, element) := {"rule": rule, "effect": effect, "message": element} if is_string(element)

else := object.union(_read_keys(element), {"rule": rule, "effect": effect}) if effects.readable(element)

else := {
	"rule": rule,
	"effect": "hold",
	"message": sprintf("the rule's %s set holds %v, which is no message", [effect, element]),
	"remedy": "Make each element of the set a string, or an object with a message.",
}

_enforced(finding, mode) := object.remove(_warning(finding), ["priority", "alone"]) if mode == "warn"

else := object.union(_warning(finding), {"waiver": waivers.granted[finding.rule]}) if {
	finding.effect in {"hold", "close"}
	finding.rule in _waived_rules
	metadata.waivable(finding)
}

else := object.union(finding, {"effect": "hold", "message": sprintf("%s (not closed: %s)", [finding.message, _kept_open])}) if {
	finding.effect == "close"
}

else := finding

_waived_rules := object.keys(waivers.granted)

_warning(finding) := object.union(object.remove(finding, _action_keys), {"effect": "warn"})

_kept_open := min(_reasons_to_stay_open)

_reasons_to_stay_open contains sprintf("%s reopened it", [input.pr.reopened_by]) if input.pr.reopened_by != ""

_reasons_to_stay_open contains "some facts are unknown" if object.get(input, "unknown", null) != []

_reasons_to_stay_open contains "a rule is malformed" if {
	some raised in _raised
	not effects.readable(raised[3])
}

# These explain the verdict, and never change it.
_notes contains {
	"rule": "regate.default",
	"effect": "hold",
	"message": "no rule allows this pull request",
	"remedy": "Meet a rule that allows it, such as reviews.approved, and see that the settings enforce that rule.",
	"pending": true,
} if {
	_effects & {"allow", "hold", "close"} == set()
}

_notes contains {
	"rule": "pr.command",
	"effect": "warn",
	"message": sprintf("%s waived %s, but no rule of that id holds this pull request", [waiver.by, rule]),
	"remedy": "Copy the rule's id from one of the holds.",
} if {
	_verdict != "merge"
	effects.mode("pr", "command") != "off"
	count(_waived_rules) > 0
	some rule in (_waived_rules - {finding.rule | some finding in _findings})
	waiver := waivers.granted[rule]
}
