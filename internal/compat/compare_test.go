package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// Each of these lists has the ends of paths such as .json[].findings[].message.
var (
	// mayDiffer are the fields that keep only their type: wording, the clock, and places in the built-in Rego.
	mayDiffer = []string{
		".findings[].message", ".lost[].message", ".gained[].message", ".json[].message", ".remedy", ".description", ".detail", ".problem",
		".policy", ".now", ".rule.title", ".rule.file", ".rule.line",
	}
	// mayGrow are the lists to which a later release may add.
	mayGrow = []string{".findings", ".json"}
)

func endsInAny(path string, ends []string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(path, end) })
}

// lost describes what a program that reads the old JSON value would miss in the new one.
func lost(path string, old, now any) (problems []string) {
	changed := []string{fmt.Sprintf("%s was %v, and is %v", path, old, now)}
	if reflect.TypeOf(old) != reflect.TypeOf(now) {
		return changed
	}
	if endsInAny(path, mayDiffer) {
		return nil
	}
	switch old := old.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(old)) {
			problems = append(problems, lost(path+"."+key, old[key], now.(map[string]any)[key])...)
		}
	case []any:
		list := now.([]any)
		grown := len(list) > len(old) && endsInAny(path, mayGrow)
		if len(list) != len(old) && !grown {
			return changed
		}
		for i, item := range old {
			if !grown {
				problems = append(problems, lost(path+"[]", item, list[i])...)
			} else if !slices.ContainsFunc(list, func(other any) bool { return lost(path+"[]", item, other) == nil }) {
				problems = append(problems, fmt.Sprintf("%s no longer has %v", path, item))
			}
		}
	default:
		if old != now {
			return changed
		}
	}
	return problems
}

func TestOnlyAdditionsAndWordingAreNoLoss(t *testing.T) {
	const old = `{"verdict": "hold", "findings": [{"rule": "a.b", "message": "x"}]}`
	for now, problems := range map[string]int{
		`{"verdict": "hold", "findings": [{"rule": "a.b", "message": "y", "more": 1}], "more": 1}`: 0,
		`{"verdict": "merge", "findings": [{"rule": "a.c", "message": "x"}]}`:                      2,
		`{"verdict": "hold", "findings": [{"rule": "a.b"}]}`:                                       1,
		`{"verdict": "hold", "findings": [{"rule": "a.b", "message": ["x"]}]}`:                     1,
		`{"verdict": "hold", "findings": [{"rule": "a.a"}, {"rule": "a.b", "message": "x"}]}`:      0,
		`{"verdict": "hold", "findings": [{"rule": "a.a"}, {"rule": "a.c", "message": "x"}]}`:      1,
		`{"verdict": "hold", "findings": []}`:                                                      1,
	} {
		var before, after any
		check(t, json.Unmarshal([]byte(old), &before))
		check(t, json.Unmarshal([]byte(now), &after))
		if got := lost("", before, after); len(got) != problems {
			t.Errorf("%s: %q", now, got)
		}
	}
}
