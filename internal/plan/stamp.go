package plan

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/own"
	"github.com/regate-dev/regate/internal/pull"
	"github.com/regate-dev/regate/internal/shown"
)

// A status's link has a stamp: a digest of the outline that it was posted for.
// A sweep reads all outlines in bulk, and so knows which pull requests need no
// second look, with no state of its own.

// retryMark ends the stamp of a pull request that each sweep must judge again.
const retryMark = "-retry"

func stamp(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:12])
}

// settledStamp is for a pull request with nothing left to do, whose status has that state and whose main comment that text.
func settledStamp(digest, state, comment string) string { return stamp(digest, state, comment) }

func retryStamp(digest, state string) string { return stamp(digest, state) + retryMark }

// Freshness says how a pull request stands to its status.
type Freshness int

const (
	// Changed means that the status was posted for other facts.
	Changed Freshness = iota
	// Outstanding means that nothing has changed, but something is still to do or to look at.
	Outstanding
	// Settled means that a run would write nothing.
	Settled
)

// FreshnessOf compares the stamp on a pull request with the digest of its outline.
func FreshnessOf(s *inputs.Snapshot, account, digest string) Freshness {
	status := shown.Status(s.Statuses)
	if postedByAnother(status, account) {
		return Changed
	}
	state := status.State
	switch shown.Link(s.Statuses).Stamp {
	case settledStamp(digest, state, strings.Join(shown.Bodies(shown.CommentsBy(s, account)), "\x00")):
		return Settled
	case retryStamp(digest, state):
		return Outstanding
	}
	return Changed
}

// removeStamp marks that all is done which follows from a pull request's end.
func removeStamp(status pull.Status) []Action {
	link := own.ParseLink(status.TargetURL)
	if link.Stamp == "" {
		return nil
	}
	link.Stamp, link.Claim = "", 0
	status.TargetURL = link.String()
	action := PostStatus(status)
	action.AfterRecord, action.Unrecorded, action.Unlisted = true, true, true
	return []Action{action}
}
