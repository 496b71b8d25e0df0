package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regate-dev/regate/internal/limit"
	"github.com/regate-dev/regate/internal/text"
)

// These limits also stop an alias that refers to itself, since aliases are copied.
const (
	maxNodes = 100_000
	maxDepth = 60
)

// Parse reads a file whose top is a mapping.
func Parse(name string, data []byte) (*Node, error) {
	if err := limit.Settings.Check(name, int64(len(data))); err != nil {
		return nil, err
	}
	var top, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text.Decode(data)))
	if err := decoder.Decode(&top); errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: the file is empty", name)
	} else if err != nil {
		return nil, syntaxError(name, err)
	}
	for {
		if err := decoder.Decode(&second); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(name, err)
		} else if second.Content[0].Tag != "!!null" {
			return nil, fmt.Errorf("%s:%d: a second YAML document starts here; remove the --- or the document", name, second.Line)
		}
	}
	root := &Node{File: name, Line: top.Content[0].Line, Key: "the file", file: &fileState{}}
	root.fill(top.Content[0], 0)
	root.expect(yaml.MappingNode, "a mapping")
	return root, root.Err()
}

func syntaxError(name string, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		// The parser gives the line at which the enclosing block starts.
		return fmt.Errorf("%s:%s; the file is not valid YAML, so check the indent, brackets and quotes from this line on", name, rest)
	}
	return fmt.Errorf("%s: %s; the file is not valid YAML", name, message)
}

// fill copies a value into the node, with its aliases and merge keys resolved.
func (n *Node) fill(from *yaml.Node, depth int) {
	if n.file.nodes++; n.file.nodes > maxNodes || depth > maxDepth {
		n.Fail("this is too large or too deep; see whether an alias refers to itself")
		return
	}
	if from.Kind == yaml.AliasNode {
		n.fill(from.Alias, depth+1)
		return
	}
	if from.Tag != "!!null" {
		n.kind, n.value = from.Kind, from.Value
	}
	child := func(key string, line int, value *yaml.Node) *Node {
		c := &Node{File: n.File, Line: line, Key: key, file: n.file}
		c.fill(value, depth+1)
		return c
	}
	if n.kind == yaml.SequenceNode {
		for _, item := range from.Content {
			n.children = append(n.children, child(n.Key, item.Line, item))
		}
	}
	if n.kind != yaml.MappingNode {
		return
	}
	var merged []*Node
	for pair := range slices.Chunk(from.Content, 2) {
		entry := child(pair[0].Value, pair[0].Line, pair[1])
		switch earlier := n.find(entry.Key); {
		case pair[0].Tag == "!!merge":
			for _, source := range entry.Items() {
				if source.expect(yaml.MappingNode, "a mapping") {
					merged = append(merged, source.children...)
				}
			}
		case earlier != nil:
			n.file.replaced = append(n.file.replaced, earlier)
			n.children[slices.Index(n.children, earlier)] = entry
		default:
			n.children = append(n.children, entry)
		}
	}
	for _, entry := range merged {
		if n.find(entry.Key) == nil {
			n.children = append(n.children, entry)
		}
	}
}
