package lint

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// fuzzFormats starts from the samples of some formats, so that each parser
// gets a run of its own.
func fuzzFormats(f *testing.F, formats ...string) {
	for _, s := range slices.Concat(fileSamples, sarifSamples, commentSamples) {
		if slices.Contains(formats, s.format) {
			f.Add([]byte(s.content))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, known := ParseFile(data)
		if r.Complete != (r.Problem == "") || r.Complete && !known {
			t.Fatalf("known %t, complete %t, problem %q", known, r.Complete, r.Problem)
		}
		NewChanges(changedFiles, true).Locate(&r)
		counts := map[string]int{}
		for _, found := range r.Findings {
			counts[found.Severity] += found.Count
			if found.Count < 1 || found.Line < 0 || found.Tool == "" || found.LineChanged && !found.FileChanged ||
				strings.Contains(found.Message, "\n") || utf8.RuneCountInString(found.Message) > maxMessage {
				t.Fatalf("malformed finding %+v", found)
			}
		}
		if counts[severityError] != r.Errors || counts[severityWarning] != r.Warnings || counts[severityNote] != r.Notes {
			t.Fatalf("the findings add up to %v, not to the counts of %+v", counts, r)
		}
	})
}

func FuzzSARIF(f *testing.F)       { fuzzFormats(f, "sarif") }
func FuzzCheckstyle(f *testing.F)  { fuzzFormats(f, "checkstyle") }
func FuzzJUnit(f *testing.F)       { fuzzFormats(f, "junit") }
func FuzzESLint(f *testing.F)      { fuzzFormats(f, "eslint") }
func FuzzGolangCI(f *testing.F)    { fuzzFormats(f, "golangci") }
func FuzzCodeClimate(f *testing.F) { fuzzFormats(f, "codeclimate") }
func FuzzRDJSON(f *testing.F)      { fuzzFormats(f, "rdjson", "rdjsonl") }
func FuzzMegaLinter(f *testing.F)  { fuzzFormats(f, "megalinter") }
func FuzzSuperLinter(f *testing.F) { fuzzFormats(f, "super-linter") }

func FuzzProw(f *testing.F) {
	f.Add(prowTable)
	f.Fuzz(func(t *testing.T, body string) {
		tests, _, _ := ParseProw(NewComment(body))
		for _, test := range tests {
			if test.Name == "" || test.SHA == "" {
				t.Fatalf("malformed row %+v", test)
			}
		}
		if _, _, ok := ParseProw(NewComment("> " + strings.ReplaceAll(body, "\n", "\n> "))); ok {
			t.Fatal("a quote is taken for a report")
		}
	})
}
