package report

import (
	"fmt"
	"io"
)

// Progress returns a function that shows how far a long job has got, on one
// line that it clears at the end. It shows nothing unless w is a terminal.
func Progress(w io.Writer, what string) func(done, total int) {
	if !IsTerminal(w) {
		return func(int, int) {}
	}
	return func(done, total int) {
		switch {
		case done >= total:
			fmt.Fprint(w, "\r\x1b[K")
		case done%max(total/200, 1) == 0:
			fmt.Fprintf(w, "\r\x1b[K%s %d of %d", what, done, total)
		}
	}
}
