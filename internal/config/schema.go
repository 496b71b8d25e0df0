package config

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/regate-dev/regate/internal/schema"
)

// Schema describes the effective settings, in which every section is whole.
func Schema() *jsonschema.Schema {
	types := map[reflect.Type]*jsonschema.Schema{}
	for kind, words := range choices {
		types[kind] = &jsonschema.Schema{Type: "string"}
		for _, word := range words {
			types[kind].Enum = append(types[kind].Enum, word)
		}
	}
	return schema.For[Settings]("regate settings", types)
}

// EditorSchemaPath is where the project publishes [EditorSchema].
const EditorSchemaPath = "docs/regate.schema.json"

// EditorSchema describes a settings file, which may leave out what has a
// default. It knows keys, types and choices; [Settings.Apply] checks the rest.
func EditorSchema() *jsonschema.Schema {
	root := Schema()
	defaults, _ := json.Marshal(Defaults()) // they are tested
	setDefaults(root, defaults)
	schema.Walk("", root, func(path string, s *jsonschema.Schema) {
		if strings.HasSuffix(path, "]") {
			return
		}
		// A section or a list whose lines are all commented out is null.
		if s.Required = nil; s.Type == "object" || s.Type == "array" {
			s.Type, s.Types = "", []string{s.Type, "null"}
		}
	})
	return root
}

func setDefaults(s *jsonschema.Schema, value json.RawMessage) {
	var section map[string]json.RawMessage
	if s.Properties == nil || json.Unmarshal(value, &section) != nil {
		s.Default = value
		return
	}
	for key, property := range s.Properties {
		setDefaults(property, section[key])
	}
}
