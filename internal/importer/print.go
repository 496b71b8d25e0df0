package importer

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/regate-dev/regate/internal/importer/draft"
	"github.com/regate-dev/regate/internal/subset"
	"github.com/regate-dev/regate/internal/text"
)

// Print writes the result for a person to read.
func (r *Result) Print(w io.Writer) {
	fmt.Fprintf(w, "read   %s, a %s file\n", text.Line(r.Source), r.Tool)
	for _, path := range r.Written {
		if !strings.HasSuffix(path, "_test.rego") {
			fmt.Fprintf(w, "wrote  %s", text.Line(path))
			if slices.Contains(r.Written, strings.TrimSuffix(path, ".rego")+"_test.rego") {
				fmt.Fprint(w, ", with tests")
			}
			fmt.Fprintln(w)
		}
	}
	if len(r.Left) == 0 {
		fmt.Fprintln(w, "\nEverything was translated.")
	}
	if r.Untested > 0 {
		fmt.Fprintf(w, "\nTests left out because no pull request could be made up for them: %d. `regate test` shows the lines that none runs.\n", r.Untested)
	}
	r.printRemarks(w, "Left, and not translated:", r.Left)
	r.printRemarks(w, "Translated, with a difference:", r.Notes)
	r.printRemarks(w, "The old file allowed this, and so do the new rules:", r.Warnings)

	fmt.Fprintf(w, "\nregate's built-in rules hold more than %s did:\n", r.Tool)
	for _, s := range r.Stricter {
		fmt.Fprintf(w, "  %-26s %s (%s)\n", s.Rule, s.Holds, s.Setting)
	}
	fmt.Fprintln(w, "\nNext:")
	for i, step := range r.Steps {
		fmt.Fprintf(w, "  %d. %s\n", i+1, text.Line(step))
	}
}

// printRemarks gives a reason once: below its line, or above its lines if it has several.
func (r *Result) printRemarks(w io.Writer, heading string, remarks []draft.Remark) {
	if len(remarks) > 0 {
		fmt.Fprintf(w, "\n%s\n", heading)
	}
	for i, first := range remarks {
		alike := func(other draft.Remark) bool { return other.Why == first.Why && other.Instead == first.Instead }
		if slices.ContainsFunc(remarks[:i], alike) {
			continue
		}
		group, reason := subset.Where(remarks, alike), text.Line(first.Why+". "+first.Instead)
		if len(group) == 1 {
			fmt.Fprintf(w, "  %s: %s\n      %s\n", r.place(first), first.What, reason)
			continue
		}
		fmt.Fprintf(w, "  in %d places: %s\n", len(group), reason)
		for _, remark := range group {
			fmt.Fprintf(w, "      %s: %s\n", r.place(remark), remark.What)
		}
	}
}

func (r *Result) place(remark draft.Remark) string {
	if remark.File != r.Source {
		return text.Line(remark.File) + ":" + strconv.Itoa(remark.Line)
	}
	return "line " + strconv.Itoa(remark.Line)
}
