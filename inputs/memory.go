package inputs

import (
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/internal/subset"
)

// RawMemory is what regate left for later runs. It is also the form in which
// regate hides that in its comment.
type RawMemory struct {
	// Labels are those that regate set, and is to take off when no finding wants them.
	Labels []string `json:"labels,omitzero"`
	// Reports are report files that were given to one run, and held a commit.
	Reports RawHeldReports `json:"reports,omitzero"`
	// Refusal is what GitHub last refused.
	Refusal string `json:"refusal,omitzero"`
	// Waiting is set while the pull request is closed or parked for a blocker.
	Waiting *RawClose `json:"waiting,omitzero"`
	// Successor is the open pull request that has taken a closed one's place.
	Successor int `json:"successor,omitzero"`
	// Revived is set once that wait is over.
	Revived RawRevival `json:"revived,omitzero"`
}

// RawHeldReports names report files, and the commit that they held.
type RawHeldReports struct {
	HeadSHA string   `json:"head_sha"`
	Names   []string `json:"names"`
}

// RawRevival is the end of a wait for upstream.
type RawRevival struct {
	// Words say what ended it.
	Words string `json:"words"`
	// Head is the commit that wants a rebase, if any.
	Head string `json:"head,omitzero"`
	// At is when a release ended the wait, if one did.
	At time.Time `json:"at,omitzero"`
}

// MissingReports returns the report files that held the head in an earlier run,
// and that the snapshot does not have for the head.
func (s *Snapshot) MissingReports() []string {
	head := s.PullRequest.Head.SHA
	if s.Memory.Reports.HeadSHA != head {
		return nil
	}
	return subset.Without(s.Memory.Reports.Names, func(name string) bool {
		return slices.ContainsFunc(s.Reports, func(r RawReport) bool { return r.Name == name && strings.EqualFold(r.SHA, head) })
	})
}

// missingReports keeps a commit held by a report file until a run has that file again.
func (b *builder) missingReports() {
	if names := b.snap.MissingReports(); len(names) > 0 {
		b.addUnknown("held_reports", "%s held this commit, and only the job that has the file can tell whether that still stands", strings.Join(names, ", "))
	}
}
