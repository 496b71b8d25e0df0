package lock

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/regate-dev/regate/inputs/internal/diff"
)

// maxDepth bounds the keys that are kept for a line.
const maxDepth = 64

// scanJSON reads JSON with one value a line. It follows the brackets and
// ignores the indentation, which means nothing to the package manager.
func scanJSON(raw []diff.Line, _ string) (lines []line, depth int) {
	var path []string
	lines = make([]line, 0, len(raw))
	for _, r := range raw {
		l := line{Line: r, path: path, depth: depth}
		rest := strings.TrimSuffix(strings.TrimSpace(r.Text), ",")
		if key, after, ok := cutString(rest); ok && strings.HasPrefix(strings.TrimSpace(after), ":") {
			l.key, rest = key, strings.TrimSpace(strings.TrimSpace(after)[1:])
		} else if rest == "}" || rest == "]" {
			depth--
			path = path[:max(0, len(path)-1)]
			l.depth, rest = depth, ""
		}
		value, after, isString := cutString(rest)
		switch {
		case rest == "" && l.key == "", rest == "{}", rest == "[]":
			l.empty = true
		case (rest == "{" || rest == "[") && len(path) < maxDepth:
			l.opens, depth, path = true, depth+1, append(slices.Clip(path), l.key)
		case isString && after == "":
			l.value = value
		default:
			// An inline object could hold a whole entry.
			l.value, l.malformed = rest, !json.Valid([]byte(rest)) || strings.Contains(rest, "{")
		}
		lines = append(lines, l)
	}
	return lines, depth
}

// cutString decodes the JSON string that text starts with.
func cutString(text string) (value, after string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", text, false
	}
	escaped := false
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			escaped = true
			i++
		case text[i] == '"' && escaped:
			err := json.Unmarshal([]byte(text[:i+1]), &value)
			return value, text[i+1:], err == nil
		case text[i] == '"':
			return text[1:i], text[i+1:], true
		}
	}
	return "", text, false
}

// scanLines is the scanner of a format whose decoder reads each line's text itself.
func scanLines(raw []diff.Line, _ string) (lines []line, nesting int) {
	for _, r := range raw {
		lines = append(lines, line{Line: r, depth: 1, empty: strings.TrimSpace(r.Text) == ""})
	}
	return lines, 0
}
