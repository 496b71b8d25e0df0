package own

import (
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	linkMark = "#regate-"
	// maxLinkNotes bounds what a link has after its stamp.
	maxLinkNotes = 500
)

// Link is the address of regate's status. Its fragment carries notes to later
// runs. Unlike a comment, a status cannot be edited or deleted.
type Link struct {
	Page string
	// Stamp is a digest of what the status was posted for.
	Stamp string
	// HeldReports are the report files that hold the commit, and CleanReports those that the run had and that do not.
	HeldReports, CleanReports []string
	// ReleasedAt is when regate saw the release that ended the pull request's wait, if one did.
	ReleasedAt time.Time
	// Claim is the pull request on which the run is about to create a comment, or 0.
	Claim int
}

// ParseLink reads what [Link.String] wrote.
func ParseLink(address string) Link {
	page, fragment, _ := strings.Cut(address, linkMark)
	stamp, query, _ := strings.Cut(fragment, "&")
	notes, _ := url.ParseQuery(query) // it keeps the notes that it can read
	claim, _ := strconv.Atoi(notes.Get("claim"))
	released, _ := time.Parse(time.RFC3339, notes.Get("released"))
	return Link{Page: page, Stamp: stamp, HeldReports: notes["held"], CleanReports: notes["clean"], ReleasedAt: released, Claim: claim}
}

// String leaves out the reports for which there is no room, the clean ones first.
func (l Link) String() string {
	var notes string
	add := func(key string, values ...string) {
		for _, value := range values {
			if note := "&" + key + "=" + url.QueryEscape(value); len(notes)+len(note) <= maxLinkNotes {
				notes += note
			}
		}
	}
	if !l.ReleasedAt.IsZero() {
		add("released", l.ReleasedAt.UTC().Format(time.RFC3339))
	}
	add("held", l.HeldReports...)
	add("clean", l.CleanReports...)
	if l.Claim != 0 {
		notes += "&claim=" + strconv.Itoa(l.Claim)
	}
	if l.Page == "" || l.Stamp+notes == "" {
		return l.Page
	}
	return l.Page + linkMark + l.Stamp + notes
}
