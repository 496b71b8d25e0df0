package config

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// NextBoundary returns the first time after now at which a window or a freeze
// starts or ends, or the zero time. It only says when to ask the rule pr.freeze again.
func (m Merge) NextBoundary(now time.Time) time.Time {
	zone, _ := time.LoadLocation(string(m.Timezone)) // the settings were checked
	var times []time.Time
	for _, freeze := range m.Freezes {
		times = append(times, localTime(string(freeze.From), "00:00", zone), localTime(string(freeze.To), "24:00", zone))
	}
	// Yesterday's window can run past midnight.
	for offset := -1; offset <= 7; offset++ {
		day := now.In(zone).AddDate(0, 0, offset)
		for _, window := range m.Windows {
			if len(window.Days) > 0 && !slices.Contains(window.Days, weekday(strings.ToLower(day.Format("Mon")))) {
				continue
			}
			from, to, lastDay := cmp.Or(window.From, "00:00"), cmp.Or(window.To, "24:00"), day
			if to <= from {
				lastDay = day.AddDate(0, 0, 1)
			}
			times = append(times, localTime(day.Format(time.DateOnly), from, zone), localTime(lastDay.Format(time.DateOnly), to, zone))
		}
	}
	if times = slices.DeleteFunc(times, func(t time.Time) bool { return !t.After(now) }); len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}

// localTime reads a date, which is at the clock unless it has a time of its own.
func localTime(date string, at clock, zone *time.Location) time.Time {
	day, own, _ := strings.Cut(date, "T")
	text := cmp.Or(own, string(at))
	if text == "24:00" {
		return localTime(day, "00:00", zone).AddDate(0, 0, 1)
	}
	t, _ := time.ParseInLocation(time.DateOnly+" 15:04", day+" "+text, zone)
	return t
}
