package config

import (
	"bytes"
	"os"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/regate-dev/regate/internal/schema"
)

func TestThePublishedSchemaIsCurrent(t *testing.T) {
	const name = "../../" + EditorSchemaPath
	want := schema.JSON(EditorSchema())
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(name, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(name); !bytes.Equal(got, want) {
		t.Errorf("%s is out of date (%v); run UPDATE=1 go test ./internal/config", EditorSchemaPath, err)
	}
}

func TestAnEditorAgreesWithRegate(t *testing.T) {
	resolved, err := EditorSchema().Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for content, valid := range map[string]bool{
		"":                                   true,
		"merge:\nprotected_paths:":           true,
		"merge: {auto: off}":                 true,
		"custom: {any: [thing]}":             true,
		"deps: {packages: [{auto_merge: }]}": true,
		"deps: {packages: [{match: a}]}":     false,
		"merge: {atuo: safe}":                false,
		"merge: {auto: always}":              false,
		"reviews: {required: two}":           false,
	} {
		var value any
		if err := yaml.Unmarshal([]byte(content), &value); err != nil {
			t.Fatal(err)
		}
		editor, regate := resolved.Validate(value), Defaults().Apply("regate.yml", []byte(content))
		if (editor == nil) != valid || (regate == nil) != valid {
			t.Errorf("%q: the schema says %v, and regate %v", content, editor, regate)
		}
	}
}
