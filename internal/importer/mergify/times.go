package mergify

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/importer/draft"
)

var (
	timeFields = map[string]textField{
		"created-at":       {subject: "its opening", field: "pr.created_at"},
		"updated-at":       {subject: "its last update", field: "pr.updated_at"},
		"current-datetime": {subject: "the time", field: "now"},
		// The retired spelling of current-datetime.
		"current-timestamp": {subject: "the time", field: "now"},
	}
	durationPart  = regexp.MustCompile(`^(?:(\d{1,4}):(\d\d)|(\d{1,5})\s*(w|d|h|m|s)(?:eeks?|ays?|ours?|in(?:ute)?s?|ec(?:ond)?s?)?\b)[\s,]*`)
	zoneSuffix    = regexp.MustCompile(`\[([\w/+-]+)\]`)
	schedule      = regexp.MustCompile(`^(?:([A-Za-z]{3,})(?:-([A-Za-z]{3,}))?)?\s*(?:(\d\d?:\d\d)-(\d\d?:\d\d))?$`)
	week          = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
	exampleNow, _ = time.Parse(time.RFC3339, draft.Now)
)

// parseDuration reads Mergify's "3 days", "1 day 12:00" and "30 min".
func parseDuration(text string) (total time.Duration, ok bool) {
	units := map[string]time.Duration{"w": 7 * 24 * time.Hour, "d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second}
	number := func(s string) time.Duration {
		n, _ := strconv.Atoi(s) // a few digits, or none
		return time.Duration(n)
	}
	const longest = 100 * 365 * 24 * time.Hour
	for text = strings.TrimSpace(text); text != ""; ok = true {
		match := durationPart.FindStringSubmatch(text)
		if match == nil || match[4] != "" && number(match[3]) > longest/units[match[4]] || total > longest {
			return 0, false
		}
		total += number(match[1])*time.Hour + number(match[2])*time.Minute + number(match[3])*units[match[4]]
		text = text[len(match[0]):]
	}
	return total, ok
}

// formatDuration writes a duration as regate's settings do.
func formatDuration(d time.Duration) string {
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{24 * time.Hour, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if d%unit.size == 0 {
			return fmt.Sprint(int64(d/unit.size), unit.name)
		}
	}
	return fmt.Sprint(int64(d/time.Second), "s")
}

// time translates a condition on a time, and fails for any other.
func (t *translator) time(c comparison) (draft.Condition, bool) {
	if c.attribute == "schedule" && c.operator == "=" {
		return scheduleCondition(c.value)
	}
	earlier := strings.HasPrefix(c.operator, "<")
	if c.counted || !earlier && !strings.HasPrefix(c.operator, ">") {
		return draft.Condition{}, false
	}
	field, known := timeFields[c.attribute]
	span, relative := strings.CutSuffix(c.value, " ago")
	if !relative {
		at, ok := parseTime(c.value)
		return draft.Condition{
			Expr: fmt.Sprintf("%s %s %q", field.term(), c.operator, at.UTC().Format(time.RFC3339)), Subject: field.subject, Claim: "be " + c.operator + " " + c.value,
			Arrange: func(e *draft.Example, want bool) { e.Set(field.field, minuteFrom(at, want == earlier)) },
		}, ok && known
	}
	duration, ok := parseDuration(span)
	at := exampleNow.Add(-duration)
	age, set := "lib.age("+field.term()+")", func(e *draft.Example, value string) { e.Set(field.field, value) }
	if !known {
		ages := map[string]string{"commits[0].date_committer": "facts.commit_ages[0]", "commits[-1].date_committer": "array.reverse(facts.commit_ages)[0]", "commits[*].date_committer": "min(facts.commit_ages)"}
		if earlier {
			ages["commits[*].date_committer"] = "max(facts.commit_ages)"
		}
		age, known = ages[c.attribute]
		field.subject, set = "a commit", func(e *draft.Example, value string) { e.Update("commits", draft.Object{"committed_at": value}) }
	}
	if c.attribute == "updated-at" {
		t.Note(c.node, c.node.Text(), "regate's own comment and labels count as updates, and only a sweep notices that time has passed")
	}
	claim := "be within "
	if earlier {
		claim = "be older than "
	}
	return draft.Condition{
		Expr:    fmt.Sprintf("%s %s lib.seconds(%q)", age, strings.NewReplacer("<", ">", ">", "<").Replace(c.operator), formatDuration(duration)),
		Subject: field.subject, Claim: claim + span,
		Arrange: func(e *draft.Example, want bool) { set(e, minuteFrom(at, want == earlier)) },
	}, ok && known
}

// minuteFrom returns the time a minute before or after another.
func minuteFrom(at time.Time, before bool) string {
	if before {
		return at.Add(-time.Minute).UTC().Format(time.RFC3339)
	}
	return at.Add(time.Minute).UTC().Format(time.RFC3339)
}

// cutZone takes the [Europe/Paris] out of a value. It fails for two different zones.
func cutZone(value string) (rest string, zone *time.Location, ok bool) {
	name := ""
	for _, match := range zoneSuffix.FindAllStringSubmatch(value, -1) {
		if name != "" && name != match[1] {
			return "", nil, false
		}
		name = match[1]
	}
	zone, err := time.LoadLocation(cmp.Or(name, "UTC"))
	return zoneSuffix.ReplaceAllString(value, ""), zone, err == nil && name != "Local"
}

func parseTime(value string) (time.Time, bool) {
	value, zone, ok := cutZone(value)
	if !ok {
		return time.Time{}, false
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, value, zone); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// scheduleCondition translates a schedule such as Mon-Fri 09:00-17:00[Europe/Paris]. It fails for one that passes midnight.
func scheduleCondition(value string) (draft.Condition, bool) {
	rest, zone, ok := cutZone(value)
	match := schedule.FindStringSubmatch(rest)
	if !ok || match == nil {
		return draft.Condition{}, false
	}
	day := func(name string) int {
		return slices.IndexFunc(week, func(day string) bool { return strings.HasPrefix(strings.ToLower(day), strings.ToLower(name)) })
	}
	first, last := day(cmp.Or(match[1], "Mon")), day(cmp.Or(match[2], match[1], "Sun"))
	from, to := fmt.Sprintf("%05s", cmp.Or(match[3], "00:00")), fmt.Sprintf("%05s", cmp.Or(match[4], "23:59"))
	if first < 0 || last < 0 || from > to {
		return draft.Condition{}, false
	}
	days := []string{week[first]}
	for i := first; i != last; {
		i = (i + 1) % len(week)
		days = append(days, week[i])
	}
	return draft.Condition{
		Expr: fmt.Sprintf("facts.within(%s, %q, %q, %q)", draft.Set(days), from, to, zone), Subject: "the time", Claim: "be within " + value,
		Arrange: func(e *draft.Example, want bool) {
			for at := exampleNow; at.Before(exampleNow.AddDate(0, 0, 7)); at = at.Add(15 * time.Minute) {
				local := at.In(zone)
				if clock := local.Format("15:04"); (slices.Contains(days, local.Weekday().String()) && from <= clock && clock <= to) == want {
					e.Set("now", at.Format(time.RFC3339))
					return
				}
			}
		},
	}, true
}
