package doctor

import (
	"fmt"
	"io"

	"github.com/regate-dev/regate/internal/report"
	"github.com/regate-dev/regate/internal/subset"
)

// Count returns how many of the findings have the level.
func Count(findings []Finding, level Level) int {
	return len(subset.Where(findings, func(f Finding) bool { return f.Level == level }))
}

// Print writes the findings for a person to read, and then their sum.
func Print(w io.Writer, findings []Finding) {
	for _, f := range findings {
		fmt.Fprintf(w, "%-7s  %s: %s\n", f.Level, f.Check, report.Plain(f.Message))
		if f.Remedy != "" {
			fmt.Fprintf(w, "         → %s\n", report.Plain(f.Remedy))
		}
	}
	fmt.Fprintf(w, "\n%d to fix, %d to consider, %d not verified\n", Count(findings, Fail), Count(findings, Warn), Count(findings, Unknown))
}
