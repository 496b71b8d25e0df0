package audit

import (
	"errors"
	"time"
)

// Period is a span of time. A zero end is open.
type Period struct {
	// Since is the first moment in it, and Before the first after it.
	Since  time.Time `json:"since,omitzero"`
	Before time.Time `json:"before,omitzero"`
}

// Contains reports whether t is in the period.
func (p Period) Contains(t time.Time) bool {
	return !t.Before(p.Since) && (p.Before.IsZero() || t.Before(p.Before))
}

// IsEmpty reports whether the period ends before it starts.
func (p Period) IsEmpty() bool { return !p.Before.IsZero() && !p.Since.Before(p.Before) }

// ParsePeriod reads a UTC day or month, or a moment, and returns its first
// instant and the first after it.
func ParsePeriod(s string) (start, end time.Time, err error) {
	if start, err = time.Parse(time.DateOnly, s); err == nil {
		return start, start.AddDate(0, 0, 1), nil
	} else if start, err = time.Parse("2006-01", s); err == nil {
		return start, start.AddDate(0, 1, 0), nil
	} else if start, err = time.Parse(time.RFC3339, s); err == nil {
		return start, start.Add(time.Nanosecond), nil
	}
	return start, end, errors.New("write a date like 2026-03-10, 2026-03 or 2026-03-10T12:00:00Z")
}
