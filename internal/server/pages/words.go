//go:build !noserver

package pages

import (
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/server/figures"
	"github.com/regate-dev/regate/internal/server/standing"
)

// functions are what templates can call. None returns HTML, so all text is escaped.
var functions = template.FuncMap{
	"style":      stylePath,
	"pullPath":   PullPath,
	"repoPath":   repositoryPath,
	"count":      count,
	"number":     number,
	"join":       strings.Join,
	"plain":      report.Plain,
	"sentence":   sentence,
	"spans":      spans,
	"webLink":    webLink,
	"shortID":    audit.ShortID,
	"shortSHA":   func(sha string) string { return sha[:min(len(sha), 7)] },
	"when":       func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") },
	"day":        func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
	"duration":   duration,
	"stageName":  func(s standing.Stage) string { return stageNames[s] },
	"stages":     func() []standing.Stage { return standing.ListedStages },
	"verdicts":   func() []engine.Verdict { return figures.Verdicts },
	"results":    func() []string { return figures.Results },
	"classMeans": view.ClassMeaning,
	"actionText": actionText,
	"list":       func(items ...any) []any { return items },
	"spaced":     func(s string) string { return strings.ReplaceAll(s, "_", " ") },
}

var stageNames = map[standing.Stage]string{
	standing.Action: "Needs action", standing.Review: "Needs review", standing.Waiting: "Waiting", standing.Upstream: "Waits for upstream",
	standing.Queued: "Queued", standing.Ready: "May merge", standing.Merged: "Merged", standing.Closed: "Closed",
}

var english = message.NewPrinter(language.English)

func number(n int) string { return english.Sprint(n) }

func count(n int, noun string) string {
	_, nouns, _ := strings.Cut(view.Count(n, noun), " ")
	return number(n) + " " + nouns
}

// sentence starts a text with a capital. It is for regate's own phrases, which start with no name.
func sentence(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 || strings.HasPrefix(s, "regate") {
		return s
	}
	return string(unicode.ToUpper(first)) + s[size:]
}

// span is a piece of a message.
type span struct {
	Text   string
	IsCode bool
}

// spans splits a message at its pairs of backticks.
func spans(s string) (pieces []span) {
	parts := strings.Split(report.Plain(s), "`")
	if len(parts)%2 == 0 {
		return []span{{Text: report.Plain(s)}}
	}
	for i, part := range parts {
		pieces = append(pieces, span{part, i%2 == 1})
	}
	return pieces
}

// webLink returns an address that came from outside if it leads to a web page, and else "".
func webLink(address string) string {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return ""
	}
	return address
}

// duration is as the audit report writes one.
func duration(d time.Duration) string {
	switch {
	case d < time.Hour:
		return fmt.Sprintf("%.0f min", d.Round(time.Minute).Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.1f h", d.Round(time.Hour/10).Hours())
	}
	return fmt.Sprintf("%.1f days", d.Round(24*time.Hour/10).Hours()/24)
}

// Ago says how long ago something was, or how far ahead it is.
func (v *visit) Ago(t time.Time) string {
	d := v.Now.Sub(t)
	words := count(int(d.Abs().Hours()/24), "day")
	switch {
	case d.Abs() < time.Minute && d >= 0:
		return "just now"
	case d.Abs() < time.Hour:
		words = count(max(1, int(d.Abs().Minutes())), "minute")
	case d.Abs() < 48*time.Hour:
		words = count(int(d.Abs().Hours()), "hour")
	}
	if d < 0 {
		return "in " + words
	}
	return words + " ago"
}
