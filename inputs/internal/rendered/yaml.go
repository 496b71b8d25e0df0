package rendered

import (
	"errors"
	"io"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxDepth = 100

type shape int

const (
	scalar shape = iota
	list
	mapping
)

// node is a YAML value, of which a diff may show only a part.
type node struct {
	shape    shape
	key      string // in its parent, if that is a mapping
	text     string // of a scalar, with booleans and integers in one spelling
	value    any    // of a scalar
	children []*node
	flow     bool // written in brackets, so its end is in view
	// open is not zero if more of the node may be out of view. It names the edge
	// that cuts it, which is the same on both sides of a diff.
	open int
}

// get returns a mapping's entry, or nil. As in Kubernetes, the last duplicate wins.
func (n *node) get(key string) (found *node) {
	if n != nil && n.shape == mapping {
		for _, kid := range n.children {
			if kid.key == key {
				found = kid
			}
		}
	}
	return found
}

// str returns the text of a mapping's entry, or "".
func (n *node) str(key string) string {
	if kid := n.get(key); kid != nil && kid.value != nil {
		return kid.text
	}
	return ""
}

// plain returns the node as encoding/json would.
func (n *node) plain() any {
	switch n.shape {
	case list:
		items := make([]any, len(n.children))
		for i, kid := range n.children {
			items[i] = kid.plain()
		}
		return items
	case mapping:
		entries := make(map[string]any, len(n.children))
		for _, kid := range n.children {
			entries[kid.key] = kid.plain()
		}
		return entries
	}
	return n.value
}

func textNode(s string) *node { return &node{text: s, value: s} }

// tree is a run of lines that have the same parent.
type tree struct {
	*node
	indent  int
	rooted  bool // its keys are the manifest's top-level ones
	guessed bool // its lines are not YAML as they stand
}

// trees reads consecutive lines from anywhere in a manifest. Each line that is
// further left than all before it starts a new tree, whose parent is out of view.
func (r *reader) trees(lines []string, depth int) (found []tree) {
	for start := 0; start < len(lines); {
		if !hasContent(lines[start]) {
			start++
			continue
		}
		indent, items := indentOf(lines[start]), isItem(lines[start])
		end := start + 1
		for ; end < len(lines); end++ {
			// A list may be as far left as its key, so a key ends it.
			if n := indentOf(lines[end]); hasContent(lines[end]) && (n < indent || n == indent && items && !isItem(lines[end])) {
				break
			}
		}
		guesses := r.guesses
		n := r.block(lines[start:end], depth)
		found = append(found, tree{n, indent, indent == 0 && n.shape == mapping, r.guesses > guesses})
		start = end
	}
	return found
}

// block reads lines of which the first is furthest left. If they are not YAML,
// as when they end inside a quoted string, it reads each entry on its own.
func (r *reader) block(lines []string, depth int) *node {
	source := strings.Join(lines, "\n")
	if r.tooDeep(depth) || !r.spend(len(source)+64) {
		return textNode("")
	}
	if parsed := decode(source); parsed != nil {
		return r.convert(parsed, depth)
	}
	r.guesses++
	indent, whole := indentOf(lines[0]), &node{shape: mapping}
	if isItem(lines[0]) {
		whole.shape = list
	}
	for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
		for end < len(lines) && (!hasContent(lines[end]) || indentOf(lines[end]) > indent || whole.shape == mapping && isItem(lines[end])) {
			end++
		}
		if end-start == len(lines) {
			return r.entry(lines, depth)
		}
		if part := r.block(lines[start:end], depth); part.shape == whole.shape {
			whole.children = append(whole.children, part.children...)
		} else {
			whole.children = append(whole.children, part)
		}
	}
	return whole
}

