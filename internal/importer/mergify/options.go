package mergify

import (
	"github.com/regate-dev/regate/internal/importer/document"
	"github.com/regate-dev/regate/internal/importer/draft"
)

// options are mappings of which the first that has a key wins.
type options []*document.Node

func (o options) get(key string) *document.Node {
	var values []*document.Node
	for _, node := range o {
		if node.IsMap() {
			values = append(values, node.Get(key))
		}
	}
	return document.First(values...)
}

// topLevel returns a top-level mapping of the file, and of the one that it extends.
func (t *translator) topLevel(path ...string) (o options) {
	for _, node := range t.roots {
		for _, key := range path {
			node = node.Get(key)
		}
		o = append(o, node)
	}
	return o
}

func (t *translator) actionOptions(action *document.Node) options {
	t.usedDefaults[action.Key] = true
	return append(options{action}, t.topLevel("defaults", "actions", action.Key)...)
}

// noteEach says the same of each of these options that is set.
func (t *translator) noteEach(o options, why string, keys ...string) {
	for _, name := range keys {
		if key := o.get(name); key != nil {
			key.Skip()
			t.Note(key, name, why)
		}
	}
}

func (t *translator) unknownOptions(o options) draft.Condition {
	var all []draft.Condition
	for _, node := range o {
		all = append(all, t.UnknownKeys(node))
	}
	return draft.All(all...)
}
