package inputs_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/regate-dev/regate/inputs"
)

const (
	reportBot                         = "github-actions[bot]"
	firstSHA, secondSHA, reportedHead = "1111111111111111111111111111111111111111", "2222222222222222222222222222222222222222", "3333333333333333333333333333333333333333"

	megaPasses = "## [MegaLinter](u) status: ✅ [SUCCESS](https://github.com/acme/widgets/actions/runs/41)\n\nSee detailed report in x\n"
	megaFails  = "## [MegaLinter](u) status: ❌ ERROR\n\nSee detailed report in x\n"
	filePasses = `{"Issues":[]}`
	fileFails  = `{"Issues":[{"Text":"unused"}]}`
)

// afterPush counts minutes from the push of the head.
func afterPush(minutes int) time.Time {
	return time.Date(2026, 3, 10, 12, minutes, 0, 0, time.UTC)
}

func reportComment(login, body string, minutes int) inputs.RawComment {
	return inputs.RawComment{User: inputs.RawUser{Login: login}, Body: body, CreatedAt: afterPush(minutes)}
}

func editedReport(c inputs.RawComment, login string, minutes int) inputs.RawComment {
	c.EditedBy, c.UpdatedAt = login, afterPush(minutes)
	return c
}

func jobMarker(job string) string {
	return "\n<!-- megalinter: github-comment-reporter workflow='Lint' jobid='" + job + "' -->"
}

// buildReports also checks that the order of the lists does not matter.
func buildReports(t *testing.T, s inputs.Snapshot) *inputs.Input {
	t.Helper()
	s.Now, s.HeadSeenAt, s.PullRequest.Head.SHA = afterPush(60), afterPush(0), reportedHead
	s.Commits = []inputs.RawCommit{{SHA: firstSHA}, {SHA: secondSHA}, {SHA: reportedHead}}
	options := inputs.Options{ReportAuthors: []string{"CI-user"}}
	in := inputs.Build(&s, options)
	slices.Reverse(s.Comments)
	slices.Reverse(s.Reports)
	if reversed := inputs.Build(&s, options); !reflect.DeepEqual(in, reversed) {
		t.Errorf("the order matters:\n%+v\n%+v", in.Reports, reversed.Reports)
	}
	return in
}

