package config

import (
	"reflect"
	"testing"
)

func TestEachTighteningIsOfASetting(t *testing.T) {
	leaves := Defaults().leaves()
	for path, way := range tightenings {
		value, known := leaves[path]
		if !known {
			t.Errorf("%s is no setting", path)
			continue
		}
		way.allows(value, value) // it panics on a value of another type
	}
}

func TestWhatIsLooser(t *testing.T) {
	for _, c := range []struct {
		locked, later string
		want          []string
	}{
		{"deps: {min_age: 1w}", "deps: {min_age: 7d}", nil},
		{"deps: {min_age: 1w}", "deps: {min_age: 24h}", []string{"deps.min_age"}},
		{"", "lint: {security_severity: 4}", nil},
		{"", "lint: {security_severity: 0}", []string{"lint.security_severity"}},
		{"merge: {windows: [{days: [mon]}, {days: [tue]}]}", "merge: {windows: [{days: [tue]}]}", nil},
		{"merge: {windows: [{days: [mon]}]}", "merge: {windows: [], timezone: Asia/Tokyo}", []string{"merge.timezone", "merge.windows"}},
		{"reviews: {labels: [lgtm, approved]}", "reviews: {labels: []}", nil},
		{"reviews: {labels: [lgtm, approved]}", "reviews: {labels: [lgtm]}", []string{"reviews.labels"}},
		{"deps: {packages: [{match: a, auto_merge: []}]}", "deps: {packages: [{match: b, auto_merge: []}]}", []string{"deps.packages"}},
		{"custom: {limits: {lines: 5}}", "custom: {limits: {files: 5}}", []string{"custom.limits.files", "custom.limits.lines"}},
		{"custom: {a: {b: 1}}", "custom: {a.b: 2}", []string{`custom.a\x2eb`}},
	} {
		base, later := Defaults(), Defaults()
		for _, err := range []error{base.Apply("base", []byte(c.locked)), later.Apply("base", []byte(c.locked)), later.Apply("later", []byte(c.later))} {
			if err != nil {
				t.Fatal(err)
			}
		}
		var got []string
		for _, change := range later.LoosenedFrom(base) {
			if got = append(got, change.Path); change.Place != "later:1" {
				t.Errorf("%s is placed at %q", change.Path, change.Place)
			}
		}
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s over %s: got %q, want %q", c.later, c.locked, got, c.want)
		}
	}
}
