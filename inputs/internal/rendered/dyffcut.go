package rendered

import (
	"slices"
	"strconv"
	"strings"
)

// dyff has no end mark. This file finds output that is cut off by its counts and its last lines.

// dyffCount reads the number that starts a phrase such as "two map entries". It is 0 if there is none.
func dyffCount(phrase string) int {
	word, _, _ := strings.Cut(phrase, " ")
	if n, err := strconv.Atoi(word); err == nil {
		return n
	}
	return 1 + slices.Index(strings.Fields("one two three four five six seven eight nine ten eleven twelve"), word)
}

// dyffEntries notes a change that shows fewer entries or documents than its heading counts.
func (r *reader) dyffEntries(b dyffBlock, c dyffChange, shown int) {
	if shown < dyffCount(c.heading[len("+ "):]) {
		r.fail("the change of %s is cut off", b.path)
	}
}

// dyffEnd notes output that has fewer blocks than its banners count, or ends in a path with no change.
func (r *reader) dyffEnd(lines []string, blocks int) {
	announced, last := 0, -1
	for i, l := range lines {
		if _, count, ok := strings.Cut(l, `|_| |_|   returned `); ok {
			announced += dyffCount(count)
		}
		if !isBlank(l) && !isFence(l) {
			last = i
		}
	}
	if announced > blocks {
		r.setFormat(formatDyff)
		r.fail("dyff counts more differences than it shows")
	}
	if blocks > 0 && (isDyffPath(lines[last]) || last > 0 && isDyffPath(lines[last-1]) && hasPrefix(lines[last], "# ")) {
		r.fail("it ends before the change of its last path")
	}
}

func isDyffPath(l string) bool {
	path, resource, named := strings.Cut(strings.TrimRight(l, " "), "  (")
	return hasPrefix(l, "@@ ", "= ") || named && !hasPrefix(path, " ", "+", "-") && dyffIdentity(resource).kind != ""
}
