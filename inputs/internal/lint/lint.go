// Package lint reads the reports of linters and test runners into one shape.
// Start at [ParseFile] and [ParseComment]; each format has a file of its own.
// Reports are untrusted: the cost of reading one is linear in its size.
package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/regate-dev/regate/internal/lazy"
	"github.com/regate-dev/regate/internal/text"
)

const (
	severityError   = "error"
	severityWarning = "warning"
	severityNote    = "note"
)

const (
	maxDepth    = 100
	maxFindings = 200_000
	maxNumber   = 1_000_000_000
	maxName     = 200
	maxMessage  = 300
	maxPath     = 1024
)

// Report is what one report found.
type Report struct {
	Name     string    `json:"name" jsonschema:"The file's name, or the tool's for a comment, as in reports."`
	Format   string    `json:"format" enum:"sarif,checkstyle,junit,eslint,golangci,codeclimate,rdjson,rdjsonl,megalinter,super-linter,unknown" jsonschema:"sarif, checkstyle, junit, eslint, golangci, codeclimate, rdjson, rdjsonl, megalinter, super-linter, or unknown."`
	URL      string    `json:"url" jsonschema:"The comment's page; empty for a file."`
	Current  bool      `json:"current" jsonschema:"Whether it describes the head. If not, it stands because nothing newer has replaced it."`
	Complete bool      `json:"complete" jsonschema:"Whether findings is all that the tool had to find. If not, no findings does not mean clean."`
	Problem  string    `json:"problem" jsonschema:"Why it is not complete, as a phrase that stands alone; else empty."`
	Errors   int       `json:"errors" jsonschema:"The sum of count over the findings of severity error."`
	Warnings int       `json:"warnings" jsonschema:"The sum of count over the findings of severity warning."`
	Notes    int       `json:"notes" jsonschema:"The sum of count over the findings of severity note."`
	Findings []Finding `json:"findings" jsonschema:"What it found, in the report's order, without what the report marks as suppressed, passed or fixed."`
}

// Finding is one thing that a tool found, or several that it only counted.
type Finding struct {
	Tool             string  `json:"tool" jsonschema:"The tool that the report names; else the report's format."`
	Rule             string  `json:"rule" jsonschema:"The rule's id, the test's name, or the linter's name in a tool that runs several. May be empty."`
	Severity         string  `json:"severity" enum:"error,warning,note" jsonschema:"error, warning or note. A missing or unfamiliar severity is error."`
	SecuritySeverity float64 `json:"security_severity" jsonschema:"SARIF's security-severity, from 0 to 10: the result's, else its rule's. 0 if there is none."`
	Message          string  `json:"message" jsonschema:"What the tool says, on one line of at most 300 characters."`
	Path             string  `json:"path" jsonschema:"The file, from the repository's root; absolute if it cannot be placed there; empty if the report names none."`
	Line             int     `json:"line" jsonschema:"Its first line, or 0."`
	Count            int     `json:"count" jsonschema:"How many findings this stands for: 1, except where a report gives only a number, as MegaLinter does."`
	FileChanged      bool    `json:"file_changed" jsonschema:"Whether the pull request changes that file. Also true where that cannot be ruled out, as with no path."`
	LineChanged      bool    `json:"line_changed" jsonschema:"Whether the pull request adds or edits one of its lines. Equal to file_changed where that cannot be told: no line, no patch, a report of another commit, or a file that the tool could not parse."`

	endLine int
	// anyLine says that it concerns all of its file, whichever line it names.
	anyLine bool
	// elsewhere has its further places.
	elsewhere []span
}

// span is a run of lines in a file.
type span struct {
	path        string
	first, last int
}

const unknownFormat = "the file is in no format that regate reads"

var reportStart = lazy.New(`\n(?:\[?\s*\{\s*"|<\?xml )`)

// ParseFile reads a report file, which is UTF-8 with LF line ends. It reports
// false if it does not know the format, and the report's Problem then says why.
func ParseFile(data []byte) (Report, bool) {
	r := Report{Complete: true}
	data = bytes.TrimSpace(data)
	switch {
	case len(data) == 0:
		r.fail("the file is empty")
	case data[0] == '{', data[0] == '[':
		readJSON(&r, data)
	default:
		// A summary is saved to a file as it is posted, and may start with an HTML comment.
		if summary, ok := ParseComment(NewComment(string(data))); ok {
			return summary, true
		}
		if data[0] == '<' {
			readXML(&r, data)
		} else if reportStart().Match(data[:min(len(data), 1<<16)]) {
			r.fail("%s: other text comes before its JSON or XML", unknownFormat)
		}
	}
	if r.Format == "" {
		r.Format = "unknown"
		r.fail(unknownFormat)
		return r, false
	}
	return r, true
}

// ParseComment reads a linter's summary. It reports false for any other comment.
func ParseComment(c Comment) (Report, bool) {
	if r, ok := readMegaLinterComment(c); ok {
		return r, true
	}
	return readSuperLinter(c)
}

// fail marks the report as not complete. The first reason is kept.
func (r *Report) fail(format string, args ...any) {
	if r.Problem == "" {
		r.Complete, r.Problem = false, oneLine(fmt.Sprintf(format, args...), maxMessage)
	}
}

func (r *Report) add(f Finding) {
	if len(r.Findings) == maxFindings {
		r.fail("it has more than %d findings", maxFindings)
		return
	}
	f.Tool = cmp.Or(oneLine(f.Tool, maxName), r.Format)
	f.Rule, f.Message = oneLine(f.Rule, maxName), oneLine(f.Message, maxMessage)
	f.Count = max(f.Count, 1)
	if len(f.Path) > maxPath {
		f.Path = ""
	}
	switch strings.ToLower(oneLine(f.Severity, maxName)) {
	case "warning", "warn":
		f.Severity = severityWarning
		r.Warnings += f.Count
	case "note", "info", "notice":
		f.Severity = severityNote
		r.Notes += f.Count
	default:
		f.Severity = severityError
		r.Errors += f.Count
	}
	r.Findings = append(r.Findings, f)
}

var colour = lazy.New(`\x1b\[[0-9;]*m`)

// oneLine folds s into a line of at most limit characters. It looks only at
// the start of s, which many findings may share.
func oneLine(s string, limit int) string {
	if s = clip(s, 4*limit); !plain(s) {
		return text.Shorten(text.Line(colour().ReplaceAllString(s, "")), limit)
	}
	if s = strings.TrimSpace(s); len(s) > limit {
		return s[:limit-1] + "…"
	}
	return s
}

// plain is true of printable ASCII with single spaces, which most messages are.
func plain(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return !strings.Contains(s, "  ")
}

func clip(s string, size int) string {
	return s[:min(len(s), size)]
}
