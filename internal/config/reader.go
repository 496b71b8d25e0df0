package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/regate-dev/regate/internal/schema"
	"github.com/regate-dev/regate/internal/text"
)

// maxValues bounds a file whose aliases repeat themselves.
const maxValues = 100_000

// reader copies one file's YAML into the settings, strictly.
type reader struct {
	file   string
	places map[string]string
	values int
}

func (r *reader) errorf(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", r.file, node.Line, text.Line(fmt.Sprintf(format, args...)))
}

func (r *reader) read(path string, node *yaml.Node, into reflect.Value) error {
	if r.values++; r.values > maxValues {
		return r.errorf(node, "the file has over %d values; use fewer aliases", maxValues)
	}
	r.places[path] = fmt.Sprintf("%s:%d", r.file, node.Line)
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	var err error
	switch into.Kind() {
	case reflect.Struct:
		err = r.section(path, node, into)
	case reflect.Slice:
		err = r.list(path, node, into)
	case reflect.Map:
		err = r.free(path, node, into)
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
	pairs, err := r.pairs(path, node, 0)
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
func (r *reader) pairs(path string, node *yaml.Node, depth int) (pairs [][2]*yaml.Node, err error) {
	lines := map[string]int{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if first, seen := lines[key.Value]; seen {
			return nil, r.errorf(key, "%s is already set on line %d; join the two", schema.Join(path, key.Value), first)
		}
		lines[key.Value] = key.Line
		if key.Tag == "!!merge" && value.Kind == yaml.AliasNode && value.Alias.Kind == yaml.MappingNode && depth < 10 {
			merged, err := r.pairs(path, value.Alias, depth+1)
			if err != nil {
				return nil, err
			}
			pairs = append(merged, pairs...)
			continue
		}
		pairs = append(pairs, [2]*yaml.Node{key, value})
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

// free reads custom, whose top-level keys add to those of earlier files.
func (r *reader) free(path string, node *yaml.Node, into reflect.Value) error {
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	keepAsText(node)
	var values map[string]any
	if err := node.Decode(&values); err != nil {
		return r.errorf(node, "%s must be keys with values: %s", path, strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if _, err := json.Marshal(values); err != nil {
		return r.errorf(node, "%s holds what JSON cannot (%v); quote it", path, err)
	}
	for key, value := range values {
		into.SetMapIndex(reflect.ValueOf(key), reflect.ValueOf(&value).Elem())
	}
	return nil
}

// keepAsText stops dates and keys from turning into what JSON has no type for.
func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Tag != "!!merge"
		if isKey || child.Tag == "!!timestamp" {
			child.Tag = "!!str"
		}
		keepAsText(child)
	}
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}
