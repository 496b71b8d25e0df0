package config

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/regate-dev/regate/internal/schema"
)

func load(t *testing.T, files ...string) *Settings {
	t.Helper()
	settings := Defaults()
	for _, file := range files {
		if err := settings.Apply("regate.yml", []byte(file)); err != nil {
			t.Fatal(err)
		}
	}
	return settings
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEverySettingHasADefaultAndADescription(t *testing.T) {
	defaults := Defaults()
	schema.Walk("", Schema(), func(path string, s *jsonschema.Schema) {
		if path == "" || strings.HasSuffix(path, "[]") {
			return
		}
		if s.Description == "" {
			t.Errorf("%s has no description", path)
		}
		if !strings.Contains(path, "[]") && defaults.Place(path) == "" {
			t.Errorf("%s has no default", path)
		}
	})
}

func TestFilesThatSayNothingGiveTheDefaults(t *testing.T) {
	want := asJSON(t, Defaults())
	for _, file := range []string{"", "# later\n", "---\n", "\ufeffversion: 1\r\ndeps:\r\n", "---\nversion: 1\n...\n", "version: 1\n---\n", `{"merge": {}}`, "reviews:\n\u00a0\u00a0required:\u00a0'1'", "custom:\n"} {
		if got := asJSON(t, load(t, file)); got != want {
			t.Errorf("%q gives %s", file, got)
		}
	}
}

func TestLaterFilesSetKeysAndReplaceLists(t *testing.T) {
	s := load(t, "reviews: {required: 2, labels: [a, b]}\ncustom: {x: 1, y: 1}", "reviews: {labels: [c]}\ncustom: {y: 2}\nchecks:\n  ignore:\n")
	if got := asJSON(t, []any{s.Reviews.Required, s.Reviews.Labels, s.Custom, s.Checks}); got != `[2,["c"],{"x":1,"y":2},{"required":[],"ignore":[],"not_ci":[],"settle":"1m"}]` {
		t.Error(got)
	}
}

func TestValuesAreReadAsWritten(t *testing.T) {
	s := load(t, `
release_notes: yes
checks: {settle: 0, required: [1.10]}
deps:
  bots: ["@our-bot"]
  min_age: 1w2d
  packages:
    - &patches {match: lodash.Merge, auto_merge: [patch]}
    - {<<: *patches, match: react}
merge:
  auto: off
  windows: [{from: 9:00, to: 24:00}]
  freezes: [{from: 2026-12-20, to: 2026-12-20 18:00}]
custom: {since: 2026-01-01, codes: {404: gone}}`)
	got := asJSON(t, []any{s.ReleaseNotes, s.Checks.Settle, s.Checks.Required, s.Deps.Bots, s.Deps.Packages, s.Merge.Auto, s.Merge.Windows, s.Merge.Freezes, s.Custom})
	want := `[true,"0s",["1.10"],["our-bot"],[{"match":"lodash.Merge","auto_merge":["patch"]},{"match":"react","auto_merge":["patch"]}],"off",` +
		`[{"from":"09:00","to":"24:00"}],[{"from":"2026-12-20","to":"2026-12-20T18:00"}],{"codes":{"404":"gone"},"since":"2026-01-01"}]`
	if got != want || s.Deps.MinAge.Value() != 9*24*time.Hour {
		t.Errorf("got %s and %v", got, s.Deps.MinAge.Value())
	}
}

func TestErrorsNameTheLineAndTheFix(t *testing.T) {
	for file, want := range map[string]string{
		"reviews:\n  requierd: 2": `regate.yml:2: unknown key "reviews.requierd"; did you mean "required"?`,
		"\nzzz: 1":                `regate.yml:2: unknown key "zzz"; use one of version, extends,`,
		"version: 1\ndeps:\n  bots: [dependabot[bot]]":           `regate.yml:3: quote "dependabot[bot]"`,
		"protected_paths:\n  - **/*.sql":                         `regate.yml:2: quote "**/*.sql"`,
		"protected_paths: [*.sql]":                               `regate.yml:1: quote "*.sql"`,
		"reviews:\n\trequired: 2":                                `regate.yml:2: indent with spaces`,
		"reviews:\n  required: 2\n labels: []":                   `check the indent`,
		"reviews: {required: 1}\nreviews: {labels: []}":          `regate.yml:2: reviews is already set on line 1`,
		"reviews: {required: two}":                               `reviews.required is "two": write a whole number`,
		"```yaml\nversion: 1\n```":                               "regate.yml:1: remove the lines",
		"reviews: {required: ''}":                                `write a whole number`,
		"reviews: {required: 1.5}":                               `write a whole number`,
		"reviews: {required: -1}":                                `write 0 or more`,
		"reviews:\n  required:":                                  `regate.yml:2: reviews.required has no value`,
		"reviews: 2":                                             `reviews must be keys with values, such as required`,
		"- a":                                                    `the file must be keys with values`,
		"protected_paths: db/**":                                 `protected_paths must be a list`,
		"protected_paths: ['{a']":                                `braces do not pair up`,
		"protected_paths: ['[0-9]*.sql']":                        `brackets stand for themselves`,
		"protected_paths: ['!a']":                                `cannot be negated`,
		"deps: {auto_merge: [minr]}":                             `deps.auto_merge[0] is "minr"; did you mean "minor"?`,
		"deps: {packages: [{match: a}]}":                         `deps.packages[0] has no auto_merge`,
		"deps: {min_age: 3 days}":                                `such as 90s or 3d`,
		"deps: {bots: ['a, b']}":                                 `write one login`,
		"merge: {auto: false}":                                   `use one of safe, approved, off`,
		"merge: {timezone: Berlin}":                              `IANA time zone`,
		"merge: {windows: [{from: 25:00}]}":                      `from 00:00 to 24:00`,
		"merge: {freezes: [{from: 2026-02-30, to: 2026-03-01}]}": `write a date`,
		"merge: {freezes: [{from: 2026-03-02, to: 2026-03-01}]}": `ends before it starts`,
		"merge: {commit_title: '{titel}'}":                       `{titel} is no placeholder`,
		"extends: acme/policy":                                   `OWNER/REPO@REF`,
		"version: 2":                                             `upgrade regate`,
		"version: 1\n---\nrelease_notes: true":                   `regate.yml:2: a second YAML document`,
		"custom: [a]":                                            `custom must be keys with values`,
		"custom: {a: .nan}":                                      `quote it`,
	} {
		if err := Defaults().Apply("regate.yml", []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", file, err, want)
		}
	}
}

func TestSplitAndFill(t *testing.T) {
	s := load(t, "extends: acme/policy/teams/web@v1\nmerge: {commit_title: '{title} (#{number})'}")
	repo, path, ref := s.Extends.Split()
	got := []string{repo, path, ref, s.Merge.CommitTitle.Fill(map[string]string{"title": "Say {number}", "number": "7"})}
	if !reflect.DeepEqual(got, []string{"acme/policy", "teams/web", "v1", "Say {number} (#7)"}) {
		t.Error(got)
	}
}

func FuzzApply(f *testing.F) {
	f.Add("deps:\n  packages:\n    - &a {match: a, auto_merge: [patch]}\n    - {<<: *a}\ncustom: {a: [1, {b: 2}]}")
	f.Add("merge: &m {windows: [{days: [mon], from: 9:00}], <<: *m}")
	f.Fuzz(func(t *testing.T, file string) {
		settings := Defaults()
		if err := settings.Apply("regate.yml", []byte(file)); err == nil {
			asJSON(t, settings)
		} else if !strings.HasPrefix(err.Error(), "regate.yml:") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