// entry reads one list item, or one key and its value, that is not valid YAML.
func (r *reader) entry(lines []string, depth int) *node {
	first := strings.TrimSpace(lines[0])
	key, value, isKey := strings.Cut(first+" ", ": ")
	parent, value := &node{shape: mapping}, strings.TrimSpace(value)
	switch {
	case isItem(first):
		parent.shape, key = list, ""
		lines = append([]string{strings.Replace(lines[0], "-", " ", 1)}, lines[1:]...)
	case !isKey:
		return textNode(strings.Trim(first, `"',[]`))
	case value == "" || value == "{" || value == "[":
		lines = lines[1:]
	default:
		if alias, ok := strings.CutPrefix(value, "*"); ok && alias != "" && !strings.ContainsAny(alias, " */.,") {
			r.fail("the anchor of the alias %s is out of view", value)
		}
		lines, parent.children = nil, []*node{r.unclosedValue(value, depth+1)}
	}
	for _, t := range r.trees(lines, depth+1) {
		parent.children = append(parent.children, t.node)
	}
	for _, kid := range parent.children {
		kid.key = strings.Trim(key, `"'`)
	}
	return parent
}

// unclosedValue reads a value that goes on past its line.
func (r *reader) unclosedValue(value string, depth int) *node {
	for _, end := range []string{"", "]", "}"} {
		if parsed := decode(strings.TrimSuffix(value, ",") + end); parsed != nil {
			return r.convert(parsed, depth)
		}
	}
	return textNode(value)
}

// decode returns nil unless source is exactly one YAML document.
func decode(source string) *yaml.Node {
	var document, next yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(source))
	if decoder.Decode(&document) != nil || len(document.Content) != 1 || !errors.Is(decoder.Decode(&next), io.EOF) {
		return nil
	}
	return document.Content[0]
}

func (r *reader) tooDeep(depth int) bool {
	if depth > maxDepth {
		r.fail("a manifest is nested more than 100 levels deep")
	}
	return depth > maxDepth
}

// convert resolves aliases and merge keys.
func (r *reader) convert(y *yaml.Node, depth int) *node {
	if r.tooDeep(depth) || !r.spend(32+len(y.Value)) {
		return textNode("")
	}
	n := &node{shape: list, flow: y.Style&yaml.FlowStyle != 0}
	switch y.Kind {
	case yaml.AliasNode:
		return r.convert(y.Alias, depth+1)
	case yaml.SequenceNode:
		for _, item := range y.Content {
			n.children = append(n.children, r.convert(item, depth+1))
		}
	case yaml.MappingNode:
		n.shape = mapping
		var merged []*node
		for i := 0; i+1 < len(y.Content); i += 2 {
			key, kid := y.Content[i], r.convert(y.Content[i+1], depth+1)
			if key.Alias != nil {
				key = key.Alias
			}
			kid.key = key.Value
			switch {
			case !r.spend(len(kid.key)):
			case key.Tag != "!!merge":
				n.children = append(n.children, kid)
			case kid.shape == mapping:
				merged = append(merged, kid.children...)
			default:
				for _, source := range kid.children {
					merged = append(merged, source.children...)
				}
			}
		}
		n.children = append(merged, n.children...)
	default:
		return scalarNode(y)
	}
	return n
}

// scalarNode types a value as Kubernetes does, for which yes and on are true.
func scalarNode(y *yaml.Node) *node {
	if y.Style == 0 && (y.Value == "true," || y.Value == "false," || y.Value == "0,") {
		y = decode(strings.TrimSuffix(y.Value, ",")) // the braces around it are out of view
	}
	if y.Style&^yaml.TaggedStyle == 0 && len(y.Value) <= len("false") || y.Tag == "!!bool" {
		switch strings.ToLower(y.Value) {
		case "true", "yes", "y", "on":
			return &node{text: "true", value: true}
		case "false", "no", "n", "off":
			return &node{text: "false", value: false}
		}
	}
	switch y.Tag {
	case "!!null":
		return &node{text: "null"}
	case "!!int":
		if i, err := strconv.ParseInt(y.Value, 0, 64); err == nil {
			return &node{text: strconv.FormatInt(i, 10), value: i}
		}
	case "!!float":
		if f, err := strconv.ParseFloat(y.Value, 64); err == nil && !math.IsInf(f, 0) && !math.IsNaN(f) {
			return &node{text: y.Value, value: f}
		}
	}
	return textNode(y.Value)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func hasContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#' && line != "---"
}

func isItem(line string) bool {
	line = strings.TrimSpace(line)
	return line == "-" || strings.HasPrefix(line, "- ")
}
