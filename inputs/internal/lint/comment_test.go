package lint

import (
	"slices"
	"strings"
	"testing"
)

const (
	fence       = "```"
	megaFooter  = "\nSee detailed reports in MegaLinter artifacts\n"
	megaSuccess = "## ✅[MegaLinter](https://docs.example) analysis: Success\n" + megaFooter
	megaError   = `## [🦙 MegaLinter](https://docs.example) status: ❌ [ERROR](https://github.com/acme/widgets/actions/runs/42)

| Descriptor | Linter |Files|Fixed|Errors|Warnings|
|------------|--------|----:|----:|-----:|-------:|
|✅ GO  |[revive](https://docs.example)|yes| |no|[2](https://ci.example)|
|⚠️ SPELL|[cspell](https://docs.example)|9| |[**12**](https://ci.example)|0|
|❌ YAML|[yamllint](https://docs.example)|3| |3|0|

<details>
<summary>❌ YAML / yamllint - 3 errors</summary>
</details>
` + megaFooter
	superHead = "# Super-linter summary\n\n| Language | Validation result |\n| --- | --- |\n| GO | Pass ✅ |\n"
	prowTable = "@developer: The following tests **failed**, say `/retest` to rerun all failed tests:\n\n" +
		"Test name | Commit | Details | Required | Rerun command\n--- | --- | --- | --- | ---\n" +
		"ci/unit | abcdef12 | [link](https://ci.example/1) | true | `/test unit`\nci/e2e | 12abcdef | [link]() | false | `/test e2e`\n\n<!-- test report -->"
)

var commentSamples = []sample{
	{"success", "megalinter", megaSuccess, nil},
	{"table and sections", "megalinter", megaError, []string{"warning|megalinter|revive|:0|2 warnings in GO",
		"warning|megalinter|cspell|:0|12 errors in SPELL, set not to block", "error|megalinter|yamllint|:0|3 errors in YAML"}},
	{"version 4", "megalinter", "## [Mega-Linter](u) status: [**ERROR**](u) :red_circle:\n|Descriptor|Linter|Found|Errors|\n|:red_circle: C|[lint](u)|yes|[**yes**](u)|\nSee errors details in x",
		[]string{"error|megalinter|lint|:0|1 error in C"}},
	{"error without a table", "megalinter", "## [MegaLinter](u) status: ❌ ERROR\n" + megaFooter, []string{"error|megalinter||:0|MegaLinter failed without naming a linter"}},
	{"warning without a table", "megalinter", "## [MegaLinter](u) status: :warning: [**WARNING**](u)\n" + megaFooter, []string{"warning|megalinter||:0|MegaLinter warned without naming a linter"}},
	{"a log holds a table", "megalinter", "## ✅⚠️[MegaLinter](u) analysis: Success with warnings\n<details>\n<summary>⚠️ MD / lint - 2 errors</summary>\n\n" +
		fence + "\n" + megaError + fence + "\n</details>\n" + megaFooter, []string{"warning|megalinter|lint|:0|2 errors in MD, set not to block"}},
	{"a log leaves a fence open", "megalinter", "## ❌[MegaLinter](u) analysis: Error\n<summary>❌ A / a - 1 error</summary>\n" + fence + "\n<summary>❌ B / b - 4 errors</summary>\n" + megaFooter,
		[]string{"error|megalinter|a|:0|1 error in A", "error|megalinter|b|:0|4 errors in B"}},
	{"super-linter passes", "super-linter", "<!-- super-linter-summary-comment -->\n" + superHead + "\nAll files and directories linted successfully", nil},
	{"fixes fail beside a linter", "megalinter", "## ❌[MegaLinter](u) analysis: Error\n<summary>❌ A / a - 1 error</summary>\nMegaLinter failed because of FAIL_IF_UPDATED_SOURCES=true" + megaFooter,
		[]string{"error|megalinter|a|:0|1 error in A", "error|megalinter||:0|a linter's fixes changed files, and MegaLinter failed"}},
	{"a wrapped verdict", "super-linter", superHead + "\nAll files and directories\nlinted successfully", nil},
	{"super-linter fails", "super-linter", superHead + "| YAML | Fail ❌ |\n\nSuper-linter detected linting errors", []string{"error|super-linter|YAML|:0|validation failed"}},
	{"super-linter fails with no row", "super-linter", superHead + "\nSuper-linter detected linting errors", []string{"error|super-linter||:0|Super-Linter failed without naming a language"}},
}

