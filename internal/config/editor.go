package config

import (
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/regate-dev/regate/internal/schema"
)

// EditorSchemaPath is where the project publishes [EditorSchema].
const EditorSchemaPath = "docs/regate.schema.json"

// EditorSchema describes a settings file, which may leave out what has a
// default. It knows keys, types and choices; [Settings.Apply] checks the rest.
func EditorSchema() *jsonschema.Schema {
	root := Schema()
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
