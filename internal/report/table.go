package report

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Table writes rows in aligned columns. The first is the heading.
func (t Text) Table(rows [][]string) {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, Plain(cell), "\t")
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // a strings.Builder takes everything
	for line := range strings.Lines(out.String()) {
		t.printf("%s\n", strings.TrimSpace(line))
	}
}

// MarkdownTable renders rows. The first is the heading.
func MarkdownTable(rows [][]string) string {
	var out strings.Builder
	for i, row := range rows {
		for _, cell := range row {
			out.WriteString("| " + Escape(cell) + " ")
		}
		out.WriteString("|\n")
		if i == 0 {
			out.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return out.String()
}
