package report

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/regate-dev/regate/engine"
)

// Text writes for a terminal or a log.
type Text struct {
	w      io.Writer
	colour bool
}

// NewText uses colour only on a terminal, and not under NO_COLOR.
func NewText(w io.Writer) Text {
	return Text{w: w, colour: IsTerminal(w) && os.Getenv("NO_COLOR") == ""}
}

// IsTerminal reports whether a person is watching w as it is written.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

var colours = map[string]string{
	"merge": "1;32", "allow": "32", "pass": "32", "hold": "1;33", "close": "1;31", "fail": "1;31", "warn": "36", "quiet": "2",
}

func (t Text) paint(kind, s string) string {
	if !t.colour || colours[kind] == "" {
		return s
	}
	return "\x1b[" + colours[kind] + "m" + s + "\x1b[0m"
}

func (t Text) printf(format string, args ...any) {
	fmt.Fprintf(t.w, format, args...)
}

// Decision writes the verdict, then each finding with its evidence and remedy.
func (t Text) Decision(d engine.Decision, title string) {
	t.heading(d, title)
	t.Findings(d.Findings)
}

func (t Text) heading(d engine.Decision, title string) {
	t.printf("%s  %s#%d  %s\n", t.paint(string(d.Verdict), verdictWords(d)), Plain(d.Repository), d.Number, Plain(title))
}

func verdictWords(d engine.Decision) string {
	if d.AutoMerge {
		return "merge (auto)"
	}
	return string(d.Verdict)
}

// Findings writes each finding with its evidence and remedy.
func (t Text) Findings(findings []engine.Finding) {
	for i, f := range findings {
		t.printf("  %s  %s: %s\n", t.paint(string(f.Effect), fmt.Sprintf("%-5s", f.Effect)), Plain(f.Rule), Plain(f.Message))
		for _, where := range []string{location(f), f.URL} {
			if where != "" {
				t.detail("at " + where)
			}
		}
		if f.Waiver != nil {
			t.detail(waiverWords(f.Waiver))
		}
		if endsRemedy(findings, i) {
			t.detail("→ " + f.Remedy)
		}
	}
}

func (t Text) detail(s string) {
	t.printf("         %s\n", t.paint("quiet", Plain(s)))
}

func location(f engine.Finding) string {
	if f.File != "" && f.Line > 0 {
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	}
	return f.File
}

func waiverWords(w *engine.Waiver) string {
	return fmt.Sprintf("waived by %s: %s", w.By, w.Reason)
}

// endsRemedy reports whether a finding is the last of a rule's run that share a remedy.
func endsRemedy(findings []engine.Finding, i int) bool {
	f := findings[i]
	return f.Remedy != "" && (i+1 == len(findings) || findings[i+1].Rule != f.Rule || findings[i+1].Remedy != f.Remedy)
}
