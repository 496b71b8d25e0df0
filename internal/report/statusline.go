package report

import (
	"fmt"
	"io"
	"time"
)

// StatusLine tells of work whose end is not known ahead. On a terminal it
// rewrites one line. In a log it adds a line every five seconds.
type StatusLine struct {
	w               io.Writer
	terminal, drawn bool
	last            time.Time
}

// NewStatusLine returns one that has shown nothing yet.
func NewStatusLine(w io.Writer) *StatusLine {
	return &StatusLine{w: w, terminal: IsTerminal(w), last: time.Now()}
}

// Show says how far the work has come.
func (s *StatusLine) Show(status string) {
	if s.terminal {
		fmt.Fprintf(s.w, "\x1b[K%s\r", Plain(status))
		s.drawn = true
	} else if time.Since(s.last) > 5*time.Second {
		fmt.Fprintf(s.w, "regate: %s\n", Plain(status))
		s.last = time.Now()
	}
}

// Clear makes way for other output.
func (s *StatusLine) Clear() {
	if s.drawn {
		fmt.Fprint(s.w, "\x1b[K")
		s.drawn = false
	}
}
