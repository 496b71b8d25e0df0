// Package view renders what an audit store holds: as text, Markdown, CSV and
// the values of JSON lines. Much of that was written by strangers, and stays text.
package view

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/audit"
	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/text"
)

// maxChanges keeps a job summary readable, and far below GitHub's 1 MiB.
const maxChanges = 100

// Change is a line of a back-test's or a replay's JSON.
type Change struct {
	Record     string    `json:"record"`
	Time       time.Time `json:"time,omitzero"`
	Repository string    `json:"repository"`
	Number     int       `json:"number"`
	HeadSHA    string    `json:"head_sha"`
	Title      string    `json:"title"`
	Before     Outcome   `json:"before"`
	After      Outcome   `json:"after,omitzero"`
	// Rules are those of Lost and Gained.
	Rules  []string         `json:"rules"`
	Lost   []engine.Finding `json:"lost"`
	Gained []engine.Finding `json:"gained"`
	Error  string           `json:"error,omitzero"`
}

// Outcome is the gist of a decision.
type Outcome struct {
	Verdict   engine.Verdict `json:"verdict"`
	AutoMerge bool           `json:"auto_merge"`
}

func (o Outcome) String() string {
	if o.AutoMerge {
		return "merge (auto)"
	}
	return string(o.Verdict)
}

func outcome(d engine.Decision) Outcome { return Outcome{d.Verdict, d.AutoMerge} }

func newChange(r audit.Record, now engine.Decision, lost, gained []engine.Finding) Change {
	return Change{
		Record: r.ID, Time: r.Time, Repository: r.Pull.Repository, Number: r.Pull.Number, HeadSHA: r.Pull.HeadSHA, Title: r.Pull.Title,
		Before: outcome(r.Decision), After: outcome(now), Rules: rules(slices.Concat(lost, gained)), Lost: lost, Gained: gained,
	}
}

// Backtested describes a change that a back-test found.
func Backtested(c audit.Change) Change {
	lost, gained := c.Difference()
	return newChange(c.Record, c.Decision, lost, gained)
}

// Replayed describes a decision that did not replay.
func Replayed(r audit.Replayed) Change {
	if r.Err != nil {
		c := newChange(r.Record, engine.Decision{}, []engine.Finding{}, []engine.Finding{})
		c.Error = r.Err.Error()
		return c
	}
	lost, gained := r.Difference()
	return newChange(r.Record, r.Decision, lost, gained)
}

// WriteText writes the change, then each finding that makes it.
func (c Change) WriteText(w io.Writer) {
	if c.Error != "" {
		line(w, "", "record %s does not replay: %s", audit.ShortID(c.Record), c.Error)
		return
	}
	line(w, "", "%s → %s  %s#%d  %s", c.Before, c.After, c.Repository, c.Number, c.Title)
	line(w, "  ", "record %s of %s, at commit %s", audit.ShortID(c.Record), when(c.Time), shortSHA(c.HeadSHA))
	for _, reason := range c.reasons() {
		line(w, "  ", "%s", reason)
	}
}

func (c Change) reasons() (reasons []string) {
	for _, f := range c.Lost {
		reasons = append(reasons, fmt.Sprintf("- %s %s: %s", f.Effect, f.Rule, f.Message))
	}
	for _, f := range c.Gained {
		reasons = append(reasons, fmt.Sprintf("+ %s %s: %s", f.Effect, f.Rule, f.Message))
	}
	if len(reasons) == 0 {
		return []string{"the same findings, under another merge setting"}
	}
	return reasons
}

// BacktestSummary says in a sentence what a back-test found, and how far it got.
func BacktestSummary(b audit.Backtest) string {
	switch {
	case b.OutOfTime && b.Tried == 0:
		return "Time ran out before a decision was tried."
	case b.Total == 0:
		return "No decision has been recorded yet."
	}
	pulls := map[string]bool{}
	for _, c := range b.Changes {
		pulls[c.Record.Pull.String()] = true
	}
	summary := fmt.Sprintf("%d of %s would change", len(b.Changes), Count(b.Tried, "decision"))
	if len(pulls) > 0 {
		summary += ", in " + Count(len(pulls), "pull request")
	}
	if left := b.Total - b.Tried - len(b.Failures); b.OutOfTime {
		summary += fmt.Sprintf(". Time ran out, with %s not tried", Count(left, "older decision"))
	} else if left > 0 {
		summary += fmt.Sprintf(". The limit left %s not tried", Count(left, "older decision"))
	}
	if len(b.Failures) > 0 {
		summary += fmt.Sprintf(". %s could not be tried", Count(len(b.Failures), "decision"))
	}
	return summary + "."
}

// BacktestMarkdown renders a back-test for a job summary, newest first.
func BacktestMarkdown(b audit.Backtest) string {
	var out strings.Builder
	out.WriteString(BacktestSummary(b) + "\n")
	if len(b.Changes) > 0 {
		out.WriteString("\n| Pull request | Decided | Was | Would be | Through |\n|---|---|---|---|---|\n")
	}
	for _, change := range slices.Backward(b.Changes[max(0, len(b.Changes)-maxChanges):]) {
		c, pull := Backtested(change), change.Record.Pull
		reasons := c.reasons()
		if extra := len(reasons) - 4; extra > 1 {
			reasons = append(reasons[:4], fmt.Sprintf("and %d more", extra))
		}
		for i := range reasons {
			reasons[i] = report.Escape(text.Shorten(reasons[i], 200))
		}
		fmt.Fprintf(&out, "| %s %s | %s | %s | **%s** | %s |\n", report.Link(report.Escape(pull.String()), pull.URL), report.Escape(text.Shorten(c.Title, 100)),
			when(c.Time), report.Escape(c.Before.String()), report.Escape(c.After.String()), strings.Join(reasons, "<br>"))
	}
	if extra := len(b.Changes) - maxChanges; extra > 0 {
		fmt.Fprintf(&out, "\n`regate backtest --format json` also lists the %s.\n", Count(extra, "older change"))
	}
	if len(b.Failures) > 0 {
		fmt.Fprintf(&out, "\nThe newest that could not be tried is %s\n", report.Escape(text.Shorten(b.Failures[0].Error(), 600)))
	}
	return out.String()
}
