package view

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/regate-dev/regate/engine"
	"github.com/regate-dev/regate/internal/report"
)

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// line writes one line of a terminal or a log, whatever its arguments hold.
func line(w io.Writer, indent, format string, args ...any) {
	args = slices.Clone(args)
	for i, arg := range args {
		if _, isNumber := arg.(int); !isNumber {
			args[i] = report.Plain(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(w, indent+format+"\n", args...)
}

func when(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") }

func shortSHA(sha string) string { return sha[:min(len(sha), 7)] }

// rules returns the findings' rules, each once.
func rules(findings []engine.Finding) []string {
	ids := []string{}
	for _, f := range findings {
		if !slices.Contains(ids, f.Rule) {
			ids = append(ids, f.Rule)
		}
	}
	return ids
}
