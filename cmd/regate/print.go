package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/regate-dev/regate/internal/audit/view"
	"github.com/regate-dev/regate/internal/report"
)

// printTable prints rows as text or Markdown, or else the values as JSON lines.
func printTable[T any](a *app, rows [][]string, values []T) error {
	switch a.format {
	case "json":
		return printJSONLines(a.stdout, values)
	case "markdown":
		fmt.Fprint(a.stdout, report.MarkdownTable(rows))
	default:
		report.NewText(a.stdout).Table(rows)
	}
	return nil
}

func printJSONLines[T any](w io.Writer, values []T) error {
	for _, value := range values {
		if err := report.JSONLine(w, value); err != nil {
			return err
		}
	}
	return nil
}

// printText prints what has only a layout for text. As Markdown it is a code block.
func (a *app) printText(write func(report.Text)) {
	if a.format != "markdown" {
		write(report.NewText(a.stdout))
		return
	}
	var out strings.Builder
	write(report.NewText(&out))
	for line := range strings.Lines(out.String()) {
		fmt.Fprint(a.stdout, "    ", line)
	}
}

func (a *app) printChanges(changes []view.Change) error {
	if a.format == "json" {
		return printJSONLines(a.stdout, changes)
	}
	for _, change := range changes {
		change.WriteText(a.stdout)
		fmt.Fprintln(a.stdout)
	}
	return nil
}

// printSummary prints a last line for people, which stays out of the JSON.
func (a *app) printSummary(summary string) (err error) {
	if a.format == "json" {
		a.log().Info(summary)
	} else {
		_, err = fmt.Fprintln(a.stdout, summary)
	}
	return err
}
