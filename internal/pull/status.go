package pull

import (
	"strings"

	"github.com/regate-dev/regate/internal/text"
)

// The states of a commit status.
const (
	Success = "success"
	Pending = "pending"
	Failure = "failure"
	Error   = "error"
)

// GitHub's limits, in characters.
const (
	maxDescription = 140
	maxComment     = 65536
)

// Status is a commit status to post.
type Status struct {
	Context     string
	State       string
	Description string
	TargetURL   string
}

// FitDescription returns a status's description as it is posted: one line of at
// most 140 characters, none of four bytes, which GitHub refuses.
func FitDescription(description string) string {
	return text.Shorten(text.Line(strings.Map(func(r rune) rune {
		if r > 0xffff {
			return -1
		}
		return r
	}, description)), maxDescription)
}

// FitComment returns a comment's body as it is posted: cut to GitHub's limit.
func FitComment(body string) string { return text.Shorten(body, maxComment) }
