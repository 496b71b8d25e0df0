package lock

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regate-dev/regate/inputs/internal/diff"
)

// scanIndented reads a syntax in which indentation nests the lines. split fills
// in a line's key and value. A heading is taken for the top-level key above the hunk.
func scanIndented(raw []diff.Line, heading string, split func(l *line, text string)) []line {
	var above []line
	if heading != "" {
		above = []line{{key: strings.TrimSuffix(heading, ":"), opens: true}}
	}
	lines := make([]line, 0, len(raw))
	for _, r := range raw {
		l := line{Line: r}
		text := strings.TrimSpace(r.Text)
		if l.empty = text == "" || text[0] == '#'; l.empty {
			lines = append(lines, l)
			continue
		}
		l.depth = l.indent()
		for len(above) > 0 && above[len(above)-1].depth >= l.depth {
			above = above[:len(above)-1]
		}
		for _, outer := range above {
			l.path = append(l.path, outer.key)
		}
		switch parent := above[max(0, len(above)-1):]; {
		case len(parent) == 1 && isBlockText(parent[0].value):
			l.value = text
			lines = append(lines, l)
			continue
		case len(parent) == 1 && !parent[0].opens, r.Text[l.depth] == '\t', len(above) >= maxDepth:
			l.malformed = true // it would continue the value above it
		default:
			split(&l, text)
		}
		lines, above = append(lines, l), append(above, l)
	}
	return lines
}

func isBlockText(value string) bool {
	return slices.Contains([]string{"|", "|-", "|+", ">", ">-"}, value)
}

func scanYAML(raw []diff.Line, heading string) (lines []line, nesting int) {
	return scanIndented(raw, heading, splitYAML), 0
}

// splitYAML reads a line that is whole by itself. The first key of an item in a
// list is as deep as its other keys.
func splitYAML(l *line, text string) {
	if item, ok := strings.CutPrefix(text, "- "); ok {
		text, l.depth = item, l.depth+2
	}
	key, value, found := strings.Cut(text+" ", ": ")
	value = strings.TrimSpace(value)
	if found && isPlainYAML(key) && (value == "" || isPlainYAML(value) || isBlockText(value)) {
		l.key, l.value, l.opens = key, value, value == ""
		return
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil || len(document.Content) != 1 {
		l.malformed = true
		return
	}
	node := document.Content[0]
	if node.Kind == yaml.MappingNode && len(node.Content) == 2 && node.Style != yaml.FlowStyle && isLiteral(node.Content[0]) {
		l.key, node = node.Content[0].Value, node.Content[1]
		l.opens = strings.HasSuffix(text, ":") && node.Value == ""
	}
	l.value, l.malformed = node.Value, !isLiteral(node) || l.key == "" && node.Kind != yaml.ScalarNode
	if node.Kind == yaml.MappingNode {
		l.malformed = l.malformed || node.Decode(&l.table) != nil
	}
	if len(node.Content) > 0 {
		l.value = value
	}
}

// isPlainYAML is true only of text that YAML reads as it stands.
func isPlainYAML(text string) bool {
	return text != "" && !strings.ContainsAny(text[:1], "-?:,[]{}#&*!|>'\"%@`< ") && !strings.ContainsAny(text, "#\t") &&
		!strings.Contains(text+" ", ": ") && !strings.HasSuffix(text, " ")
}

// isLiteral reports whether a node has no anchor, tag or merge key, which give it a meaning from elsewhere.
func isLiteral(node *yaml.Node) bool {
	return node.Anchor == "" && node.Alias == nil && node.Style&yaml.TaggedStyle == 0 && node.Tag != "!!merge" &&
		!slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return !isLiteral(child) })
}
