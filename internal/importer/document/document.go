// Package document reads another tool's YAML file into a tree that knows its
// lines and remembers which keys were read, so that an importer can list the rest.
package document

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Node is a value with the key that it stands under. A nil Node is a key that is
// absent, and reads as empty. A value of the wrong type reads as empty too, and
// [Node.Err] then reports it.
type Node struct {
	File string
	Line int
	// Key is the node's key, or its list's.
	Key string

	kind     yaml.Kind // 0 for null
	value    string
	children []*Node
	read     bool
	file     *fileState
}

// fileState is what all the nodes of a file share.
type fileState struct {
	nodes int
	// replaced are the keys that a later one of the same name has replaced.
	replaced []*Node
	err      error
}

func (n *Node) find(key string) *Node {
	for _, child := range n.children {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// Fail records a mistake at the node's line. Only the file's first is kept.
func (n *Node) Fail(format string, args ...any) {
	if n.file.err == nil {
		n.file.err = fmt.Errorf("%s:%d: %s", n.File, n.Line, fmt.Sprintf(format, args...))
	}
}

// Err returns the first mistake that was found in the node's file.
func (n *Node) Err() error { return n.file.err }

// Replaced returns the file's keys that stand again later in the same mapping. The last one counts.
func (n *Node) Replaced() []*Node { return n.file.replaced }

// IsSet reports whether the key is there, with a value that is not null.
func (n *Node) IsSet() bool { return n != nil && n.kind != 0 }

// IsMap reports whether the value is a mapping.
func (n *Node) IsMap() bool { return n != nil && n.kind == yaml.MappingNode }

// IsList reports whether the value is a list.
func (n *Node) IsList() bool { return n != nil && n.kind == yaml.SequenceNode }

// expect reports whether the value is of a kind, and records a mistake if it is of another.
func (n *Node) expect(kind yaml.Kind, what string) bool {
	if n.IsSet() && n.kind != kind {
		n.Fail("%s must be %s here", n.Key, what)
	}
	return n != nil && n.kind == kind
}

// Has reports whether a mapping has the key, and does not count as reading it.
func (n *Node) Has(key string) bool { return n.IsMap() && n.find(key) != nil }

// Get reads one key of a mapping.
func (n *Node) Get(key string) *Node {
	if !n.expect(yaml.MappingNode, "a mapping") {
		return nil
	}
	child := n.find(key)
	if child != nil {
		child.read = true
	}
	return child
}

// Need is Get for a key that must have a value.
func (n *Node) Need(key string) *Node {
	child := n.Get(key)
	if n != nil && !child.IsSet() {
		n.Fail("%s needs the key %s here", n.Key, key)
	}
	return child
}

// Entries reads every key of a mapping.
func (n *Node) Entries() []*Node {
	if !n.expect(yaml.MappingNode, "a mapping") {
		return nil
	}
	for _, child := range n.children {
		child.read = true
	}
	return n.children
}

// Items returns a list's items. Any other value is a list of one.
func (n *Node) Items() []*Node {
	switch {
	case n.IsList():
		return n.children
	case n.IsSet():
		return []*Node{n}
	}
	return nil
}

// Text returns a scalar as it is written.
func (n *Node) Text() string {
	if !n.expect(yaml.ScalarNode, "text") {
		return ""
	}
	return n.value
}

// Texts returns a list of scalars.
func (n *Node) Texts() (texts []string) {
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Bool reads YAML 1.1's words for true and false, as both tools do.
func (n *Node) Bool() bool {
	switch strings.ToLower(n.Text()) {
	case "true", "yes", "on", "y":
		return true
	case "false", "no", "off", "n", "":
	default:
		n.Fail("%s must be true or false, not %q", n.Key, n.value)
	}
	return false
}

// Int returns a whole number, or 0 if there is no value.
func (n *Node) Int() int {
	number, err := strconv.ParseInt(n.Text(), 10, 32)
	if err != nil && n.IsSet() {
		n.Fail("%s must be a whole number, not %q", n.Key, n.value)
	}
	return int(number)
}

// Skip counts everything below the node as read.
func (n *Node) Skip() {
	if n == nil {
		return
	}
	n.read = true
	for _, child := range n.children {
		child.Skip()
	}
}

// Unread returns the keys below the node that nothing has read.
func (n *Node) Unread() (unread []*Node) {
	if n == nil {
		return nil
	}
	for _, child := range n.children {
		if n.IsMap() && !child.read {
			unread = append(unread, child)
		} else {
			unread = append(unread, child.Unread()...)
		}
	}
	return unread
}

// First returns the first of the nodes that has a value. It counts the others as
// read, since they are defaults that it overrides.
func First(nodes ...*Node) (first *Node) {
	for _, node := range nodes {
		if first == nil && node.IsSet() {
			first = node
		} else {
			node.Skip()
		}
	}
	return first
}
