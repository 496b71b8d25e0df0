package inputs_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/regate-dev/regate/inputs"
	"github.com/regate-dev/regate/internal/schema"
)

// plain is a whole snapshot of a pull request whose head arrived at 10:00.
const plain = `{"version": 1, "now": "2026-03-10T12:00:00Z",
	"pull_request": {"number": 7, "user": {"login": "developer"}, "labels": [], "changed_files": 0, "commits": 1,
		"head": {"sha": "head", "repo": {"full_name": "acme/widgets"}}, "base": {"repo": {"full_name": "acme/widgets"}}},
	"files": [], "commits": [{"sha": "head", "commit": {"committer": {"date": "2026-03-10T10:00:00Z"}}}],
	"reviews": [], "comments": [], "check_runs": [], "statuses": [], "timeline": [],
	"permissions": {"Maintainer": "write", "developer": "write", "triager": "triage"}}`

// buildWith builds plain with some keys replaced, in which "@09:30" stands for a time.
func buildWith(t *testing.T, keys string) *inputs.Input {
	t.Helper()
	keys = regexp.MustCompile(`"@(\d\d:\d\d)"`).ReplaceAllString(keys, `"2026-03-10T$1:00Z"`)
	var document, changes map[string]any
	if err := json.Unmarshal([]byte(plain), &document); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte("{"+keys+"}"), &changes); err != nil {
		t.Fatal(err)
	}
	for key, value := range changes {
		if field, ok := strings.CutPrefix(key, "pr."); ok {
			document["pull_request"].(map[string]any)[field] = value
		} else {
			document[key] = value
		}
	}
	data, _ := json.Marshal(document)
	snapshot, err := inputs.ParseSnapshot("pr.json", data)
	if err != nil {
		t.Fatal(err)
	}
	return inputs.Build(snapshot, inputs.Options{})
}

