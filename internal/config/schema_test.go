package config

import (
	"testing"

	"go.yaml.in/yaml/v3"
)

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
