// Package pull has the plain types that regate's other packages share: names of
// repositories and pull requests, statuses, and the kinds of error.
package pull

import "time"

// Retry asks the caller to come back, because no event will mark the end of a
// wait. The zero Retry asks for nothing.
type Retry struct {
	At time.Time
	// Poll means that At is only a guess at when GitHub will have caught up, so
	// the caller should back off and in the end give up.
	Poll bool
}

// pollInterval is the first guess at how long GitHub needs.
const pollInterval = 4 * time.Second

// PollAfter returns the Retry for a wait on GitHub that was noticed at now.
func PollAfter(now time.Time) Retry { return Retry{At: now.Add(pollInterval), Poll: true} }

// Wanted reports whether r asks for anything.
func (r Retry) Wanted() bool { return !r.At.IsZero() }

// Sooner returns whichever of the two comes first.
func (r Retry) Sooner(other Retry) Retry {
	if !r.Wanted() || other.Wanted() && other.At.Before(r.At) {
		return other
	}
	return r
}
