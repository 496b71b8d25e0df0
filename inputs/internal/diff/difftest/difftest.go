// Package difftest builds changed files for tests.
package difftest

import (
	"fmt"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
)

// File returns a modified file with one hunk, which starts at its first line.
// Each line starts with +, - or a space.
func File(path string, lines ...string) diff.File {
	before, after := 0, 0
	for _, line := range lines {
		if !strings.HasPrefix(line, "+") {
			before++
		}
		if !strings.HasPrefix(line, "-") {
			after++
		}
	}
	patch := fmt.Sprintf("@@ -1,%d +1,%d @@\n%s\n", before, after, strings.Join(lines, "\n"))
	return diff.WithPatch(diff.File{Path: path, Status: "modified"}, patch)
}