func standingLint(in *inputs.Input) string {
	var words []string
	for _, r := range in.Lint {
		word := "clean"
		switch {
		case r.Errors > 0:
			word = "errors"
		case !r.Complete:
			word = "incomplete"
		}
		if !r.Current {
			word = "old-" + word
		}
		words = append(words, word)
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func TestWhichReportCommentsStand(t *testing.T) {
	type list = []inputs.RawComment
	bot := func(body string, minutes int) inputs.RawComment { return reportComment(reportBot, body, minutes) }
	cutOff, _, _ := strings.Cut(megaPasses, "\n")
	for name, c := range map[string]struct {
		comments list
		want     string
	}{
		"newer replaces":             {list{bot(megaFails, 1), bot(megaPasses, 2)}, "clean"},
		"errors outlive a push":      {list{bot(megaFails, -5)}, "old-errors"},
		"success expires":            {list{bot(megaFails, -9), bot(megaPasses, -5)}, "old-clean"},
		"same second":                {list{bot(megaFails, 1), bot(megaPasses, 1)}, "clean errors"},
		"last edit orders":           {list{editedReport(bot(megaFails, -9), reportBot, 5), bot(megaPasses, 2)}, "errors"},
		"stranger":                   {list{bot(megaFails, 1), reportComment("stranger", megaPasses, 2)}, "errors"},
		"listed author":              {list{reportComment("ci-user", megaFails, 1)}, "errors"},
		"another App":                {list{bot(megaFails, 1), reportComment("other[bot]", megaPasses, 2)}, "clean errors"},
		"another job":                {list{bot(megaFails+jobMarker("a"), 1), bot(megaPasses+jobMarker("b"), 2)}, "clean errors"},
		"another tool":               {list{bot(megaFails, 1), bot("# Super-linter summary\nAll files and directories linted successfully", 2)}, "clean errors"},
		"edited by a person":         {list{bot(megaFails, 1), editedReport(bot(megaPasses, 2), "maintainer", 3)}, "errors incomplete"},
		"edited by another App":      {list{editedReport(bot(megaPasses, 2), "other[bot]", 3)}, "incomplete"},
		"edited errors still count":  {list{editedReport(bot(megaFails, 1), "stranger", 3)}, "errors"},
		"edited, then run again":     {list{editedReport(bot(megaFails, 1), "stranger", 2), bot(megaPasses, 3)}, "clean"},
		"cut off keeps errors":       {list{bot(megaFails, 1), bot(cutOff, 2)}, "errors incomplete"},
		"cut off ends a success":     {list{bot(megaPasses, 1), bot(cutOff, 2)}, "incomplete"},
		"quoted":                     {list{bot(megaFails, 1), bot("```\n"+megaPasses+"```", 2)}, "errors"},
		"CRLF":                       {list{bot(megaFails+jobMarker("a"), 1), bot(strings.ReplaceAll(megaPasses+jobMarker("a"), "\n", "\r\n"), 2)}, "clean"},
		"late, for an older commit":  {list{bot(megaFails, 1), bot(megaPasses+"For "+secondSHA, 2)}, "errors"},
		"names the head and another": {list{bot(megaPasses+secondSHA+"..."+reportedHead, 2)}, "clean"},
	} {
		if got := standingLint(buildReports(t, inputs.Snapshot{Comments: c.comments})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACommentOfAnotherCommitsRunIsNotCurrent(t *testing.T) {
	for id, want := range map[int64]string{41: "clean", 42: "old-clean"} {
		in := buildReports(t, inputs.Snapshot{
			Comments:     []inputs.RawComment{reportComment(reportBot, megaPasses+jobMarker("a"), 2)},
			WorkflowRuns: []inputs.RawWorkflowRun{{ID: id, Name: "Lint"}},
		})
		if got := standingLint(in); got != want {
			t.Errorf("the head's run is %d: got %q, want %q", id, got, want)
		}
	}
}

func TestWhichReportFilesStand(t *testing.T) {
	type list = []inputs.RawReport
	file := func(sha, content string) inputs.RawReport {
		return inputs.RawReport{Name: "vet", SHA: sha, Content: content}
	}
	for name, c := range map[string]struct {
		files list
		want  string
	}{
		"errors outlive a push": {list{file(firstSHA, fileFails)}, "old-errors"},
		"the head replaces":     {list{file(firstSHA, fileFails), file(reportedHead, filePasses)}, "clean"},
		"a later commit does":   {list{file(firstSHA, fileFails), file(secondSHA, filePasses)}, "old-clean"},
		"an earlier does not":   {list{file(reportedHead, fileFails), file(secondSHA, filePasses)}, "errors"},
		"the same commit":       {list{file(reportedHead, fileFails), file(reportedHead, filePasses)}, "clean errors"},
		"another name":          {list{file(firstSHA, fileFails), {Name: "other", SHA: reportedHead, Content: filePasses}}, "clean old-errors"},
		"empty":                 {list{file(firstSHA, fileFails), file(reportedHead, "")}, "incomplete old-errors"},
		"no commit":             {list{file("", filePasses)}, "old-clean"},
		"byte order mark":       {list{file(reportedHead, "\ufeff"+filePasses+"\r\n")}, "clean"},
	} {
		if got := standingLint(buildReports(t, inputs.Snapshot{Reports: c.files})); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestNamesOfAReportFile(t *testing.T) {
	in := buildReports(t, inputs.Snapshot{Reports: []inputs.RawReport{{Name: "lint/out/go.json", Content: filePasses}}})
	if got, want := in.Reports[0].Names, []string{"go.json", "golangci", "lint", "lint/out/go.json"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProwRowsAreChecksOfTheirOwnCommit(t *testing.T) {
	table := reportComment("prow[bot]", fmt.Sprintf("@developer: The following tests **failed**:\n\nTest name | Commit | Details | Rerun command\n"+
		"--- | --- | --- | ---\nunit | %s | [link](u) | `/test unit`\ne2e | %s | [link](u) | `/test e2e`\n", reportedHead, secondSHA), 1)
	want := []inputs.Check{{Name: "unit", Kind: "comment", App: "prow[bot]", State: "failure", Conclusion: "failure", URL: "u", Rerun: "/test unit", StartedAt: afterPush(1)}}
	if got := buildReports(t, inputs.Snapshot{Comments: []inputs.RawComment{table}}).Checks; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	passed := reportComment("prow[bot]", "@developer: all tests **passed!**", 2)
	if got := buildReports(t, inputs.Snapshot{Comments: []inputs.RawComment{table, passed}}).Checks; len(got) > 0 {
		t.Errorf("after all passed: got %+v", got)
	}
}

func TestAnUnreadableReportIsAnUnknown(t *testing.T) {
	want := inputs.Unknown{What: "report_content", Why: "the report vet is not whole: the JSON is cut off"}
	for content, unknown := range map[string]bool{filePasses: false, filePasses[:11]: true} {
		in := buildReports(t, inputs.Snapshot{Reports: []inputs.RawReport{{Name: "vet", SHA: reportedHead, Content: content}}})
		if slices.Contains(in.Unknown, want) != unknown {
			t.Errorf("%s: got %+v", content, in.Unknown)
		}
	}
}

func TestWhichUnmarkedDiffsStand(t *testing.T) {
	diff := func(caption, name string, minutes int) inputs.RawComment {
		return reportComment(reportBot, caption+"\n```diff\napps, "+name+", Pod (v1) has been removed:\n- kind: Pod\n```", minutes)
	}
	for name, c := range map[string]struct {
		older, newer inputs.RawComment
		want         int
	}{
		"two headings":      {diff("### prod", "a", 1), diff("### staging", "b", 2), 2},
		"two first lines":   {diff("For prod:", "a", 1), diff("For staging:", "b", 2), 2},
		"one heading":       {diff("### prod", "a", 1), diff("### prod", "b", 2), 1},
		"no heading":        {diff("", "a", 1), diff("", "b", 2), 1},
		"an earlier commit": {diff("### 2 changes", "a", -5), diff("### 1 change", "b", 2), 1},
		"one marker":        {diff("<!-- m -->\n### x", "a", 1), diff("<!-- m -->\n### y", "b", 2), 1},
	} {
		got := buildReports(t, inputs.Snapshot{Comments: []inputs.RawComment{c.older, c.newer}}).Resources
		if len(got) != c.want || got[len(got)-1].Name != "b" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestReportFilesShareOneLimit(t *testing.T) {
	many := `{"Issues":[` + strings.Repeat("{},", 110_000) + "{}]}"
	in := inputs.Build(&inputs.Snapshot{Reports: []inputs.RawReport{{Name: "c", Content: many}, {Name: "a", Content: many}, {Name: "b", Content: many}}}, inputs.Options{})
	if b, c := in.Lint[1], in.Lint[2]; !b.Complete || c.Complete || len(c.Findings) > 0 {
		t.Errorf("got the problems %q and %q", b.Problem, c.Problem)
	}
}
