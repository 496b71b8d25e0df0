package report

import (
	"fmt"
	"io"
	"time"
)

// Progress returns what tells of a long pass over many things. On a terminal it
// rewrites one line. In a log it adds a line for each tenth of a large number,
// and every ten seconds.
func Progress(w io.Writer, verb string) func(done, total int) {
	const large = 2000
	terminal, last, drawn := IsTerminal(w), time.Now(), false
	return func(done, total int) {
		switch waited := time.Since(last); {
		case terminal && done == total:
			if drawn {
				fmt.Fprint(w, "\r\x1b[K")
			}
		case terminal && waited > 200*time.Millisecond:
			// The cursor goes back, so that other output overwrites the line.
			fmt.Fprintf(w, "\x1b[K%s %d of %d\r", verb, done, total)
			last, drawn = time.Now(), true
		case !terminal && (waited > 10*time.Second || total >= large && done*10/total > (done-1)*10/total):
			fmt.Fprintf(w, "regate: %s %d of %d\n", verb, done, total)
			last = time.Now()
		}
	}
}
