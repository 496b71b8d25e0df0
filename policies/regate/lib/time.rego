package regate.lib

# METADATA
# description: The seconds in a duration such as 90s, 1h30m or 3d.
seconds(duration) := sum([(to_number(part[1]) * _units[part[2]]) |
	some part in regex.find_all_string_submatch_n(`(\d+)([smhdw])`, duration, -1)
])

# METADATA
# description: The seconds from a time of the Input until input.now. Undefined for the year 1, which stands for never.
age(timestamp) := (time.parse_rfc3339_ns(input.now) - time.parse_rfc3339_ns(timestamp)) / 1000000000 if {
	not startswith(timestamp, "0001")
}

# METADATA
# description: The time that lies a duration such as 3d after a time of the Input.
after(timestamp, duration) := time.format([time.parse_rfc3339_ns(timestamp) + (seconds(duration) * 1000000000), "UTC"])

_units := {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
