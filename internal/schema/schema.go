// Package schema derives JSON Schemas from Go types, in the dialect that OPA
// and editors read.
package schema

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// For describes T, whose lists and maps are never null. types overrides what is
// derived for the types in it. It panics on a type that JSON cannot hold.
func For[T any](title string, types map[reflect.Type]*jsonschema.Schema) *jsonschema.Schema {
	root, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: types})
	if err != nil {
		panic(err)
	}
	refine(reflect.TypeFor[T](), root)
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", title
	Walk("", root, func(_ string, s *jsonschema.Schema) {
		if len(s.Types) == 2 && s.Types[0] == "null" {
			s.Type, s.Types = s.Types[1], nil
		}
	})
	return root
}

// refine gives each field with a tag such as enum:"a,b" those values, and
// describes a type with the method Items, as inputs.List is, as that list.
func refine(t reflect.Type, s *jsonschema.Schema) {
	if method, ok := t.MethodByName("Items"); ok {
		t = method.Type.Out(0)
		list, err := jsonschema.ForType(t, nil)
		if err != nil {
			panic(err)
		}
		list.Description = s.Description
		*s = *list
	}
	if t.Kind() == reflect.Slice && s.Items != nil {
		refine(t.Elem(), s.Items)
	}
	if t.Kind() != reflect.Struct {
		return
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if property := s.Properties[name]; property != nil {
			if values, ok := field.Tag.Lookup("enum"); ok {
				for value := range strings.SplitSeq(values, ",") {
					property.Enum = append(property.Enum, value)
				}
			}
			refine(field.Type, property)
		}
	}
}

// Walk visits s and all below it in the order of the Go fields. Paths look like
// files[].added[].line.
func Walk(path string, s *jsonschema.Schema, visit func(path string, s *jsonschema.Schema)) {
	visit(path, s)
	if s.Items != nil {
		Walk(path+"[]", s.Items, visit)
	}
	for _, name := range s.PropertyOrder {
		Walk(Join(path, name), s.Properties[name], visit)
	}
}

// Join adds a key to a path.
func Join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// JSON returns the schema as a file.
func JSON(s *jsonschema.Schema) []byte {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		panic(err)
	}
	return append(data, '\n')
}
