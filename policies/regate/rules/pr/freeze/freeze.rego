# METADATA
# title: Inside the merge window
# description: Holds outside all of merge.windows, and during any of merge.freezes.
# custom:
#   remedy: Wait, or for an urgent fix comment `/regate waive pr.freeze REASON`.
#   pending: true
package regate.rules.pr.freeze

hold contains sprintf("merging is allowed only %s (%s)", [concat("; ", times), data.config.merge.timezone]) if {
	count(data.config.merge.windows) > 0
	not _in_window
	times := [_describe(window) | some window in data.config.merge.windows]
}

hold contains trim_suffix(message, ": ") if {
	some period in data.config.merge.freezes
	not _outside(period)
	message := sprintf("merging is frozen from %s to %s (%s): %s", [
		period.from, period.to, data.config.merge.timezone,
		object.get(period, "reason", ""),
	])
}

_now := [time.parse_rfc3339_ns(input.now), data.config.merge.timezone]

# Local dates and times in this form sort as text.
_local := time.format(array.concat(_now, ["2006-01-02T15:04"]))

_clock := substring(_local, 11, -1)

_week := ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]

_today := [i | some i, day in _week; startswith(lower(time.weekday(_now)), day)][0]

_outside(period) if _local < period.from

_outside(period) if {
	_local >= period.to
	substring(_local, 0, 10) != period.to
}

_in_window if {
	some window in data.config.merge.windows
	_open(object.get(window, "days", _week), object.get(window, "from", "00:00"), object.get(window, "to", "24:00"))
}

_open(days, from, to) if {
	_week[_today] in days
	_clock >= from
	true in {_clock < to, to <= from}
}

# What is left of yesterday's window, if that runs past midnight.
_open(days, from, to) if {
	_week[(_today + 6) % 7] in days
	to <= from
	_clock < to
}

_describe(window) := sprintf("%s from %s to %s", [
	concat(", ", object.get(window, "days", ["daily"])),
	object.get(window, "from", "00:00"),
	object.get(window, "to", "24:00"),
])
