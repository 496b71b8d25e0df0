package config

import (
	"encoding/json"
	"maps"

	"go.yaml.in/yaml/v3"
)

// custom reads the section of that name, whose top-level keys add to those of earlier files.
func (r *reader) custom(path string, node *yaml.Node, into *map[string]any) error {
	if node.Kind != yaml.MappingNode && !isNull(node) {
		return r.errorf(node, "%s must be keys with values", path)
	}
	values, err := r.freeMapping(path, node)
	if *into == nil {
		*into = map[string]any{}
	}
	maps.Copy(*into, values)
	return err
}

// freeValue reads a value of any shape that JSON has. The YAML library could do
// that too, but it counts no values, and takes quadratic time over a mapping's keys.
func (r *reader) freeValue(path string, node *yaml.Node) (value any, err error) {
	if err := r.count(node); err != nil {
		return nil, err
	}
	if node = resolveAlias(node); r.open[node] {
		return nil, r.errorf(node, "the anchor &%s contains an alias of itself; remove that", node.Anchor)
	}
	r.open[node] = true
	defer delete(r.open, node)
	switch {
	case node.Kind == yaml.MappingNode:
		return r.freeMapping(path, node)
	case node.Kind == yaml.SequenceNode:
		items := []any{}
		for _, item := range node.Content {
			if value, err = r.freeValue(path, item); err != nil {
				return nil, err
			}
			items = append(items, value)
		}
		return items, nil
	case node.Tag == "!!timestamp":
		return node.Value, nil
	}
	if err = node.Decode(&value); err == nil {
		_, err = json.Marshal(value)
	}
	if err != nil {
		return nil, r.errorf(node, "%s holds what JSON cannot (%v); quote it", path, err)
	}
	return value, nil
}

func (r *reader) freeMapping(path string, node *yaml.Node) (map[string]any, error) {
	pairs, err := r.pairs(path, node)
	if err != nil {
		return nil, err
	}
	values := make(map[string]any, len(pairs))
	for _, pair := range pairs {
		if pair[0].Kind != yaml.ScalarNode {
			return nil, r.errorf(pair[0], "%s has a key that is no text; quote it", path)
		}
		if values[pair[0].Value], err = r.freeValue(path, pair[1]); err != nil {
			return nil, err
		}
	}
	return values, nil
}
