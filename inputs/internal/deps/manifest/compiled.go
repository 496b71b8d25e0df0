package manifest

import (
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
	"github.com/regate-dev/regate/internal/lazy"
)

var (
	// compiledPin is one release from the index, with any markers. It captures the older, trailing form of "# via".
	compiledPin = lazy.New(`^[\w.-]+(?:\[[\w,. -]+\])?==[\w.!+]+(?: ?; [\w .<>=!'"()*]+)?(?: \\| +# via (.+))?$`)
	viaComment  = lazy.New(`^ +# via(?: (.+))?$|^ +#   (.+)$`)
	packageName = lazy.New(`^\w[\w.-]*$`)
)

// via returns the packages that pip-compile or uv says need the requirement on the first line.
// It is nil if the project's own files ask for it too, or the comment's end is out of view.
func via(lines []diff.Line, f format) (names []string) {
	pin := compiledPin.Groups(lines[0].Text)
	if pin == nil {
		return nil
	}
	ended := pin[1] != ""
	if ended {
		names = strings.Split(pin[1], ", ")
	}
	for _, line := range lines[1:] {
		m := viaComment.Groups(line.Text)
		if ended = ended || m == nil && !f.hash.Match(line.Text); ended {
			break
		}
		if m != nil && m[1]+m[2] != "" {
			names, ended = append(names, strings.Split(m[1]+m[2], ", ")...), m[1] != ""
		}
	}
	if !ended || slices.ContainsFunc(names, func(name string) bool { return !packageName.Match(name) }) {
		return nil
	}
	return names
}