func TestSummaries(t *testing.T) {
	for _, s := range commentSamples {
		s.check(t)
	}
	if r, _ := ParseComment(NewComment(megaError)); r.Errors != 3 || r.Warnings != 14 {
		t.Errorf("got %d errors and %d warnings, want the table's 3 and 14", r.Errors, r.Warnings)
	}
}

func TestADamagedSummaryIsNotClean(t *testing.T) {
	for _, body := range []string{
		strings.TrimSuffix(megaSuccess, megaFooter),
		strings.Replace(megaSuccess, "Success", "Pending", 1),
		"Nothing to see\n\n<!-- megalinter: github-comment-reporter -->",
		superHead,
	} {
		if r, ok := ParseComment(NewComment(body)); !ok || r.Complete {
			t.Errorf("%q: got known %t, complete %t; want an incomplete report", body, ok, r.Complete)
		}
	}
}

func TestAQuotedSummaryIsNoReport(t *testing.T) {
	marked := megaError + "\n<!-- megalinter: github-comment-reporter -->"
	for name, body := range map[string]string{
		"quote":               "> " + strings.ReplaceAll(marked, "\n", "\n> "),
		"indented":            "    " + strings.ReplaceAll(marked, "\n", "\n    "),
		"fence":               fence + "\n" + marked + "\n" + fence,
		"longer fence":        "~~~~\n~~~\n" + marked + "\n~~~~",
		"hidden":              "<!--\n" + megaError + "-->",
		"HTML quote":          "<blockquote>\n\n" + marked + "\n</blockquote>",
		"success after words": "Last time it said:\n\n" + megaSuccess,
	} {
		if _, ok := ParseComment(NewComment(body)); ok {
			t.Errorf("%s: taken for a report", name)
		}
	}
	if r, ok := ParseComment(NewComment("# Nightly lint\n\n" + megaError)); !ok || r.Errors != 3 {
		t.Errorf("errors under a title of the user's own are lost: %+v", r)
	}
}

func TestMarkerAndRun(t *testing.T) {
	const first, last = "<!-- add-pr-comment:x -->", "<!-- megalinter: github-comment-reporter workflow='Lint all' jobid='j' -->"
	c := NewComment(first + "\n\n" + megaError + "<!-- in the middle -->\ntext\n\n" + last + "\n")
	if got := c.Marker(); got != first+"\n"+last {
		t.Errorf("got marker %q", got)
	}
	if id, workflow, ok := c.Run(); id != 42 || workflow != "Lint all" || !ok {
		t.Errorf("got run %d of %q, %t", id, workflow, ok)
	}
}

func TestProw(t *testing.T) {
	want := []FailedTest{{"ci/unit", "abcdef12", "https://ci.example/1", "/test unit"}, {"ci/e2e", "12abcdef", "", "/test e2e"}}
	if got, problem, ok := ParseProw(NewComment(prowTable)); !ok || problem != "" || !slices.Equal(got, want) {
		t.Errorf("got %q, %q, %t", got, problem, ok)
	}
	if got, problem, ok := ParseProw(NewComment("@developer: all tests **passed!**")); !ok || problem != "" || len(got) > 0 {
		t.Errorf("all passed: got %q, %q, %t", got, problem, ok)
	}
	for _, end := range []string{"Test name", "def | [link]()"} {
		cut, _, _ := strings.Cut(prowTable, end)
		if _, problem, _ := ParseProw(NewComment(cut)); problem == "" {
			t.Errorf("no problem with %q", cut)
		}
	}
	if _, _, ok := ParseProw(NewComment("It said:\n\n" + prowTable)); ok {
		t.Error("a repeated table is taken for Prow's")
	}
}

// A cut may leave a text that is no report, or one that is not complete, or take only the footer.
func TestNoReportCutAtALineIsCompleteWithLessInIt(t *testing.T) {
	for _, s := range slices.Concat(fileSamples, sarifSamples, commentSamples) {
		cut := ""
		for line := range strings.Lines(s.content) {
			cut += line
			// rdjsonl has no end mark.
			if r, _ := ParseFile([]byte(cut)); r.Complete && !slices.Equal(show(r.Findings), s.want) && s.format != "rdjsonl" {
				t.Errorf("%s is complete when cut to %q", s.name, cut)
			}
		}
	}
	cut := ""
	for line := range strings.Lines(prowTable) {
		cut += line
		if tests, problem, ok := ParseProw(NewComment(cut)); ok && problem == "" && len(tests) != 2 {
			t.Errorf("Prow's table is complete when cut to %q", cut)
		}
	}
}
