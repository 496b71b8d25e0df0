package regate

_queueing["priority"] := max(_priorities) if count(_priorities) > 0

_queueing["alone"] if {
	some finding in _findings
	finding.alone == true
}

# The engine refuses any other priority, and names the rule that gave it.
_priorities contains finding.priority if {
	some finding in _findings
	is_number(finding.priority)
	finding.priority == round(finding.priority)
}
