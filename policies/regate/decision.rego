package regate

import data.regate.effects
import data.regate.waivers

# METADATA
# description: |
#   Any close wins, then any hold, then any allow gives merge. With none of
#   them it is a hold.
# entrypoint: true
decision := {"verdict": _verdict, "auto_merge": _auto_merge, "findings": _findings | _notes}

default _verdict := "hold"

_verdict := "close" if "close" in _effects

_verdict := "merge" if _effects - {"warn"} == {"allow"}

_effects contains finding.effect if some finding in _findings

_raised contains [group, name, "allow", element] if {
	some group, name, element
	data.regate.rules[group][name].allow[element]
}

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

_findings contains _enforced(_finding(concat(".", [group, name]), effect, element), mode) if {
	some [group, name, effect, element] in _raised
	mode := effects.mode(group, name)
	mode != "off"
}

_findings contains {"rule": "reviews.required", "effect": "allow", "message": "no review is needed", "waiver": waiver} if {
	waiver := waivers.granted["reviews.required"]
}

_finding(rule, effect, element) := {"rule": rule, "effect": effect, "message": element} if is_string(element)

else := object.union(object.remove(element, ["waiver"]), {"rule": rule, "effect": effect}) if effects.readable(element)

else := {
	"rule": rule,
	"effect": "hold",
	"message": sprintf("the rule's %s set holds %v, which is no message", [effect, element]),
	"remedy": "Make each element of the set a string, or an object with a message.",
}

_enforced(finding, mode) := _warning(finding) if mode == "warn"

else := object.union(_warning(finding), {"waiver": waivers.granted[finding.rule]}) if {
	finding.effect in {"hold", "close"}
	object.get(finding, "waivable", true)
	finding.rule in object.keys(waivers.granted)
}

else := object.union(finding, {"effect": "hold", "message": sprintf("%s (not closed: %s)", [finding.message, _kept_open])}) if {
	finding.effect == "close"
}

else := finding

_warning(finding) := object.union(object.remove(finding, ["labels"]), {"effect": "warn"})

_kept_open := sprintf("%s reopened it", [input.pr.reopened_by]) if input.pr.reopened_by != ""

_kept_open := "some facts are unknown" if {
	object.get(input, ["pr", "reopened_by"], "") == ""
	object.get(input, "unknown", null) != []
}

# These explain a hold, and never change the verdict.
_notes contains {
	"rule": "regate.default",
	"effect": "hold",
	"message": "no rule allows this pull request",
	"remedy": "Approve it, set reviews.required to 0, or write a rule that allows it.",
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
	some rule, waiver in waivers.granted
	not rule in {finding.rule | some finding in _findings}
}
