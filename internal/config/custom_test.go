package config

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestCustomIsReadAsYAMLMeansIt(t *testing.T) {
	settings := Defaults()
	err := settings.Apply("regate.yml", []byte(`custom:
  a: &a {x: 1, y: 1}
  b: &b {y: 2, z: [1.5, true, ~, 2026-01-02, 0x10, []]}
  c: {x: 3, <<: [*a, *b]}
  d: {<<: {1: &word one}, *word : 2}`))
	got, _ := json.Marshal(settings.Custom)
	const z = `"z":[1.5,true,null,"2026-01-02",16,[]]`
	if want := `{"a":{"x":1,"y":1},"b":{"y":2,` + z + `},"c":{"x":3,"y":1,` + z + `},"d":{"1":"one","one":2}}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestCustomCountsTowardsTheLimit(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n) + "]" }
	for name, c := range map[string]struct{ file, want string }{
		"within":         {"custom: {a: " + list("1", maxValues-3) + "}", ""},
		"past":           {"custom: {a: " + list("1", maxValues-2) + "}", "over 100000 values"},
		"aliases":        {"custom: {a: &a " + list("1", 400) + ", b: " + list("*a", 400) + "}", "over 100000 values"},
		"with the rest":  {"protected_paths: " + list("a", maxValues/2) + "\ncustom: {a: " + list("1", maxValues/2) + "}", "over 100000 values"},
		"circle":         {"custom: {a: &a [*a]}", "&a contains an alias of itself"},
		"circle of keys": {"custom: &a {<<: *a}", "over 100000 values"},
	} {
		err := Defaults().Apply("regate.yml", []byte(c.file))
		if (err == nil) != (c.want == "") || (err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