// expectEach compares a line made of each item of a list.
func expectEach[T any](t *testing.T, list []T, line func(T) []any, want ...string) {
	t.Helper()
	var got []string
	for _, item := range list {
		got = append(got, strings.TrimSpace(fmt.Sprintln(line(item)...)))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func whatAndWhy(u inputs.Unknown) []any { return []any{u.What + ":", u.Why} }

func TestAWholeSnapshotHasNothingUnknownAndFitsTheSchema(t *testing.T) {
	in := buildWith(t, `"pr.user": null, "pr.body": null, "pr.head": {"sha": "head", "repo": null}, "novel": 1`)
	expectEach(t, in.Unknown, whatAndWhy)
	if in.PR.Author != "ghost" || !in.PR.Fork || in.PR.Mergeability != "unknown" {
		t.Errorf("%+v", in.PR)
	}
	described := schema.For[inputs.Input]("", nil)
	schema.Walk("", described, func(path string, s *jsonschema.Schema) {
		if path != "" && !strings.HasSuffix(path, "[]") && s.Description == "" {
			t.Errorf("%s has no description", path)
		}
		if len(s.Required) != len(s.Properties) {
			t.Errorf("%s has a field that may be left out", path)
		}
	})
	var document any
	data, _ := json.Marshal(in)
	resolved, err := described.Resolve(nil)
	if err == nil && json.Unmarshal(data, &document) == nil {
		err = resolved.Validate(document)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestGapsAreUnknown(t *testing.T) {
	in := buildWith(t, `"reviews": null, "statuses": null, "pr.changed_files": 3, "pr.commits": null,
		"unknown": [{"what": "statuses", "why": "the token lacks statuses: read"}]`)
	expectEach(t, in.Unknown, whatAndWhy,
		"commits: the snapshot has no pull_request.commits to show that the list is whole",
		"files: only 0 of 3 files are listed",
		`reviews: the snapshot has no "reviews"`,
		"statuses: the token lacks statuses: read")
	expectEach(t, buildWith(t, `"commits": [{"sha": "other"}]`).Unknown, whatAndWhy, "commits: the head is not among the listed commits")
	expectEach(t, buildWith(t, `"files": null, "diff": "404: Not Found"`).Unknown, whatAndWhy, `files: the diff cannot be read: it has no "diff --git" line`)
}

func TestFilesHaveLinesAndOwners(t *testing.T) {
	in := buildWith(t, `"files": [
		{"filename": "db/a.sql", "status": "modified", "additions": 1, "deletions": 1, "patch": "@@ -4,2 +9,2 @@\n keep\n-old\r\n+new\r"},
		{"filename": "big.lock", "status": "modified", "additions": 900, "deletions": 900},
		{"filename": "logo.png", "status": "added"},
		{"filename": "db/free.sql", "previous_filename": "b.sql", "status": "renamed"}],
		"code_owners": "* @maintainer\nnot an owner\n/db/ @acme/data # schema\n/db/free.sql\n", "teams": {"acme/data": ["reviewer"]}`)
	expectEach(t, in.Files, func(f inputs.File) []any {
		return []any{f.Path, f.OldPath, f.Binary, f.Complete, f.Added, f.Removed, f.Owners, f.OwnerLogins}
	},
		"big.lock  false false [] [] [maintainer] [maintainer]",
		"db/a.sql  false true [{10 new}] [{5 old}] [acme/data] [reviewer]",
		"db/free.sql b.sql false true [] [] [] []",
		"logo.png  true false [] [] [maintainer] [maintainer]")
}

func TestThePushTimeCannotBeForged(t *testing.T) {
	commit := func(date string) string {
		return `"commits": [{"sha": "head", "commit": {"committer": {"date": "` + date + `"}}}], `
	}
	for keys, want := range map[string]string{
		commit("@01:00") + `"check_runs": [{"started_at": "@10:40"}, {"started_at": "@10:30"}]`: "10:30",
		commit("@01:00") + `"statuses": [{"context": "regate", "created_at": "@10:20"}]`:        "10:20",
		commit("@23:00") + `"statuses": [{"created_at": "@10:20"}]`:                             "10:20",
		`"timeline": [{"event": "head_ref_force_pushed", "created_at": "@11:00"}]`:              "11:00",
		`"timeline": [{"event": "base_ref_changed", "created_at": "@11:10"}]`:                   "11:10",
		`"head_seen_at": "@10:05", "check_runs": [{"started_at": "@11:30"}]`:                    "10:05",
	} {
		if got := buildWith(t, keys).PR.PushedAt.Format("15:04"); got != want {
			t.Errorf("%s: got %s, want %s", keys, got, want)
		}
	}
}

func TestOnlyTheLatestAttemptOfACheckCounts(t *testing.T) {
	in := buildWith(t, `"required_checks": ["test", "Regate"], "own_job": {"workflow": "CI", "name": "gate", "run_id": 5},
	"check_runs": [
		{"id": 1, "name": "test", "workflow": "CI", "status": "completed", "conclusion": "success", "started_at": "@10:30"},
		{"id": 2, "name": "test", "workflow": "CI", "status": "completed", "conclusion": "failure", "started_at": "@10:10"},
		{"id": 3, "name": "test", "workflow": "Web", "status": "completed", "conclusion": "stale", "started_at": "@10:10"},
		{"id": 4, "name": "lint", "workflow": "CI", "status": "completed", "conclusion": "success", "started_at": "@10:10"},
		{"id": 5, "name": "lint", "workflow": "CI", "status": "queued"},
		{"id": 6, "name": "old", "head_sha": "other", "status": "completed", "conclusion": "success"},
		{"id": 7, "name": "e2e (${{ matrix.os }})", "workflow": "Web", "status": "completed", "conclusion": "cancelled", "started_at": "@10:01"},
		{"id": 8, "name": "gate", "workflow": "CI", "status": "in_progress"},
		{"id": 10, "name": "policy", "workflow": "Regate", "status": "completed", "conclusion": "failure"},
		{"id": 11, "name": "test", "workflow": "Web", "workflow_id": 2, "status": "completed", "conclusion": "success", "started_at": "@10:50"},
		{"id": 9, "name": "wake", "workflow": "regate-wake", "status": "in_progress"}],
	"workflow_runs": [{"id": 4, "name": "Web", "status": "queued", "created_at": "@10:05"}, {"id": 5, "name": "CI", "status": "in_progress"}],
	"statuses": [{"context": "CI/x", "state": "error", "created_at": "@10:20"}, {"context": "ci/x", "state": "success", "created_at": "@10:10"},
		{"context": "regate", "state": "failure"}]`)
	expectEach(t, in.Checks, func(c inputs.Check) []any { return []any{c.Kind, c.Workflow, c.Name, c.State, c.Conclusion} },
		"status  CI/x failure error",
		"check_run CI lint pending queued",
		"check_run CI test success success",
		"check_run Regate policy failure failure",
		"workflow_run Web Web pending queued",
		"check_run Web test failure stale",
		"check_run Web test success success")
	expectEach(t, in.RequiredChecks, func(name string) []any { return []any{name} }, "test")
}

func TestASkipHidesNothing(t *testing.T) {
	in := buildWith(t, `"check_runs": [
		{"id": 1, "name": "e2e", "workflow": "CI", "status": "completed", "conclusion": "failure", "started_at": "@10:10"},
		{"id": 2, "name": "e2e", "workflow": "CI", "status": "completed", "conclusion": "skipped", "started_at": "@10:30"},
		{"id": 3, "name": "docs", "workflow": "Docs", "status": "completed", "conclusion": "skipped"},
		{"id": 4, "name": "x", "app": {"slug": "github-actions"}, "check_suite": {"id": 1}, "status": "completed", "conclusion": "failure"},
		{"id": 5, "name": "x", "app": {"slug": "github-actions"}, "check_suite": {"id": 2}, "status": "completed", "conclusion": "success"}],
	"workflow_runs": [{"id": 1, "name": "Docs", "status": "completed", "conclusion": "success"},
		{"id": 2, "name": "CI", "status": "queued", "created_at": "@10:05"}, {"id": 3, "name": "CI", "status": "completed", "conclusion": "success", "created_at": "@10:25"}]`)
	expectEach(t, in.Checks, func(c inputs.Check) []any { return []any{c.Name, c.State} },
		"x failure", "x success", "CI pending", "e2e failure", "Docs skipped", "docs skipped")
}

func TestEachReviewerHasOneStandingReview(t *testing.T) {
	in := buildWith(t, `"timeline": [{"event": "base_ref_changed", "created_at": "@10:15"}], "reviews": [
		{"user": {"login": "maintainer"}, "state": "COMMENTED", "commit_id": "head", "submitted_at": "@11:00"},
		{"user": {"login": "maintainer"}, "state": "APPROVED", "commit_id": "head", "submitted_at": "@10:30"},
		{"user": {"login": "maintainer"}, "state": "PENDING"},
		{"user": {"login": "early"}, "state": "APPROVED", "commit_id": "head", "submitted_at": "@10:10"},
		{"user": {"login": "gone"}, "state": "APPROVED", "commit_id": "head", "submitted_at": "@10:20"},
		{"user": {"login": "gone"}, "state": "DISMISSED", "commit_id": null, "submitted_at": "@10:30"},
		{"user": {"login": "token"}, "state": "APPROVED", "commit_id": "head", "body": "<!-- regate -->\nAllowed."}]`)
	expectEach(t, in.Reviews, func(r inputs.Review) []any { return []any{r.Author, r.Permission, r.State, r.Current} },
		"early none approved false", "gone none dismissed false", "maintainer write approved true")
}

func TestOnlyAWritersOwnWordsAreCommands(t *testing.T) {
	comment := func(login, body, extra string) string {
		return fmt.Sprintf(`{"user": {"login": %q}, "body": %q, "created_at": "@11:00" %s}`, login, body, extra)
	}
	in := buildWith(t, `"comments": [`+strings.Join([]string{
		comment("maintainer", "Thanks.\r\n/Regate Waive a.b  it is fine\r\n", `, "id": 1`),
		comment("maintainer", "/regate retry", `, "id": 2, "created_at": "@09:00", "updated_at": "@11:30"`),
		comment("maintainer", "> /regate quoted\n\n```\n/regate fenced\n```\n- /regate listed\n\n<!--\n/regate hidden\n-->\nSay /regate later", ""),
		comment("stranger", "/regate strange", ""),
		comment("maintainer", "/regate edited", `, "edited_by": "triager"`),
		comment("maintainer", "<!-- regate -->\n/regate own", ""),
	}, ",")+`], "reviews": [{"id": 3, "user": {"login": "developer"}, "state": "COMMENTED", "body": "/regate unblock", "submitted_at": "@11:10"}]`)
	expectEach(t, in.Commands, func(c inputs.Command) []any { return []any{c.Author, c.Name, c.Args, c.Current} },
		"maintainer retry [] false", "maintainer waive [a.b it is fine] true", "developer unblock [] false")
	if len(in.Comments) != 4 {
		t.Errorf("%+v", in.Comments)
	}
}

func TestDeepNestingHidesNoCommandAndShowsNone(t *testing.T) {
	for _, mark := range []string{"> ", "1. ", "> - "} {
		body := strings.Repeat(mark, 500) + "/regate nested\n```\n/regate fenced\n```\n/regate retry"
		in := buildWith(t, fmt.Sprintf(`"comments": [{"user": {"login": "maintainer"}, "body": %q}]`, body))
		expectEach(t, in.Commands, func(c inputs.Command) []any { return []any{c.Name} }, "retry")
	}
}

func TestLabelsKnowWhoSetThem(t *testing.T) {
	in := buildWith(t, `"pr.labels": [{"name": "b"}, {"name": "a"}, {"name": "c"}], "timeline": [
		{"event": "labeled", "label": {"name": "a"}, "actor": {"login": "triager"}, "created_at": "@11:00"},
		{"event": "labeled", "label": {"name": "a"}, "actor": {"login": "maintainer"}, "created_at": "@10:30"},
		{"event": "labeled", "label": {"name": "b"}, "actor": {"login": "prow[bot]"}, "created_at": "@09:00"},
		{"event": "reopened", "actor": {"login": "maintainer"}, "created_at": "@09:00"},
		{"event": "reopened", "actor": {"login": "github-actions[bot]"}, "created_at": "@09:30"}]`)
	expectEach(t, in.Labels, func(l inputs.Label) []any { return []any{l.Name, l.By, l.Permission, l.Bot, l.Current} },
		"a triager triage false true", "b prow[bot] none true false", "c  none false false")
	if in.PR.ReopenedBy != "maintainer" {
		t.Error(in.PR.ReopenedBy)
	}
}

func TestOnlyGitHubsMergeOfTheBaseIsAnUpdate(t *testing.T) {
	commit := func(sha, committer, second string) string {
		return fmt.Sprintf(`{"sha": %q, "committer": {"login": %q}, "parents": [{"sha": "a"}, {"sha": %q}], "commit": {"verification": {"verified": true}}}`, sha, committer, second)
	}
	in := buildWith(t, `"commits": [`+commit("a", "developer", "base")+","+commit("b", "web-flow", "a")+","+commit("head", "web-flow", "base")+"]")
	expectEach(t, in.Commits, func(c inputs.Commit) []any { return []any{c.SHA, c.SignedByGitHub, c.UpdateBranch} },
		"a false false", "b true false", "head true true")
}

func TestTooManyTrailersAreUnknown(t *testing.T) {
	build := func(trailers int) *inputs.Input {
		return buildWith(t, `"commits": [{"sha": "head", "commit": {"message": "Squash\n`+strings.Repeat(`\nAcked-by: a`, trailers)+`"}}]`)
	}
	expectEach(t, build(1000).Unknown, whatAndWhy)
	expectEach(t, build(1001).Unknown, whatAndWhy, "commits: the commit head has more than 1000 trailers")
}

func TestTheDescriptionGivesNotesAndIssues(t *testing.T) {
	body, _ := json.Marshal("Fixes: #9, see https://github.com/other/lib/pull/3/files and `#4`.\r\n\r\n> a/b#5\n\n" +
		"``` release-note\r\nAction required: rename it.\r\n```\n\n**Release note**:\n<!-- say -->\n```\n\"NONE\"\n```\n<!--\n```release-note\nAn example.\n```\n-->")
	in := buildWith(t, `"pr.body": `+string(body))
	expectEach(t, in.ReleaseNotes, func(n inputs.ReleaseNote) []any { return []any{n} }, "{Action required: rename it. false true}", `{"NONE" true false}`)
	expectEach(t, in.LinkedIssues, func(i inputs.LinkedIssue) []any { return []any{i} }, "{acme/widgets#9 true}", "{other/lib#3 false}")
}

func TestABrokenSnapshotNamesTheLineAndTheFix(t *testing.T) {
	for file, want := range map[string]string{
		"":                                       "pr.json: the snapshot is empty",
		`["pull_request"]`:                       "pr.json:1: found a JSON array; a snapshot is one JSON object",
		"{\n\"version\": 1,\n}":                  "pr.json:3: invalid character '}'",
		plain[:len(plain)-9]:                     "pr.json:6: the JSON ends too early",
		"{\"pull_request\": {},\n\"files\": {}}": "pr.json:2: files is a JSON object; make it a list",
		"{\"pull_request\": {},\n\"now\": \"today\"}": `pr.json:2: "today" is not a time`,
		`{"version": 2}`: "upgrade regate",
		strings.Replace(plain, `"number"`, `"state": "opened", "number"`, 1): `pr.json:2: pull_request.state is "opened"; make it open, closed or merged`,
		`{"number": 7}`: `this is no snapshot`,
		strings.Replace(plain, `"now"`, `"then"`, 1): "the snapshot has no now",
	} {
		if _, err := inputs.ParseSnapshot("pr.json", []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", file, err, want)
		}
	}
}

func FuzzSnapshot(f *testing.F) {
	f.Add(plain)
	f.Fuzz(func(t *testing.T, file string) {
		if snapshot, err := inputs.ParseSnapshot("pr.json", []byte(file)); err == nil && inputs.Build(snapshot, inputs.Options{}).Files == nil {
			t.Error("files is null")
		}
	})
}
