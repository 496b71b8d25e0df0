package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regate-dev/regate/internal/schema"
	"github.com/regate-dev/regate/internal/text"
)

// maxValues bounds a file with its aliases written out.
const maxValues = 100_000

// reader copies one file's YAML into the settings, strictly.
type reader struct {
	file   string
	places map[string]string
	values int
	// open are the nodes under custom that the one being read is within.
	open map[*yaml.Node]bool
}

func (r *reader) errorf(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", r.file, node.Line, text.Line(fmt.Sprintf(format, args...)))
}

// count adds one value to the file's total.
func (r *reader) count(node *yaml.Node) error {
	if r.values++; r.values > maxValues {
		return r.errorf(node, "the file has over %d values; shorten its lists, or use fewer aliases", maxValues)
	}
	return nil
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func (r *reader) read(path string, node *yaml.Node, into reflect.Value) error {
	if err := r.count(node); err != nil {
		return err
	}
	r.places[path] = fmt.Sprintf("%s:%d", r.file, node.Line)
	node = resolveAlias(node)
	var err error
	switch into.Kind() {
	case reflect.Struct:
		err = r.section(path, node, into)
	case reflect.Slice:
		err = r.list(path, node, into)
	case reflect.Map:
		err = r.custom(path, node, into.Addr().Interface().(*map[string]any))
	default:
		err = r.scalar(path, node, into)
	}
	if value, ok := into.Addr().Interface().(checker); ok && err == nil {
		if problem := value.check(); problem != nil {
			if node.Kind == yaml.ScalarNode {
				path = fmt.Sprintf("%s is %q", path, node.Value)
			}
			return r.errorf(node, "%s: %v", path, problem)
		}
	}
	return err
}

func (r *reader) section(path string, node *yaml.Node, into reflect.Value) error {
	keys, needed := keysOf(into.Type())
	if node.Kind != yaml.MappingNode && !isNull(node) {
		return r.errorf(node, "%s must be keys with values, such as %s: …; its keys are %s", cmp.Or(path, "the file"), keys[0], strings.Join(keys, ", "))
	}
	pairs, err := r.pairs(path, node)
	if err != nil {
		return err
	}
	for _, pair := range pairs {
		key := pair[0].Value
		field := slices.Index(keys, key)
		if field < 0 {
			return r.errorf(pair[0], "unknown key %q; %s", schema.Join(path, key), suggest(key, keys))
		}
		if err := r.read(schema.Join(path, key), pair[1], into.Field(field)); err != nil {
			return err
		}
		needed = slices.DeleteFunc(needed, func(other string) bool { return other == key })
	}
	// A section has defaults for what it leaves out. A list's entry has none.
	if strings.HasSuffix(path, "]") && len(needed) > 0 {
		return r.errorf(node, "%s has no %s; add it", path, needed[0])
	}
	return nil
}

// pairs lists a mapping's keys and values, after those that << brings in.
func (r *reader) pairs(path string, node *yaml.Node) (pairs [][2]*yaml.Node, err error) {
	var merged [][2]*yaml.Node
	lines := map[string]int{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := resolveAlias(node.Content[i]), node.Content[i+1]
		if first, seen := lines[key.Value]; seen {
			return nil, r.errorf(key, "%s is already set on line %d; join the two", schema.Join(path, key.Value), first)
		}
		lines[key.Value] = key.Line
		if key.Tag != "!!merge" {
			pairs = append(pairs, [2]*yaml.Node{key, value})
		} else if merged, err = r.mergedPairs(path, value); err != nil {
			return nil, err
		}
	}
	return append(merged, pairs...), nil
}

// mergedPairs lists what << brings in. Of several mappings the first wins, so it comes last.
func (r *reader) mergedPairs(path string, node *yaml.Node) (pairs [][2]*yaml.Node, err error) {
	sources := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		sources = node.Content
	}
	for _, source := range slices.Backward(sources) {
		mapping := resolveAlias(source)
		if mapping.Kind != yaml.MappingNode {
			return nil, r.errorf(source, "<< must name keys with values, as in <<: *defaults")
		}
		r.values += len(mapping.Content) / 2
		if err := r.count(source); err != nil {
			return nil, err
		}
		more, err := r.pairs(path, mapping)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, more...)
	}
	return pairs, nil
}

func keysOf(section reflect.Type) (keys, needed []string) {
	for field := range section.Fields() {
		if key, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitzero"); key != "" {
			keys = append(keys, key)
			if !optional {
				needed = append(needed, key)
			}
		}
	}
	return keys, needed
}

func suggest(word string, words []string) string {
	if near := text.Closest(word, words); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "use one of " + strings.Join(words, ", ")
}

func (r *reader) list(path string, node *yaml.Node, into reflect.Value) error {
	if node.Kind != yaml.SequenceNode && !isNull(node) {
		return r.errorf(node, `%s must be a list; put "- " before each entry, or [ ] around them`, path)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		if err := r.read(fmt.Sprintf("%s[%d]", path, i), item, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) scalar(path string, node *yaml.Node, into reflect.Value) error {
	want := map[reflect.Kind]string{reflect.String: "text", reflect.Bool: "true or false", reflect.Int: "a whole number"}[into.Kind()]
	switch {
	case isNull(node):
		return r.errorf(node, "%s has no value; write %s, or remove it", path, want)
	case node.Kind != yaml.ScalarNode:
		return r.errorf(node, "%s must be %s; quote text that has a colon or starts with a bracket", path, want)
	case into.Kind() != reflect.String:
		unquoted := yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
		if tag := unquoted.ShortTag(); tag == "!!float" || tag == "!!null" || unquoted.Decode(into.Addr().Interface()) != nil {
			return r.errorf(node, "%s is %q: write %s", path, node.Value, want)
		}
		return nil
	}
	// The text as written: 1.10 and 09:00 are not numbers here.
	into.SetString(node.Value)
	if words, ok := choices[into.Type()]; ok && !slices.Contains(words, node.Value) {
		return r.errorf(node, "%s is %q; %s", path, node.Value, suggest(node.Value, words))
	}
	return nil
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}
