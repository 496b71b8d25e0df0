// Package limit states how large each kind of input may be. Past its limit an
// input is refused, never cut short.
package limit

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
)

// OutOfTime is the message of the hold for a pull request on which the built-in
// rules pass their time limit. Stored records have it, so it must not change.
const OutOfTime = "the built-in rules ran out of time on this pull request, so it has not been judged"

// Size is the limit of one kind of file.
type Size struct {
	// Of names the kind, as in "a settings file".
	Of    string
	Bytes int64
	fix   string
}

// The limits, each well above real use.
var (
	Snapshot = Size{"snapshot file", 256 << 20, "leave out its largest reports"}
	Report   = Size{"report file", 128 << 20, "have the tool report less, such as only the changed files"}
	Settings = Size{"settings file", 1 << 20, "check that it is the right file"}
	Policy   = Size{"Rego file", 1 << 20, "split it up"}
)

// Check refuses a file of that many bytes if it is over the limit.
func (s Size) Check(name string, size int64) error {
	if size > s.Bytes {
		return fmt.Errorf("%s: a %s may have at most %d MiB; %s", name, s.Of, s.Bytes>>20, s.fix)
	}
	return nil
}

// Read reads to the end, or refuses as soon as that is known to be past the limit.
func (s Size) Read(name string, from io.Reader) ([]byte, error) {
	var data bytes.Buffer
	if file, ok := from.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			if err := s.Check(name, info.Size()); err != nil {
				return nil, err
			}
			data.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	size, err := data.ReadFrom(io.LimitReader(from, s.Bytes+1))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return data.Bytes(), s.Check(name, size)
}
