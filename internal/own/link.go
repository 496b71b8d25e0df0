package own

import (
	"net/url"
	"strconv"
	"strings"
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
	// HeldReports are the report files that hold the commit.
	HeldReports []string
	// Claim is the pull request on which the run is about to create a comment, or 0.
	Claim int
}

// ParseLink reads what [Link.String] wrote.
func ParseLink(address string) Link {
	page, fragment, _ := strings.Cut(address, linkMark)
	stamp, query, _ := strings.Cut(fragment, "&")
	notes, _ := url.ParseQuery(query) // it keeps the notes that it can read
	claim, _ := strconv.Atoi(notes.Get("claim"))
	return Link{Page: page, Stamp: stamp, HeldReports: notes["held"], Claim: claim}
}

// String leaves out the reports for which there is no room.
func (l Link) String() string {
	var notes string
	if l.Claim != 0 {
		notes = "&claim=" + strconv.Itoa(l.Claim)
	}
	var held string
	for _, name := range l.HeldReports {
		if note := "&held=" + url.QueryEscape(name); len(held)+len(note) <= maxLinkNotes {
			held += note
		}
	}
	if l.Page == "" || l.Stamp+notes+held == "" {
		return l.Page
	}
	return l.Page + linkMark + l.Stamp + notes + held
}
