package config

import (
	"encoding/json"
	"reflect"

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

// FileSchema describes a settings file, for editors: each key is optional and shows its default.
func FileSchema() *jsonschema.Schema {
	root := Schema()
	defaults, _ := json.Marshal(Defaults()) // they are tested
	setDefaults(root, defaults)
	return root
}

func setDefaults(s *jsonschema.Schema, value json.RawMessage) {
	var section map[string]json.RawMessage
	if s.Properties == nil || json.Unmarshal(value, &section) != nil {
		s.Default = value
		return
	}
	s.Required = nil
	for key, property := range s.Properties {
		setDefaults(property, section[key])
	}
}
