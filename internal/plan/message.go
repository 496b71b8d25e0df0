package plan

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/queue"
	"github.com/regate-dev/regate/internal/text"
)

// MergeText returns the title and the message of the merge commit, each empty to
// leave it to GitHub. record is the id of the Decision's record, and landing may be nil.
func (f Facts) MergeText(record string, landing *Landing) (title, message string) {
	pr, note := f.Input.PR, ""
	if notes := f.Input.ReleaseNotes; len(notes) > 0 && !notes[0].None {
		note = notes[0].Text
	}
	values := map[string]string{
		"title": sanitize(text.Line(pr.Title)), "body": sanitize(pr.Body), "release_note": sanitize(note),
		"number": strconv.Itoa(pr.Number), "author": pr.Author, "head_sha": pr.HeadSHA, "record": record,
	}
	title, message = f.Settings.Merge.CommitTitle.Fill(values), f.Settings.Merge.CommitMessage.Fill(values)
	if landing == nil {
		return title, message
	}
	parts := []string{fmt.Sprintf("Automatic merge by regate (batch tested with PRs %s)", queue.List(landing.Batch)), message}
	if !strings.Contains(message, values["release_note"]) {
		parts = append(parts, "Release note: "+sanitize(strings.ReplaceAll(note, "\n", "\n  ")))
	}
	if !strings.Contains(message, record) {
		parts = append(parts, "Regate-Record: "+record)
	}
	return title, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}

var (
	skipDirective = lazy.New(`(?i)\[(no[ _-]ci|skip[ _-]\w+|\w+[ _-]skip)\]|\*\*\*(NO_CI)\*\*\*`)
	forgedTrailer = lazy.New(`(?im)^(regate-record|skip-checks)[ \t]*:`)
)

// sanitize keeps a pull request's text from turning off the base's CI, from passing
// for regate's trailer, and from steering a terminal that shows the log.
func sanitize(s string) string {
	s = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, s)
	s = skipDirective().ReplaceAllString(strings.TrimSpace(s), "($1$2)")
	return forgedTrailer().ReplaceAllString(s, "$1 (quoted):")
}
