package regate.lib

# METADATA
# description: The seconds in a duration such as 90s, 1h30m or 3d.
seconds(duration) := time.parse_duration_ns(duration) / 1000000000

# METADATA
# description: The seconds from a time of the Input until input.now. Undefined for the year 1, which stands for never.
age(timestamp) := (time.parse_rfc3339_ns(input.now) - time.parse_rfc3339_ns(timestamp)) / 1000000000 if {
	not startswith(timestamp, "0001")
}

# METADATA
# description: The time that lies a duration such as 3d after a time of the Input.
after(timestamp, duration) := time.format([time.parse_rfc3339_ns(timestamp) + time.parse_duration_ns(duration), "UTC"])
