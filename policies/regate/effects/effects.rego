# METADATA
# description: What the settings' rules.disable and rules.warn make of each rule's effects.
package regate.effects

# METADATA
# description: Whether some rule in force allows the pull request.
allowed if count(_allows) > 0

# METADATA
# description: Whether one does so with auto, as safe to merge with nobody looking.
allowed_unseen if {
	some element in _allows
	element.auto == true
}

# METADATA
# description: The group, the name and each element of every rule's allow, whatever its mode.
raised_allows contains [group, name, element] if {
	some group, name, element
	data.regate.rules[group][name].allow[element]
}

_allows contains element if {
	some [group, name, element] in raised_allows
	readable(element)
	mode(group, name) == "enforce"
}

# METADATA
# description: |
#   Whether a rule is off, only warns, or is enforced. pr.broken_policy always is:
#   without it, a slip in one file would drop all of the repository's own rules.
mode(group, name) := "enforce" if [group, name] == ["pr", "broken_policy"]

else := "off" if _listed(data.config.rules.disable, group, name)

else := "warn" if _listed(data.config.rules.warn, group, name)

else := "enforce"

# METADATA
# description: Whether an element of an effect is a message, or an object with one.
# scope: document
readable(element) if is_string(element)

readable(element) if is_string(element.message)

_listed(ids, group, name) if {
	some id in ids
	id in {concat(".", [group, name]), concat(".", [group, "*"])}
}
